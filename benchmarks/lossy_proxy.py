"""A UDP proxy on loopback that makes a bad link under ENet, where the game cannot know of it."""

import select
import socket
import threading
import time
from typing import Self

import numpy as np

from constrictor_kit.bad_link import BadLink, Conditions

_LOOPBACK = "127.0.0.1"


class LossyProxy:
    """Serves one client."""

    def __init__(self, server_port: int, conditions: Conditions, seed: int = 0) -> None:
        self._front, self._back = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        for side in (self._front, self._back):
            side.bind((_LOOPBACK, 0))
        self.address = f"{_LOOPBACK}:{self._front.getsockname()[1]}"
        random = np.random.default_rng(seed)
        self._toward: dict[socket.socket, BadLink[bytes]] = {
            side: BadLink(conditions, random) for side in (self._front, self._back)
        }
        self._peers = {self._back: (_LOOPBACK, server_port)}
        self._stopping = False
        self.datagram_bytes_max = 65_536
        """Longer ones are dropped, so 0 is a blackout."""
        self.should_move = False
        """Set it, and the server sees the client at a new port."""
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        self._thread.join()
        self._front.close()
        self._back.close()

    def _run(self) -> None:
        while not self._stopping:
            if self.should_move:
                self._move()
            now_us = time.monotonic_ns() // 1000
            for side, link in self._toward.items():
                for data in link.receive(now_us):
                    side.sendto(data, self._peers[side])
            due_us = min(link.next_due_us or now_us + 50_000 for link in self._toward.values())
            for side in select.select(list(self._toward), [], [], max(due_us - now_us, 0) / 1e6)[0]:
                data, sender = side.recvfrom(65_536)
                # As a router does, give a client's new port a new port. Or the server's packets
                # for its last connection would reach the next one.
                if side is self._front and self._peers.setdefault(side, sender) != sender:
                    self._peers[side] = sender
                    self._move()
                other = self._back if side is self._front else self._front
                if len(data) <= self.datagram_bytes_max:
                    self._toward[other].send(data, time.monotonic_ns() // 1000)
                break  # The other socket may have been replaced.

    def _move(self) -> None:
        old, self._back, self.should_move = self._back, socket.socket(type=socket.SOCK_DGRAM), False
        self._back.bind((_LOOPBACK, 0))
        self._toward[self._back], self._peers[self._back] = self._toward.pop(old), self._peers[old]
        old.close()
