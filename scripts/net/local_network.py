"""Announcements on the local network: servers broadcast them, and games only listen."""

import os
import socket
import sys
import threading
from contextlib import suppress

from constrictor.wire import announcement
from constrictor.wire.lobby import ServerInfo
from constrictor_kit.address import Address
from godot import IP

DISCOVERY_VARIABLE = "CONSTRICTOR_DISCOVERY"
ANNOUNCE_EVERY_S = 1.0
_ADDRESSES_MAX = 16
_DATAGRAMS_PER_POLL = 64


def is_allowed() -> bool:
    """With the variable set to `off` nothing is announced, listened for, or asked of a router."""
    return os.environ.get(DISCOVERY_VARIABLE, "").lower() != "off"


def own_addresses() -> list[str]:
    """Return this computer's IPv4 addresses but for loopback, with the likeliest LAN's first."""
    found = [a for a in IP.get_local_addresses() if ":" not in a and not a.startswith("127.")]
    found.sort(key=lambda address: (not address.startswith("192.168."), address))
    return found[:_ADDRESSES_MAX]


class LanAnnouncer:
    """On a thread, so that it goes on while a map loads. Keep `info` up to date."""

    def __init__(self, bound_to: str, info: ServerInfo) -> None:
        self.info, self._bound_to, self._closing = info, bound_to, threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(ANNOUNCE_EVERY_S)

    def _run(self) -> None:
        while not self._closing.is_set():
            data = announcement.encode(self.info)
            # From each address in turn, since that is what chooses the interface.
            for source in own_addresses() if self._bound_to == "0.0.0.0" else [self._bound_to]:
                with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
                    sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                    sender.setblocking(False)
                    sender.bind((source, 0))
                    sender.sendto(data, ("255.255.255.255", announcement.PORT))
            self._closing.wait(ANNOUNCE_EVERY_S)


class AnnouncementListener:
    def __init__(self) -> None:
        """Raises OSError. Any number of games on one computer can listen at once."""
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            if sys.platform == "darwin":
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            self._socket.setblocking(False)
            self._socket.bind(("0.0.0.0", announcement.PORT))
        except OSError:
            self._socket.close()
            raise

    def poll(self) -> list[tuple[Address, ServerInfo]]:
        heard = []
        with suppress(OSError):
            for _ in range(_DATAGRAMS_PER_POLL):
                data, (sender, _) = self._socket.recvfrom(announcement.BYTES_MAX + 1)
                if info := announcement.decode(data):
                    heard.append((Address(sender, info.port), info))
        return heard

    def close(self) -> None:
        self._socket.close()
