"""Delays, drops, repeats and reorders packets on purpose, to try netcode on one computer."""

import heapq
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

Packet = TypeVar("Packet")
HELD_MAX = 8192


@dataclass(frozen=True)
class Conditions:
    round_trip_ms: float = 0.0
    jitter_ms: float = 0.0
    """Each way, up to this much sooner or later."""
    loss: float = 0.0
    duplicates: float = 0.0
    held: float = 0.0
    """The share of packets that are a further `held_ms` late."""
    held_ms: float = 50.0


PERFECT = Conditions()
BAD_LINK = Conditions(round_trip_ms=200, jitter_ms=20, loss=0.05, duplicates=0.02)


class BadLink(Generic[Packet]):
    """One direction of a link."""

    def __init__(self, conditions: Conditions, random: np.random.Generator) -> None:
        self.conditions, self._random = conditions, random
        self._held: list[tuple[int, int, Packet]] = []
        self._count = self._last_reliable_us = 0

    @property
    def next_due_us(self) -> int | None:
        return self._held[0][0] if self._held else None

    def send(self, packet: Packet, now_us: int, *, reliable: bool = False) -> None:
        """A reliable packet keeps its order, and each loss costs it a round trip."""
        conditions, chance = self.conditions, self._random.random
        if conditions == PERFECT and (reliable or len(self._held) < HELD_MAX):
            self._hold(packet, max(now_us, self._last_reliable_us) if reliable else now_us)
        elif reliable:
            for _ in range(8):
                if chance() >= conditions.loss:
                    break
                now_us += round(conditions.round_trip_ms * 1000) + 20_000
            self._last_reliable_us = max(self._last_reliable_us, now_us + self._delay_us())
            self._hold(packet, self._last_reliable_us)
        elif chance() >= conditions.loss and len(self._held) < HELD_MAX:
            for _ in range(1 + (chance() < conditions.duplicates)):
                self._hold(packet, now_us + self._delay_us())

    def receive(self, now_us: int) -> list[Packet]:
        arrived = []
        while self._held and self._held[0][0] <= now_us:
            arrived.append(heapq.heappop(self._held)[2])
        return arrived

    def _delay_us(self) -> int:
        conditions, random = self.conditions, self._random
        delay_ms = conditions.round_trip_ms / 2 + random.uniform(-1, 1) * conditions.jitter_ms
        delay_ms += conditions.held_ms * (random.random() < conditions.held)
        return max(round(delay_ms * 1000), 0)

    def _hold(self, packet: Packet, due_us: int) -> None:
        self._count += 1
        heapq.heappush(self._held, (due_us, self._count, packet))
