"""A relay's process: starting, what it prints, and stopping."""

import asyncio
import logging
import signal
import sys
from asyncio import sslproto
from dataclasses import replace
from functools import partial

from constrictor.relay.limits import RelayLimits
from scripts.relay import sockets
from scripts.relay.flags import RelayOptions
from scripts.relay.service import RelayService, now_us
from scripts.system.line_writer import LineWriter, write_lines

SWEEP_EVERY_S, SWEEPS_PER_REPORT = 0.5, 120
OUTPUT_BYTES_MAX = 64 * 1024
TLS_BUFFER_BYTES = 8 * 1024
_log = logging.getLogger("relay")


class QueuedOutput(logging.Handler):
    """It takes asyncio's warnings too, which would otherwise wait for whoever reads them."""

    def __init__(self) -> None:
        super().__init__()
        notice = b"%d lines were dropped, since nothing was reading them.\n"
        self.writer = LineWriter(partial(write_lines, 1), notice.__mod__, OUTPUT_BYTES_MAX)

    def emit(self, record: logging.LogRecord) -> None:
        self.writer.write(f"{self.format(record)}\n".encode(errors="replace"))


def run(options: RelayOptions) -> int:
    try:
        tcp, udp = sockets.listen(options.bind, options.port)
    except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
        place, cure = f"{options.bind[:80]}:{options.port}", sockets.cure_for(error)
        print(f"constrictor: cannot listen on {place}: {error}. {cure}", file=sys.stderr)
        return 1
    output = QueuedOutput()
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[output])
    sslproto.SSLProtocol.max_size = TLS_BUFFER_BYTES  # Or each connection holds 256 kB.
    limits, signals = _fit_to_system(options.limits), list[int]()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: signals.append(number))
    # Windows's usual loop has no `add_reader`.
    with tcp, udp, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        service = RelayService(tcp, udp, limits)
        _log.info("Listening on %s:%d", *tcp.getsockname())
        if limits.connections < options.limits.connections:
            note = "The limit on open files leaves room for %d connections, and so for %d hosts."
            _log.info(note, limits.connections, limits.hosts)
        runner.run(_serve(service, signals))
    output.writer.close()
    return 0


def _fit_to_system(limits: RelayLimits) -> RelayLimits:
    """If sockets are short, a quarter of them are kept for guests."""
    if (room := sockets.allow_sockets(limits.connections)) >= limits.connections:
        return limits
    return replace(limits, sockets=room, hosts=min(limits.hosts, room * 3 // 4))


async def _serve(service: RelayService, signals: list[int]) -> None:
    service.start()
    reported, steps = _status(service), 0
    while not signals:
        await asyncio.sleep(SWEEP_EVERY_S)
        service.point.sweep(now_us())
        steps += 1
        if steps % SWEEPS_PER_REPORT == 0 and (status := _status(service)) != reported:
            _log.info(reported := status)
    service.stop()
    _log.info("Stopped. %s", _status(service))


def _status(service: RelayService) -> str:
    circuits = service.point.circuits
    return (
        f"Hosts: {len(service.point.hosts)}. Circuits: {len(circuits)}. "
        f"So far: {circuits.relayed_bytes / 1e6:.1f} MB relayed, "
        f"{circuits.dropped} datagrams over a limit, {service.turned_away} connections turned away."
    )
