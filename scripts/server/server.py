"""The dedicated server: loads the map, listens, and runs the `Host` sixty times a second."""

import functools
import gc
import os
import time
from argparse import Namespace

from constrictor import match_log, streams
from constrictor.match.match import Drivers, MatchConfig
from constrictor.match.mode_faults import ModError
from constrictor.mods import choose_mode, load_modes
from constrictor.rules_file import RulesError, load_rules
from constrictor.server.host import Host, Options, Unplayable
from constrictor.server.pacing import TickPacer
from constrictor.shared.armoury import Armoury
from constrictor.ticks import SECOND_US, TICKS_PER_SECOND, tick_start_us
from godot import Node, PhysicsServer3D, exposed, signal
from scripts.log_file import LogFile
from scripts.maps.catalogue import source_of
from scripts.maps.map_world import MapWorld
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting
from scripts.net.link import Link
from scripts.process import fail, monotonic_us, on_stop_signal, pace_by_hand, password_of
from scripts.replay.recorder import Recorder
from scripts.server.console import Console
from scripts.server.monitoring import Monitoring
from scripts.server.server_transport import ListenError, ServerTransport

_TICKS_PER_FRAME = 6
"""The engine has nothing to do in a server's frame, and yet one costs as much as 20 packets."""
_FAST_TICKS_PER_FRAME = 60
_SAMPLE_TICKS = TICKS_PER_SECOND // 10
_IDLE_SLEEP_S = 0.05


@exposed
class Server(Node):
    ticked = signal("busy_us")

    options: Namespace
    host: Host | None = None
    _recorder: Recorder | None = None

    def _ready(self) -> None:
        self.set_process(False)
        self._stopping = self._is_orphaned = False
        self._log = LogFile(None)
        on_stop_signal(self.stop, hung_up=lambda: setattr(self, "_is_orphaned", True))
        self._world, options = self.get_node_as("World", MapWorld), self.options
        try:
            self._rules = load_rules(options.config)
            self._mode = choose_mode(load_modes(options.mod), options.mode, self._rules)
            self._transport = ServerTransport(
                self.get_node_as("Link", Link), options.bind, options.port
            )
            self._monitoring = self.get_node_as("Monitoring", Monitoring)
            self._monitoring.start(self._transport.address, options.metrics_port)
            if options.record:
                self._recorder = Recorder(options.record, may_wait=options.fast)
        except (RulesError, ModError, ListenError) as error:
            fail(self, error, 1 if isinstance(error, ListenError) else 2)
            return
        except OSError as error:
            fail(self, f"cannot write {error.filename}: {error.strerror}")
            return
        self._console = Console(self.stop, until_input_ends=options.until_input_ends)
        self._world.progressed.connect(print)
        self._world.failed.connect(lambda reason: fail(self, reason))
        self._world.loaded.connect(self._open)
        name = options.map or self._mode.default_map
        self._world.load_map(source_of(name), drawn=False, navigation=options.bots > 0)
        self.set_process(True)

    def stop(self) -> None:
        self._stopping = True

    def now_us(self) -> int:
        return self._read_clocks()[0]

    def _open(self) -> None:
        options, zone = self.options, self.get_node_as("SafeZone", SafeZone)
        respawner = self.get_node_as("Respawner", Respawner)
        shooting = self.get_node_as("Shooting", Shooting)
        world, seeded = self._world, options.seed is not None
        secret = (
            streams.secret_from_seed(options.seed) if seeded else os.urandom(streams.SECRET_BYTES)
        )
        password = password_of(options)
        try:
            host = Host(
                MatchConfig(
                    self._mode.name,
                    self._rules,
                    world.layout,
                    world,
                    world.sight_rays(),
                    self._mode,
                ),
                Options(secret, options.bots, options.min_players, options.matches, password),
                os.urandom,
                Drivers(zone.plan, zone.advance, respawner.choose, shooting.use_hands),
            )
            self._log = LogFile(options.log, may_wait=options.fast)  # Last: it moves the old one.
        except Unplayable as error:
            fail(self, error)
            return
        except OSError as error:
            fail(self, f"cannot write {error.filename}: {error.strerror}")
            return
        if self._recorder:
            host.make_match = functools.partial(self._recorder.make_match, host.seats)
        self.host, self._armoury = host, Armoury(self._rules)
        pace_by_hand()
        PhysicsServer3D.set_active(False)  # Nothing here moves by physics; queries still answer.
        gc.collect()
        gc.freeze()  # What exists now lives for good; the collector need never walk it again.
        self._pacer = TickPacer(began_us := monotonic_us())
        self._transport.serve(host.connection_handler, 0)
        self._log.write([{"event": "listening", "port": self._transport.port}], 0, began_us)
        print(f"Listening on {self._transport.address}:{self._transport.port}")

    def _process(self, delta: float) -> None:
        try:
            self._run_frame()
        except ListenError as error:
            if self.host:
                self.host.stop("The server has lost its network.")
                self._flush(self.host)
            fail(self, error)
        except Exception:  # It would only fail again sixty times a second.
            fail(self, "the server has met a fault, and stops")
            raise

    def _run_frame(self) -> None:
        host = self.host
        if host and self._is_orphaned:
            host.stops_after_match = "The server's terminal was closed."
        if host is None:
            if self._stopping or self._is_orphaned:
                self.get_tree().quit()
        elif host.is_finished:
            self._wind_down()
        elif self._stopping:
            host.stop("The server was stopped.")
            self._flush(host)
        elif self.options.fast:
            time.sleep(_IDLE_SLEEP_S * host.is_idle)
            for _ in range(_FAST_TICKS_PER_FRAME):
                if not host.is_finished:
                    self._run_tick(host)
        else:
            for _ in range(_TICKS_PER_FRAME):
                if not (host.is_finished or self._stopping):
                    self._wait_for_tick(host)

    def _wait_for_tick(self, host: Host) -> None:
        if host.is_idle:
            time.sleep(_IDLE_SLEEP_S)
        if early_us := self._pacer.wait_us(monotonic_us()):
            time.sleep(early_us / SECOND_US)
        self._run_tick(host)
        while host.is_idle and not self._pacer.wait_us(monotonic_us()):
            self._run_tick(host)

    def _run_tick(self, host: Host) -> None:
        tick = self._pacer.tick = self._pacer.tick + 1
        began_us = monotonic_us()
        self._transport.poll(self.now_us())
        self._console.run_commands(host)
        host.tick(tick, self.now_us())
        self._flush(host)
        if self._log.is_open and tick % _SAMPLE_TICKS == 0:
            now_us, local_us = self._read_clocks()
            self._log.write([match_log.server_sample(host, tick, now_us)], now_us, local_us)
        busy_us = monotonic_us() - began_us
        self._monitoring.note_tick(host, tick, busy_us, real_time=not self.options.fast)
        self.ticked.emit(busy_us)

    def _flush(self, host: Host) -> None:
        self._transport.send(host.outbox.take())
        journal, host.journal = host.journal, []
        for entry in journal:
            self._console.narrate(entry, host)
        if journal and self._log.is_open:
            lines = (
                x for entry in journal for x in match_log.server_lines(entry, host, self._armoury)
            )
            self._log.write(lines, *self._read_clocks())

    def _read_clocks(self) -> tuple[int, int]:
        pacer, local_us = self._pacer, monotonic_us()
        return tick_start_us(pacer.tick) if self.options.fast else pacer.now_us(local_us), local_us

    def _wind_down(self) -> None:
        """Stay until the farewells are acknowledged."""
        self._pacer.tick += 1
        self._transport.poll(self.now_us())
        if self._transport.is_drained:
            self.set_process(False)
            self.get_tree().quit()
        else:
            time.sleep(1 / TICKS_PER_SECOND)

    def _exit_tree(self) -> None:
        if self.host is not None:
            self._transport.close()
        if self._recorder:
            self._recorder.close()
        self._log.close()
