"""The server that Play and Host start: a child that ends when its input closes.

The system closes that input however this process ends, so no server outlives its game. Orders go
down that input as console commands. The server's state comes back in its `--status` file.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from constrictor.config.command_line import MOD_ENVIRONMENT, Game
from constrictor.interface.hosting import HostPlan
from constrictor.replay import retention
from constrictor.reporting import server_status
from constrictor.reporting.server_status import ServerStatus
from constrictor_kit.address import Address
from godot import OS
from scripts.replay import library
from scripts.system.child_processes import game_command, start_child
from scripts.system.process import PASSWORD_VARIABLE

STOP_WAIT_S = 12.0
"""Enough to finish a recording and to remove a router's mapping."""
_POLL_S = 0.1


class LocalServer:
    def __init__(self, plan: HostPlan) -> None:
        """Raises OSError if it cannot be started."""
        self.plan, self.is_wanted = plan, True
        self.status = ServerStatus()
        self.failure = ""
        """Set once it has ended."""
        self._folder = TemporaryDirectory(prefix="constrictor-", ignore_cleanup_errors=True)
        self._rules_path = Path(self._folder.name, "rules.toml")
        self._status_path = Path(self._folder.name, "status.json")
        self._rules_path.write_text(plan.rules_toml(), encoding="utf-8")
        files = ["--config", self._rules_path, "--status", self._status_path]
        files += ["--state", self._folder.name]  # Not a dedicated server's bans.
        if plan.is_public:  # Guests remember the key, and the join code comes from it.
            files += ["--key", Path(OS.get_user_data_dir(), "server", "host_key.pem")]
        command = game_command(*plan.arguments(), *map(str, files), *library.record_arguments())
        self._process = start_child(command, {**MOD_ENVIRONMENT, PASSWORD_VARIABLE: plan.password})
        self._recordings = library.folder()
        self._deadline = threading.Timer(STOP_WAIT_S, self._process.kill)
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._echo, self._watch)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def address(self) -> Address | None:
        """None until it listens."""
        status = self.status
        return Address("127.0.0.1", status.port, "", status.fingerprint) if status.port else None

    def order(self, *lines: str) -> None:
        """Give console commands, which it runs together. If it has ended, `failure` will say so."""
        if self.is_wanted and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.write("".join(f"{line}\n" for line in lines))
                self._process.stdin.flush()

    def change(self, plan: HostPlan) -> None:
        """Play this from the next match. Raises OSError."""
        self._rules_path.write_text(plan.rules_toml(), encoding="utf-8")
        self.plan = plan
        self.order("reload", f"bots {plan.bots}", f"play {Game(plan.mode, plan.map)}")

    def stop(self) -> None:
        """Ask it to end, without waiting. One that does not is killed."""
        if self.is_wanted and self._process.stdin:
            self.is_wanted = False
            with suppress(OSError):
                self._process.stdin.close()
            self._deadline.start()

    def wait(self) -> None:
        self.stop()
        self._process.wait()
        self._deadline.cancel()
        for thread in self._threads:
            thread.join(STOP_WAIT_S)

    def _echo(self) -> None:
        """Its words are for whoever reads the game's terminal, and nothing is made of them here."""
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                print(line.rstrip())

    def _watch(self) -> None:
        code = None
        while code is None:
            time.sleep(_POLL_S)
            code = self._process.poll()
            before = self.status
            with suppress(OSError), self._status_path.open("rb") as file:
                self.status = (
                    server_status.decode(file.read(server_status.FILE_BYTES_MAX)) or before
                )
            if self.status.stage != before.stage or code is not None:
                retention.forget_old(self._recordings)
        self._folder.cleanup()
        ending = f"ended unexpectedly, with code {code}" if code else "was stopped"
        has_said_why = self.status.stage == "failed"
        self.failure = self.status.problem if has_said_why else f"The server {ending}."
