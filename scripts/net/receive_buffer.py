"""Gives the server's socket room for the packets that arrive while a tick runs long.

On Linux, the size that ENet asks for holds about 600 datagrams, however small: five ticks of a full
server's. When a crowd joins at once, the rest are dropped, and some of it times out. The engine has
no setting for the size and does not give the socket out, so it is found among the open files.
"""

import socket
import sys
from contextlib import suppress
from pathlib import Path

WANTED_BYTES = 2 << 20
"""Over half a second of a full server's packets. Linux grants `net.core.rmem_max` at most."""


def enlarge(port: int) -> None:
    """Call once the engine listens on this UDP port. Does nothing on other systems."""
    if sys.platform == "linux":
        for file in Path("/proc/self/fd").glob("*"):
            with suppress(OSError):  # It is no socket, or has been closed since.
                _enlarge_if_bound(int(file.name), port)


def _enlarge_if_bound(descriptor: int, port: int) -> None:
    borrowed = socket.socket(fileno=descriptor)
    try:
        if borrowed.type == socket.SOCK_DGRAM and borrowed.getsockname()[1:2] == (port,):
            borrowed.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, WANTED_BYTES)
    finally:
        borrowed.detach()
