"""`replay` with `--csv`, `--report` or `--verify`: does each with no display, and exits."""

import time
import traceback
from argparse import Namespace
from collections.abc import Iterator

from constrictor.match.mod_loading import load_modes
from constrictor.mods.faults import ModError
from constrictor.replay.container import RecordingError
from constrictor.replay.csv_export import export_csv
from constrictor.replay.recording import Recording
from constrictor.replay.report import draw_report
from constrictor.replay.verification import Mismatch, Unverifiable, verify
from godot import Node, exposed, onready
from scripts.maps.catalogue import source_for
from scripts.maps.map_world import MapWorld
from scripts.mechanics.wiring import mechanics_under
from scripts.replay import library
from scripts.replay.painter import paint
from scripts.replay.this_build import this_build
from scripts.system.process import fail, on_stop_signal, pace_by_hand

EXIT_MISMATCH, EXIT_REFUSED, EXIT_INTERRUPTED = 1, 2, 130
_PROGRESS_EVERY_S = 10.0


@exposed
class ReplayChecker(Node):
    options: Namespace
    _work: Iterator[None] | None = None
    _world = onready("World", MapWorld)

    def _ready(self) -> None:
        self._stopping = False
        on_stop_signal(self.stop)
        try:
            self._file = library.open_file(self.options.file)
            with library.reading():
                self._recording = Recording(self._file)
        except RecordingError as error:
            self._refuse(error, EXIT_REFUSED)
            return
        options = self.options
        code = export_csv(options.file, options.csv) if options.csv else 0
        if code or not (options.verify or options.report):  # Only those need the map and the mod.
            self.get_tree().quit(code)
            return
        try:
            self._modes = load_modes(self.options.mod)
        except ModError as error:
            fail(self, error, EXIT_REFUSED)
            return
        self._world.progressed.connect(print)
        self._world.failed.connect(lambda why: self._refuse(f"needs its map. {why}", EXIT_REFUSED))
        self._world.loaded.connect(self._begin)
        header = self._recording.header
        source = source_for(header.map, header.map_digest, self.options.file.parent)
        self._world.load_map(source, drawn=False, navigation=False)

    def stop(self) -> None:
        self._stopping = True

    def _begin(self) -> None:
        pace_by_hand()
        self._work = self._examine()

    def _process(self, delta: float) -> None:
        if self._stopping:
            fail(self, "interrupted", EXIT_INTERRUPTED)
        elif self._work is not None:
            try:
                next(self._work)
            except StopIteration:
                self.set_process(False)
                self.get_tree().quit()
            except (RecordingError, Unverifiable) as error:
                self._refuse(error, EXIT_REFUSED)
            except Mismatch as error:
                self._refuse(error, EXIT_MISMATCH)
            except OSError as error:
                fail(self, f"cannot write {self.options.report}: {error.strerror}", EXIT_REFUSED)
            except Exception:  # Our own fault, which must not pass for a verdict.
                traceback.print_exc()
                self._refuse("could not be examined", EXIT_REFUSED)

    def _exit_tree(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def _examine(self) -> Iterator[None]:
        if self.options.report:
            with library.reading():
                chart, panel = draw_report(self._recording, self._world.layout)
            image = paint(chart, panel, self._world.minimap)
            self.options.report.write_bytes(image.save_png_to_buffer())
            print(f"Drew {self.options.report}")
        if self.options.verify:
            with library.reading():
                yield from self._verify(self._recording)

    def _verify(self, recording: Recording) -> Iterator[None]:
        world, mechanics, told_s = self._world, mechanics_under(self), time.monotonic()
        for block in verify(recording, world.layout, world, mechanics, this_build(), self._modes):
            if time.monotonic() - told_s > _PROGRESS_EVERY_S:
                told_s = time.monotonic()
                print(f"Checked {(block + 1) / recording.blocks:.0%}")
            yield None
        ticks = recording.last_tick - recording.header.start_tick + 1
        ending = "" if recording.is_complete else " It was cut short before the match ended."
        print(f"Verified: all {ticks} ticks match.{ending}")

    def _refuse(self, reason: object, code: int) -> None:
        fail(self, f"{self.options.file} {reason}", code)
