"""A made-up internet: a relay, and homes behind NAT routers, in namespaces with no way out."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from constrictor_kit.address import RELAY_PORT
from support.network import Computer, Network
from support.processes import Game, until

KEEPS_PORTS, RANDOMISES_PORTS = "masquerade", "masquerade fully-random"
_FIREWALL = """table ip router {{
chain input {{
type filter hook input priority filter
iifname eth0 ct state != {{ established, related }} drop
}}
chain forward {{
type filter hook forward priority filter
iifname eth0 ct status dnat accept
iifname eth0 ct state != {{ established, related }} drop
}}
chain inward {{
type nat hook prerouting priority dstnat
}}
chain outward {{
type nat hook postrouting priority srcnat
oifname eth0 {nat}
}}
}}
"""
_CAPTURE = """
import socket, sys
every_protocol, ipv4 = 3, 0x800
tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
tap.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
tap.bind(("eth0", every_protocol))
with open(sys.argv[1], "wb", buffering=0) as file:
    print("Capturing", flush=True)
    while True:
        packet, (_, protocol, *_) = tap.recvfrom(1 << 16)
        file.write(packet * (protocol == ipv4))
"""
_SEND = """
import socket, sys
socket.socket(type=socket.SOCK_DGRAM).sendto(bytes.fromhex(sys.argv[2]), (sys.argv[1], 9))
"""
_CONTROL_STARTS, _CONTROL_ENDS = b"the control starts", b"the control ends"
_HEADER_BYTES = 28
"""IP's and UDP's."""


class Home(Network):
    """Its router lets in only the answers to what it sent out. The world sees `public_address`."""

    def __init__(self, provider: Network, gateway: str, nat: str) -> None:
        super().__init__(gateway, provider.add_computer())
        is_nested = isinstance(provider, Home)
        self.public_address = provider.public_address if is_nested else self.router.address
        self.router.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        self.router.run("nft", "-f", "-", input=_FIREWALL.format(nat=nat))

    def forward(self, port: int, computer: Computer) -> None:
        rule = f"iifname eth0 udp dport {port} dnat to {computer.address}"
        self.router.run("nft", f"add rule ip router inward {rule}")


class Internet(Network):
    """`add_computer` gives one with a public address. `relay` is where `start_relay` listens."""

    def __init__(self) -> None:
        super().__init__("11.0.0.1")

    def __enter__(self) -> Self:
        self._relays_computer = super().__enter__().add_computer()
        self.relay = f"{self._relays_computer.address}:{RELAY_PORT}"
        return self

    def add_home(self, nat: str, behind: Home | None = None) -> Home:
        """Like real ones, homes use the same private addresses, unless one is inside another."""
        gateway = "192.168.2.1" if behind else "192.168.1.1"
        return self.enter_context(Home(behind or self, gateway, nat))

    def start_relay(self) -> Game:
        computer = self._relays_computer
        flags = "--bind", computer.address, "--port", RELAY_PORT
        relay = self.enter_context(Game("relay", *flags, program=computer.game))
        relay.wait_for_output(f"{computer.address}:{RELAY_PORT}")
        return relay


class Capture:
    """Every IP packet that a computer sends or receives, headers included."""

    def __init__(self, computer: Computer, path: Path) -> None:
        self._computer, self._path = computer, path

    def split_at_control(self, to: str, plain: bytes) -> tuple[bytes, bytes]:
        """Send `plain` unencrypted. Return all that came before it, and that packet."""
        data = _CONTROL_STARTS + plain + _CONTROL_ENDS
        self._computer.run(sys.executable, "-c", _SEND, to, data.hex())
        until(lambda: _CONTROL_ENDS in self._path.read_bytes(), "the control to be captured")
        packets = self._path.read_bytes()
        start = packets.index(_CONTROL_STARTS) - _HEADER_BYTES
        return packets[:start], packets[start:]


@contextmanager
def capturing(computer: Computer, path: Path) -> Iterator[Capture]:
    with Game("-c", _CAPTURE, path, program=computer.inside(sys.executable)) as tap:
        tap.wait_for_output("^Capturing")
        yield Capture(computer, path)
