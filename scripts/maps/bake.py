"""The `bake` command: bakes one map or all of them, then quits with an exit code."""

import sys
from collections.abc import Iterator
from pathlib import Path

from constrictor.command_line import parse
from constrictor.maps.survey import MapError
from godot import OS, Node3D, exposed
from scripts.maps import bake_process, bake_store, catalogue
from scripts.maps.colliders import add_map
from scripts.maps.map_baker import bake_map
from scripts.maps.physics_queries import PhysicsQueries


@exposed
class Bake(Node3D):
    def _ready(self) -> None:
        bake_process.end_with_parent()
        self._exit_code = 0
        self._world = PhysicsQueries(self)
        self._steps = self._bake_all()

    def _process(self, delta: float) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self._quit(self._exit_code)
        except SystemExit as refusal:
            self._quit(2 if refusal.code else 0)
        except Exception:
            self._quit(1)
            raise

    def _quit(self, code: int) -> None:
        self.set_process(False)
        self.get_tree().quit(code)

    def _bake_all(self) -> Iterator[None]:
        options = parse(OS.get_cmdline_user_args() or ["bake"])
        for name in catalogue.map_names() if options.map is None else [options.map]:
            try:
                yield from self._bake(name, options.out)
            except (MapError, OSError) as error:
                known = catalogue.map_names()
                hint = "" if name in known else f". Known maps: {', '.join(known)}"
                print(f"{bake_process.FAILURE}{name[:80]!r}: {error}{hint}", file=sys.stderr)
                self._exit_code = 1

    def _bake(self, name: str, out: Path | None) -> Iterator[None]:
        def report(stage: str) -> None:
            print(f"{bake_process.PROGRESS}{name}: {stage}", flush=True)

        scene = yield from catalogue.open_map(name)
        try:
            digest = yield from add_map(self, scene)
            key = (name, digest, catalogue.hash_sources(name))
            report("starting")
            with bake_store.turn_to_bake(name):
                if (baked := bake_store.find(*key)) is None:
                    baked = bake_map(scene, self._world, key, report)
                    bake_store.save(baked, bake_store.cache_folder())
            if out is not None:
                bake_store.save(baked, out)
            report("done")
        finally:
            scene.free()
