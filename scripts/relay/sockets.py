"""Opens a relay's two sockets, and finds how many more the system allows it."""

import errno
import socket
import sys
from contextlib import ExitStack, suppress

if sys.platform != "win32":
    import resource

RECEIVE_BUFFER_BYTES = 4 * 1024 * 1024
"""Every server sends its snapshots at once. Linux gives no more than `net.core.rmem_max`."""
_FILES_SPARE = 24
_PICKS_MAX = 20
_CURES = {
    errno.EADDRINUSE: "Another program has that port. Stop it, or choose another --port.",
    errno.EACCES: "This user may not use that port. Choose a --port above 1023.",
}


def listen(address: str, port: int) -> tuple[socket.socket, socket.socket]:
    """Return a TCP and a UDP socket that have the same port. Raises OSError."""
    for _ in range(0 if port else _PICKS_MAX):
        with suppress(OSError):  # The number that was free for TCP may not be for UDP.
            return _bind_both(address, port)
    return _bind_both(address, port)


def cure_for(error: Exception) -> str:
    number = error.errno if isinstance(error, OSError) else None
    return _CURES.get(number or 0, "Give --bind one of this computer's IPv4 addresses.")


def allow_sockets(wanted: int) -> int:
    """Raise the limit on open files as far as is needed and allowed. Return the room for them."""
    if sys.platform == "win32":
        return 512 - _FILES_SPARE  # All that `select` takes.
    else:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        needed = wanted + _FILES_SPARE
        if 0 <= soft < needed:  # Some systems give -1 for no limit.
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(needed, hard % 2**64), hard))
            return max(resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _FILES_SPARE, 2)
        return wanted


def _bind_both(address: str, port: int) -> tuple[socket.socket, socket.socket]:
    with ExitStack() as opened:
        # asyncio turns Nagle's delay off only if the protocol is named.
        tcp = opened.enter_context(socket.socket(proto=socket.IPPROTO_TCP))
        udp = opened.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        if sys.platform != "win32":  # There it would let two relays share the port.
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        tcp.bind((address, port))
        udp.bind(tcp.getsockname())
        tcp.listen(1024)
        with suppress(OSError):
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
        tcp.setblocking(False)
        udp.setblocking(False)
        opened.pop_all()
    return tcp, udp
