"""A relay's process: starting, what it prints, and stopping."""

import asyncio
import logging
import signal
import sys
from asyncio import sslproto
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from constrictor.relay.limits import RelayLimits
from scripts.relay import sockets
from scripts.relay.flags import RelayOptions
from scripts.relay.service import RelayService, now_us
from scripts.system.line_writer import LineWriter, write_lines

REPORT_EVERY_S = 60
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
    sslproto.SSLProtocol.max_size = TLS_BUFFER_BYTES  # type: ignore[misc]  # Or 256 kB a host.
    limits = _fit_to_system(options.limits)
    # Windows's usual loop has no `add_reader`.
    with tcp, udp, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        service, loop = RelayService(tcp, udp, limits), runner.get_loop()
        work = asyncio.gather(loop.create_task(service.serve()), loop.create_task(_sweep(service)))

        def stop(*_: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(work.cancel)

        for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), stop)
        _log.info("Listening on %s:%d", *tcp.getsockname())
        if limits.connections < options.limits.connections:
            note = "The limit on open files leaves room for %d connections, and so for %d hosts."
            _log.info(note, limits.connections, limits.hosts)
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(work)
        _log.info("Stopped. %s", _status(service))
    output.writer.close()
    return 0


def _fit_to_system(limits: RelayLimits) -> RelayLimits:
    """If sockets are short, a quarter of them are kept for guests."""
    if (room := sockets.allow_sockets(limits.connections)) >= limits.connections:
        return limits
    return replace(limits, sockets=room, hosts=min(limits.hosts, room * 3 // 4))


async def _sweep(service: RelayService) -> None:
    reported = _status(service)
    for second in count(1):
        await asyncio.sleep(1)
        service.point.sweep(now_us())
        if second % REPORT_EVERY_S == 0 and (status := _status(service)) != reported:
            _log.info(reported := status)


def _status(service: RelayService) -> str:
    circuits = service.point.circuits
    return (
        f"Hosts: {len(service.point.hosts)}. Circuits: {len(circuits)}. "
        f"So far: {circuits.relayed_bytes / 1e6:.1f} MB relayed, "
        f"{circuits.dropped} datagrams over a limit, {service.turned_away} connections turned away."
    )
