"""What a relay spends on each relayed player and each idle host, against a bare forwarding loop.

Run as a module, this is that loop. It reads /proc and TCP_INFO, so it needs Linux.
"""

import re
import selectors
import socket
import statistics
import struct
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.processes import Process, game
from benchmarks.relay_clients import PlainCaller, new_host, open_circuit, udp_socket
from constrictor.relay.limits import CONNECTS_PER_SECOND, HEADER_BYTES
from constrictor_kit import relay_protocol as protocol
from scripts.relay.sockets import allow_sockets

PLAYERS = (25, 250)
ROUNDS, ROUND_S = 3, 3
IDLE_HOSTS = 500
RATE_HZ, SLICES = 30, 25
"""A server sends all its snapshots at once. The guests' packets are spread over the slices."""
UP, DOWN = bytes(60), bytes(190)
SMALL, SMALL_EVERY = bytes(37), 7
"""Stands for ENet's pings and acknowledgements, and for `BIND`: about four a second each way."""
TCP_INFO = 11
TCP_HEADER_BYTES, OBSERVE_EVERY_S = 52, 2

Ends = list[list[socket.socket]]
"""For each player, the host's socket and the guest's."""


class Round(NamedTuple):
    core_share: float
    delivered_share: float
    bytes_per_s: float


def cpu_s(process: Process) -> float:
    tasks = Path(f"/proc/{process.popen.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def memory_mb(process: Process) -> float:
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1000


def play(process: Process, ends: Ends) -> Round:
    by_descriptor = {end.fileno(): end for pair in ends for end in pair}
    sent, sizes = 0, []
    with selectors.DefaultSelector() as poller:
        for descriptor in by_descriptor:
            poller.register(descriptor, selectors.EVENT_READ)
        began_s, began_cpu_s = time.monotonic(), cpu_s(process)
        for step in range(ROUND_S * RATE_HZ * SLICES):
            time.sleep(max(0, began_s + step / RATE_HZ / SLICES - time.monotonic()))
            tick, part = divmod(step, SLICES)
            due = [(guest, UP) for _, guest in ends[part::SLICES]]
            due += [] if part else [(host, DOWN) for host, _ in ends]
            due += [] if tick % SMALL_EVERY else [(end, SMALL) for end, _ in due]
            for end, data in due:
                end.send(data)
            sent += len(due)
            sizes += [len(by_descriptor[key.fd].recv(2000)) for key, _ in poller.select(0)]
        while events := poller.select(0.2):
            sizes += [len(by_descriptor[key.fd].recv(2000)) for key, _ in events]
    size = sum(sizes) + HEADER_BYTES * len(sizes)
    return Round((cpu_s(process) - began_cpu_s) / ROUND_S, len(sizes) / sent, size / ROUND_S)


def compare(folder: Path, players: int) -> None:
    with ExitStack() as stack:
        relay = stack.enter_context(game(folder, "relay", "--bind", "127.0.0.1", "--port", 0))
        bare = stack.enter_context(Process(folder, [sys.executable, "-m", __name__]))
        host = stack.enter_context(closing(PlainCaller(port := relay.port(), new_host())))
        code, bare_port = host.read().code, bare.port()
        ends = {
            relay: [open_circuit(port, host, code) for _ in range(players)],
            bare: [[udp_socket(bare_port), udp_socket(bare_port)] for _ in range(players)],
        }
        for first, second in ends[bare]:
            first.send(str(second.getsockname()[1]).encode())
            first.recv(99)
        for end in (end for pairs in ends.values() for pair in pairs for end in pair):
            stack.enter_context(end)
        rounds = [[play(process, ends[process]) for process in ends] for _ in range(ROUNDS)]
    for name, own in zip(("relay", "bare loop"), zip(*rounds, strict=True), strict=True):
        low, middle, high = sorted(players / each.core_share for each in own)
        hourly_mb = statistics.median(each.bytes_per_s for each in own) * 3600 / players / 1e6
        print(
            f"{players:>4} players, {name:<9}  {players / middle:5.1%} of a core, "
            f"so {middle:.0f} players a core ({low:.0f} to {high:.0f}); "
            f"{min(each.delivered_share for each in own):.2%} delivered; "
            f"{hourly_mb:.0f} MB an hour out for each, and as much in",
            flush=True,
        )


def tcp_bytes(host: PlainCaller) -> int:
    """Both ways, with headers."""
    info = host.link.getsockopt(socket.IPPROTO_TCP, TCP_INFO, 144)
    acknowledged, received, segments_out, segments_in = struct.unpack_from("QQII", info, 120)
    return int(acknowledged + received + TCP_HEADER_BYTES * (segments_out + segments_in))


def idle(folder: Path) -> None:
    with ExitStack() as stack:
        relay = stack.enter_context(game(folder, "relay", "--bind", "127.0.0.1", "--port", 0))
        port, empty_mb, began_cpu_s = relay.port(), memory_mb(relay), cpu_s(relay)
        for _ in range(IDLE_HOSTS):
            (host := stack.enter_context(closing(PlainCaller(port, new_host())))).read()
            time.sleep(1 / CONNECTS_PER_SECOND)
        each_ms = (cpu_s(relay) - began_cpu_s) / IDLE_HOSTS * 1000
        full_mb, totals = memory_mb(relay), []
        for _ in range(2):
            host.lines.readline()
            host.send(protocol.Pong())
            time.sleep(0.5)  # For TCP's last acknowledgement.
            totals.append(tcp_bytes(host))
    per_s = (totals[1] - totals[0]) / protocol.PING_EVERY_S
    per_s += (len(SMALL) + HEADER_BYTES) / OBSERVE_EVERY_S
    print(f"An idle host: {per_s * 3.6:.0f} kB an hour, in and out; {each_ms:.1f} ms to register")
    print(f"Memory: {empty_mb:.0f} MB empty, and {full_mb:.0f} MB with {IDLE_HOSTS} hosts")


def forward_barely() -> None:
    """It checks and limits nothing. A stranger's datagram names the port to pair it with."""
    others: dict[tuple[str, int], tuple[str, int]] = {}
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * 1024 * 1024)
        link.bind(("127.0.0.1", 0))
        print(f"Listening on 127.0.0.1:{link.getsockname()[1]}", flush=True)
        while True:
            data, source = link.recvfrom(1501)
            if (other := others.get(source)) is None:
                partner, other = ("127.0.0.1", int(data)), source
                others |= {source: partner, partner: source}
            link.sendto(data, other)


def main() -> None:
    allow_sockets(4 * max(PLAYERS) + 10)
    with TemporaryDirectory() as folder:
        for players in PLAYERS:
            compare(Path(folder), players)
        idle(Path(folder))


if __name__ == "__main__":
    forward_barely()
