"""The server that Play and Host start: a child that ends when its input closes.

The system closes that input however this process ends, so no server outlives its game.
"""

import os
import re
import subprocess
import threading
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory

from constrictor.command_line import Address
from constrictor.interface.hosting import HostPlan
from constrictor.replay import retention
from godot import IP
from scripts.process import PASSWORD_VARIABLE
from scripts.replay import library
from scripts.spawning import game_command

STOP_WAIT_S = 5.0
LINES_KEPT = 200
_LISTENING = re.compile(r"Listening on [\d.]+:(\d+)")
_COMPLAINT = "constrictor: "


class LocalServer:
    def __init__(self, plan: HostPlan) -> None:
        """Raises OSError if it cannot be started."""
        self.plan, self.is_wanted = plan, True
        self.address: Address | None = None
        """Set once it listens."""
        self.failure = ""
        """Set once it has ended."""
        self._lines: deque[str] = deque(maxlen=LINES_KEPT)
        self._folder = TemporaryDirectory(prefix="constrictor-", ignore_cleanup_errors=True)
        rules = Path(self._folder.name, "rules.toml")
        rules.write_text(plan.rules_toml(), encoding="utf-8")
        self._process = subprocess.Popen(
            game_command(*plan.arguments(), "--config", str(rules), *library.record_arguments()),
            env={**os.environ, PASSWORD_VARIABLE: plan.password},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._recordings = library.folder()
        self._deadline = threading.Timer(STOP_WAIT_S, self._process.kill)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def take_lines(self) -> list[str]:
        """Return what it has printed since the last call."""
        return [self._lines.popleft() for _ in range(len(self._lines))]

    def invitation(self) -> str:
        """Say who can join, and where."""
        if not self.plan.is_public:
            return ""
        hosts = [host for host in IP.get_local_addresses() if ":" not in host]
        reachable = [f"{host}:{self.plan.port}" for host in hosts if not host.startswith("127.")]
        places = " or ".join(reachable[:3]) or f"this computer's UDP port {self.plan.port}"
        return f"Friends join at {places}. The server stops when you leave."

    def stop(self) -> None:
        """Ask it to end, without waiting. One that does not is killed."""
        if self.is_wanted and self._process.stdin:
            self.is_wanted = False
            self._process.stdin.close()
            self._deadline.start()

    def wait(self) -> None:
        self.stop()
        self._process.wait()
        self._deadline.cancel()
        self._reader.join(STOP_WAIT_S)

    def _read(self) -> None:
        """Always, since a server drops output that is not taken."""
        assert self._process.stdout is not None
        complaint = ""
        with self._process.stdout as output:
            for line in map(str.rstrip, output):
                print(line)
                self._lines.append(line)
                if self.address is None and line.startswith(_COMPLAINT):
                    complaint = line.removeprefix(_COMPLAINT)
                elif self.address is None and (listening := _LISTENING.fullmatch(line)):
                    self._folder.cleanup()
                    self.address = Address("127.0.0.1", int(listening[1]))
                elif line.startswith("Recording to "):
                    retention.forget_old(self._recordings)
        code = self._process.wait()
        self._folder.cleanup()
        ending = f"ended unexpectedly, with code {code}" if code else "was stopped"
        self.failure = complaint or f"The server {ending}."
