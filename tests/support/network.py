"""A made-up local network: a router and computers, each a network namespace with no way out.

Every interface is made inside those namespaces. Announcements and UPnP are allowed only there.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from support.processes import ROOT

ROUTER = "192.168.77.1"
_SEARCH_PATH = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
_HOLD = ("sh", "-c", "echo ready && exec cat")
"""Keeps a namespace alive until its input closes, however the test ends."""


class Computer:
    def __init__(self, stack: ExitStack, *maker: str) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = stack.enter_context(subprocess.Popen([*maker, *_HOLD], **pipes))
        assert holder.stdout.readline() == b"ready\n", "no network namespace could be made"
        self.pid = holder.pid
        assert os.readlink(f"/proc/{self.pid}/ns/net") != os.readlink("/proc/self/ns/net")
        self._enter = "nsenter", f"--target={self.pid}", "--user", "--net", "--preserve-credentials"
        self.ip("link set lo up")

    def inside(self, *command: object) -> tuple[object, ...]:
        search_path = f"PATH={_SEARCH_PATH['PATH']}"
        return *self._enter, "env", "CONSTRICTOR_DISCOVERY=on", search_path, *command

    @property
    def game(self) -> tuple[object, ...]:
        """The `program` for a `Game` that runs here."""
        return self.inside(sys.executable, ROOT / "run.py")

    def run(self, *command: object, input: str = "") -> str:
        words = [str(word) for word in self.inside(*command)]
        done = subprocess.run(words, input=input, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def ip(self, *lines: str) -> None:
        self.run("ip", "-batch", "-", input="\n".join(lines))

    def packets_sent(self) -> int:
        """Count all that has left by anything but loopback."""
        rows = Path(f"/proc/{self.pid}/net/dev").read_text().splitlines()[2:]
        return sum(int(row.split(":")[1].split()[9]) for row in rows if "eth0:" in row)


class Network(ExitStack):
    def __init__(self, gateway: str = ROUTER, router: Computer | None = None) -> None:
        """`gateway` is the router's address, which ends in .1. With no router, it makes one."""
        super().__init__()
        self.gateway, self.router, self._computers = gateway, router, 0

    def __enter__(self) -> Self:
        self.router = self.router or Computer(self, "unshare", "--map-root-user", "--net")
        address = f"address add {self.gateway}/24 dev lan"
        self.router.ip("link add name lan type bridge", address, "link set lan up")
        return self

    def add_computer(self, *, gateway: bool = True) -> Computer:
        """Its `address` is on the router's network."""
        computer = Computer(self, *map(str, self.router.inside("unshare", "--net")))
        self._computers += 1
        computer.address = f"{self.gateway.removesuffix('.1')}.{self._computers + 1}"
        port = f"port{self._computers}"
        self.router.ip(
            f"link add name {port} type veth peer name eth0 netns {computer.pid}",
            f"link set {port} master lan up",
        )
        computer.ip(
            "link set eth0 addrgenmode none",  # Or IPv6 would chatter by itself.
            f"address add {computer.address}/24 dev eth0",
            "link set eth0 up",
            *[f"route add default via {self.gateway}"] * gateway,
        )
        return computer
