"""The dedicated server: loads the map, listens, and runs the `Host` sixty times a second."""

import os
import time
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from constrictor.bots.loading import load_bot
from constrictor.config.rules_file import RulesError
from constrictor.core.text import plain_line
from constrictor.core.ticks import TICKS_PER_SECOND, tick_start_us
from constrictor.match.match import MatchConfig
from constrictor.mods.faults import ModError
from constrictor.reporting import server_log
from constrictor.reporting.server_status import TEXT_CHARS_MAX
from constrictor.server import admin
from constrictor.server.host import Host, Options
from constrictor.server.narration import Narrator
from constrictor.server.pacing import TickPacer
from constrictor.server.player_slots import OwnBot
from constrictor.storage import files
from constrictor_kit.secret import SECRET_BYTES, secret_from_seed
from constrictor_kit.timed import SECOND_US
from godot import OS, Node, exposed, signal
from scripts.maps.map_world import MapWorld
from scripts.mechanics.wiring import mechanics_under
from scripts.net.link import Link
from scripts.replay.recorder import Recorder
from scripts.server.console import Console, print_dated
from scripts.server.game_loader import GameLoader
from scripts.server.monitoring import Monitoring
from scripts.server.saved_files import SANCTIONS_NAME, SanctionsFile, StatusFile
from scripts.server.server_transport import ListenError, ServerTransport
from scripts.server.services import Services
from scripts.system.log_file import LogFile
from scripts.system.process import fail, monotonic_us, on_stop_signal, pace_by_hand, password_of

KEY_NAME = "host_key.pem"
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
        self._log, self._status_file, self._closers = LogFile(None), StatusFile(), ExitStack()
        on_stop_signal(self.stop, hung_up=lambda: setattr(self, "_is_orphaned", True))
        world = self.get_node_as("World", MapWorld)
        try:
            self._prepare(world, self.options)
        except (RulesError, ModError, ListenError, OSError) as error:
            self.give_up(error)
            return
        self._console = Console(self.stop, until_input_ends=self.options.until_input_ends)
        self._narrator = Narrator()
        world.progressed.connect(self._progressed)
        self._loader.start()
        self.set_process(True)

    def _prepare(self, world: MapWorld, options: Namespace) -> None:
        """Try all that can fail at once, before the map takes its time."""
        closers = self._closers
        if options.status:
            self._status_file.open(options.status)
            closers.callback(self._status_file.close)
        self._own_bots = tuple(OwnBot(bot, bot.__name__) for bot in map(load_bot, options.bot))
        self._loader = GameLoader(world, mechanics_under(self), options, self)
        folder = options.state or Path(OS.get_user_data_dir(), "server")
        try:
            self._sanctions = SanctionsFile(folder, must_be_writable=options.state is not None)
        except ValueError as error:
            raise RulesError(f"{folder / SANCTIONS_NAME}: {error}") from None
        closers.callback(self._sanctions.close)
        link = self.get_node_as("Link", Link)
        self._transport = transport = ServerTransport(link, options, _key_file(options, folder))
        closers.callback(transport.peer.close)
        self._monitoring = self.get_node_as("Monitoring", Monitoring)
        self._monitoring.start(options.admin_bind or transport.address, options.metrics_port)
        self._services = Services(options, transport, closers)
        if options.record:
            limit = options.record_limit and round(options.record_limit * 1e6)
            self._recorder = Recorder(options.record, may_wait=options.fast, bytes_max=limit)
            closers.callback(self._recorder.close)

    def stop(self) -> None:
        self._stopping = True

    def now_us(self) -> int:
        return self._read_clocks()[0]

    def open(self, config: MatchConfig) -> None:
        options = self.options
        seeded = options.seed is not None
        secret = secret_from_seed(options.seed) if seeded else os.urandom(SECRET_BYTES)
        host_options = Options(
            secret,
            options.bots,
            options.min_players,
            options.matches,
            password_of(options),
            options.wait_for_start,
            options.idle_kick,
            self._services.listing,
            self._recorder.record if self._recorder else None,
            self._transport.peer.fingerprint,
            own_bots=self._own_bots,
        )
        host = Host(config, host_options, os.urandom)
        try:
            self._log = LogFile(options.log, may_wait=options.fast)  # Last: it moves the old one.
        except OSError as error:
            self.give_up(error)
            return
        self._sanctions.sync(host)
        self.host = host
        pace_by_hand()
        self._pacer = TickPacer(began_us := monotonic_us())
        self._transport.serve(host.connection_handler, 0)
        self._services.open(host, self._run_command)
        self._log.write([{"event": "listening", "port": self._transport.port}], 0, began_us)
        print(f"Listening on {self._transport.address}:{self._transport.port}")
        print(f"The key's fingerprint is {self._transport.peer.fingerprint}")
        self._transport.peer.relay_changed.connect(self._note_relay)

    def _note_relay(self) -> None:
        peer = self._transport.peer
        if peer.invitation:
            print_dated(f"Invitation: {peer.invitation}")
            self._log.write(
                [{"event": "invitation", "text": peer.invitation}], *self._read_clocks()
            )
        else:
            print_dated(f"No join code for now, but play goes on. {peer.relay_problem}")

    def give_up(self, problem: object) -> None:
        if self.host and not self.host.is_finished:
            self.host.stop("The server has met a problem, and stops.")
            self._flush(self.host)
        self._fail(problem)

    def _fail(self, problem: object) -> None:
        if isinstance(problem, OSError):
            problem = f"cannot write {problem.filename}: {problem.strerror}"
        self.note_problem(problem)
        self._status_file.update(stage="failed")
        fail(self, problem, 2 if isinstance(problem, RulesError | ModError) else 1)

    def _process(self, delta: float) -> None:
        try:
            self._run_frame()
        except ListenError as error:
            self.give_up(error)
        except Exception:  # It would only fail again sixty times a second.
            self._fail("the server has met a fault, and stops")
            raise

    def _run_frame(self) -> None:
        host = self.host
        if host is None:
            if self._stopping or self._is_orphaned:
                self.get_tree().quit()
            return
        if self._is_orphaned:
            host.stop_reason = "The server's terminal was closed."
            host.pause.set(False)
        host.moderation.now_s = int(time.time())
        if host.is_finished:
            self._wind_down()
        elif self._stopping:
            host.stop("The server was stopped.")
            self._flush(host)
        elif self.options.fast:
            self._services.serve(_IDLE_SLEEP_S * host.is_idle)
            self._transport.poll(self.now_us())
            for _ in range(_FAST_TICKS_PER_FRAME):  # A map loads in no simulated time.
                if not (host.is_finished or self._loader.is_loading):
                    self._run_tick(host)
        else:
            for _ in range(_TICKS_PER_FRAME):
                if not (host.is_finished or self._stopping):
                    self._wait_for_tick(host)
                if self._loader.is_loading:  # A map is loaded a piece a frame.
                    break
        self._keep_others_informed(host)

    def _wait_for_tick(self, host: Host) -> None:
        wait_s = self._pacer.wait_us(monotonic_us()) / SECOND_US
        self._services.serve(_IDLE_SLEEP_S if host.is_idle or host.pause.is_on else wait_s)
        if host.phase == "playing" and self._pacer.should_pair(self._monitoring.workload.tick_us):
            self._run_tick(host, waits_for_next=True)
        if not host.is_finished:
            self._run_tick(host)
        while (host.is_idle or host.is_changing_map) and not self._pacer.wait_us(monotonic_us()):
            if host.pause.is_on or host.is_finished:
                break
            self._run_tick(host)

    def _run_tick(self, host: Host, *, waits_for_next: bool = False) -> None:
        """The first of a pair reads the socket on time, since clocks sync by arrival times."""
        pacer, began_us = self._pacer, monotonic_us()
        if not self.options.fast or host.slots.people:
            self._transport.poll(self.now_us())
        if waits_for_next:
            polled_us = monotonic_us()
            self._services.serve(pacer.wait_us(polled_us, ticks=2) / SECOND_US)
            began_us += monotonic_us() - polled_us  # The wait is not work.
        self._transport.deliver_commands()
        self._console.run_commands(self._run_command)
        was_paused, pacer.is_paused = pacer.is_paused, host.pause.is_on
        if host.pause.is_on or was_paused:
            host.stand_by(self.now_us())
            self._flush(host)
            return
        tick = pacer.tick = pacer.tick + 1
        self._loader.before_tick(host)
        if host.is_finished:
            return
        host.tick(tick, self.now_us())
        self._loader.after_tick(host)
        self._flush(host)
        if self._log.is_open and tick % _SAMPLE_TICKS == 0 and (host.match or host.slots.people):
            now_us, local_us = self._read_clocks()
            self._log.write([server_log.server_sample(host, tick, now_us)], now_us, local_us)
        busy_us = monotonic_us() - began_us
        self._monitoring.note_tick(host, tick, busy_us, real_time=not self.options.fast)
        self.ticked.emit(busy_us)

    def _run_command(self, line: str, rcon_address: str = "") -> str:
        assert self.host is not None
        if rcon_address and admin.changes_something(line):
            print_dated(f"RCON from {rcon_address}: {plain_line(line, 200)}")
        return admin.run(line, self.host, self._loader)

    def _flush(self, host: Host) -> None:
        self._transport.send(host.outbox.take())
        journal = host.journal
        for entry in journal:
            if line := self._narrator.line_for(entry, host):
                print_dated(line)
        if journal and self._log.is_open:
            lines = (line for entry in journal for line in server_log.server_lines(entry, host))
            self._log.write(lines, *self._read_clocks())
        journal.clear()

    def _keep_others_informed(self, host: Host) -> None:
        self._sanctions.sync(host)
        self._services.refresh()
        status, upnp = self._status_file.status, self._services.upnp
        if self.options.status and status.stage != "failed":
            self._status_file.update(
                stage="stopped" if host.is_finished else host.phase,
                progress=status.progress if host.is_changing_map else "",
                port=self._transport.port,
                mode=host.config.mode,
                map=host.config.layout.name,
                people=host.slots.people,
                matches_played=host.matches_played,
                upnp=upnp.state,
                upnp_problem=upnp.problem,
                public_address=upnp.public_address,
                fingerprint=self._transport.peer.fingerprint,
                invitation=self._transport.peer.invitation,
                relay_problem=self._transport.peer.relay_problem,
            )

    def _progressed(self, text: str) -> None:
        print(text)
        self._status_file.update(progress=text)

    def note_problem(self, problem: object) -> None:
        count = self._status_file.status.problems + 1
        self._status_file.update(problem=str(problem)[:TEXT_CHARS_MAX], problems=count)

    def _read_clocks(self) -> tuple[int, int]:
        pacer, local_us = self._pacer, monotonic_us()
        return tick_start_us(pacer.tick) if self.options.fast else pacer.now_us(local_us), local_us

    def _wind_down(self) -> None:
        """Stay until the disconnect messages are acknowledged."""
        self._pacer.is_paused = False
        self._pacer.tick += 1
        self._transport.poll(self.now_us())
        self._transport.deliver_commands()
        if self._transport.is_drained:
            self.set_process(False)
            self.get_tree().quit()
        else:
            time.sleep(1 / TICKS_PER_SECOND)

    def _exit_tree(self) -> None:
        if self.host is not None:
            self._transport.close()
        self._closers.close()
        self._log.close()


def _key_file(options: Namespace, folder: Path) -> Path | None:
    """A server that was named no folder still starts on a disk that is read-only."""
    path: Path = options.key or folder / KEY_NAME
    try:
        if not (options.key or options.state or path.exists()):
            folder.mkdir(parents=True, exist_ok=True)
            files.check_writable(folder)
    except OSError as error:
        print(
            f"Cannot keep a key in {folder}: {error.strerror}. Until you give --state, players "
            "will be told after each restart that the key has changed."
        )
        return None
    return path
