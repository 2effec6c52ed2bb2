"""Delta compression: each client is sent how a thing differs from what it has acknowledged.

A thing has a `key` that every computer can work out, a small `slot` that stands for it on the
wire, and a row of columns. Its `layout` has a letter for each: `BLOB` for bytes, and any other for
a whole number. A change is sent in every snapshot until one of them is acknowledged, so nothing
needs to be reliable, and a thing at rest costs nothing. Clients that have acknowledged the same
snapshot share their records, as long as everything fits in their budgets.

A record is `slot * 4 + form`, then what its form adds, then a mask of the changed columns and the
change in each. Numbers are varints: seven bits a byte, lowest first.
"""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeAlias

from constrictor_kit.token_bucket import TokenBucket

Columns: TypeAlias = Sequence[Any]
BLOB = ord("b")
MEMORY_SNAPSHOTS = 90
"""A client that has acknowledged none of this many is sent everything afresh."""
_VERSIONS_MAX = 256
_FROM_USUAL, _FROM_OLDER, _WHOLE, _WITHHELD = range(4)
"""The forms: a change since the packet's base, or since a given age; and two that carry the key."""


class News(NamedTuple):
    """With no layout, the thing is withheld, or gone."""

    key: int
    layout: bytes
    columns: Columns


_Version: TypeAlias = tuple[int, int, bytes, Columns]
"""The tick of a change, and then its `News`."""


class DeltaTable:
    """The authority's things, as they were in each recent snapshot."""

    def __init__(self) -> None:
        self.tick = 0
        self.weights: dict[int, int] = {}
        """When not everything fits, a thing gains this much priority for each snapshot missed."""
        self._keys: dict[int, int] = {}
        self._versions: dict[int, deque[_Version]] = {}
        self._changed: deque[tuple[int, list[int]]] = deque(maxlen=MEMORY_SNAPSHOTS)
        self._shared: dict[int, dict[int, bytes]] = {}
        self._free: list[int] = []
        self._buried: dict[int, tuple[int, int]] = {}
        """By key: the slot of each thing lately removed, and the snapshots made by then."""
        self._snapshots = 0

    def add(self, key: int, weight: int) -> int:
        if key in self._buried:
            slot, _ = self._buried.pop(key)
        else:
            slot = heappop(self._free) if self._free else len(self._keys)
            self._versions[slot] = deque(maxlen=MEMORY_SNAPSHOTS + 1)
        self._keys[slot], self.weights[slot] = key, weight
        return slot

    def remove(self, slot: int) -> None:
        """Clients are told, or they would show its last state for the next thing with its key."""
        self._buried[self._keys[slot]] = slot, self._snapshots

    def begin(self, tick: int) -> None:
        """Start a snapshot. Then `write` whatever may have changed."""
        self.tick, self._shared = tick, {}
        self._changed.append((tick, []))
        for key, (slot, since) in list(self._buried.items()):
            if since == self._snapshots:
                self.write(slot, b"", ())
            elif since < self._snapshots - MEMORY_SNAPSHOTS:
                del self._buried[key]
                self._keys[slot] = 0
                self._versions[slot].clear()
                heappush(self._free, slot)
        self._snapshots += 1

    def write(self, slot: int, layout: bytes, columns: Columns) -> None:
        versions = self._versions[slot]
        if not versions or versions[-1][3] != columns or versions[-1][2] != layout:
            versions.append((self.tick, self._keys[slot], layout, columns))
            self._changed[-1][1].append(slot)

    def remembers(self, tick: int) -> bool:
        return tick >= self._changed[0][0]

    def version_at(self, slot: int, tick: int) -> _Version | None:
        for version in reversed(self._versions[slot]):
            if version[0] <= tick:
                return version
        return None

    def records_since(self, tick: int) -> dict[int, bytes]:
        """Return those for a client that has everything as of that snapshot, or nothing if 0."""
        if (records := self._shared.get(tick)) is None:
            slots = set() if tick else {slot for slot, each in self._versions.items() if each}
            for changed_at, changed in reversed(self._changed):
                if changed_at <= tick:
                    break
                slots.update(changed)
            records = {slot: self.record(slot, self.version_at(slot, tick)) for slot in slots}
            self._shared[tick] = records
        return records

    def record(self, slot: int, base: _Version | None, age: int = 0) -> bytes:
        """An `age` says how old the client's base is, where that is not as usual."""
        if not (versions := self._versions[slot]) or not versions[-1][2]:
            return self.withheld_record(slot)
        _, key, layout, columns = versions[-1]
        if base is None or base[1] != key or base[2] != layout:
            head = _varint(slot * 4 + _WHOLE) + _varint(key) + _blob(layout)
            return head + _changes(columns, _blank(layout))
        head = _varint(slot * 4 + _FROM_OLDER) + _varint(age) if age else _varint(slot * 4)
        return head + _changes(columns, base[3])

    def withheld_record(self, slot: int) -> bytes:
        return _varint(slot * 4 + _WITHHELD) + _varint(self._keys[slot])


class _Arrears(NamedTuple):
    """A thing that a client does not have as of its acknowledged snapshot."""

    due_tick: int
    """Any snapshot from this one on that has the thing settles it."""
    base_tick: int = 0
    base: _Version | None = None


class DeltaSender:
    """What one client has, and is owed."""

    def __init__(self, table: DeltaTable, budget: TokenBucket) -> None:
        """The budget's tokens are bytes. A snapshot may overdraw it by its last record."""
        self._table, self._budget = table, budget
        self._withheld: set[int] = set()
        self._next_tick = 0
        self.restart()

    def restart(self) -> None:
        """Take it that the client has nothing."""
        self.acknowledged = 0
        self._arrears = dict.fromkeys(self._withheld, _Arrears(0))
        self._in_flight: deque[tuple[int, int, Sequence[int]]] = deque(maxlen=MEMORY_SNAPSHOTS)
        """Each snapshot's tick and time, and the slots that it had no room for."""
        self._missed: dict[int, int] = {}

    def show(self, slot: int) -> None:
        """Call it too as a thing leaves the table."""
        if slot in self._withheld:
            self._withheld.remove(slot)
            self._arrears[slot] = _Arrears(self._next_tick)

    def withhold(self, slot: int) -> None:
        """The client is told so once, and then nothing: not even that the thing has changed."""
        if slot not in self._withheld:
            self._withheld.add(slot)
            self._arrears[slot] = _Arrears(self._next_tick)

    def acknowledge(self, tick: int) -> int | None:
        """Return when that snapshot was written, if this is the first word of it."""
        in_flight = self._in_flight
        while in_flight and in_flight[0][0] <= tick <= in_flight[-1][0]:
            sent_tick, sent_us, left_out = in_flight.popleft()
            if sent_tick == tick:
                if left_out or self._arrears:
                    self._settle(tick, set(left_out))
                self.acknowledged = tick
                return sent_us
        return None

    def write(self, now_us: int) -> tuple[bytes, bool]:
        """Return the snapshot's records, and whether any were left out for lack of room."""
        table = self._table
        if self.acknowledged and not table.remembers(self.acknowledged):
            self.restart()
        records = table.records_since(self.acknowledged).copy()
        for slot in self._withheld:
            records.pop(slot, None)
        data = b"".join(records.values())
        left_out: Sequence[int] = ()
        if self._arrears or not self._budget.spend(now_us, len(data)):
            data, left_out = self._choose(records, now_us)
        self._in_flight.append((table.tick, now_us, left_out))
        self._next_tick = table.tick + 1
        return data, bool(left_out)

    def _settle(self, tick: int, left_out: set[int]) -> None:
        table, before = self._table, self.acknowledged
        arrears = {
            slot: owed
            for slot, owed in self._arrears.items()
            if owed.due_tick > tick or slot in left_out
        }
        for slot in left_out - self._withheld - self._arrears.keys():
            base = table.version_at(slot, before)
            if base is None or base is not table.version_at(slot, tick):
                arrears[slot] = _Arrears(0, before, base)
        self._arrears = arrears

    def _choose(self, records: dict[int, bytes], now_us: int) -> tuple[bytes, list[int]]:
        """Arrears are this client's own, so only those that are sent are encoded."""
        weights, before, chosen = self._table.weights, self._missed.get, []
        slots = records.keys() | self._arrears.keys()
        missed = self._missed = {slot: before(slot, 0) + weights[slot] for slot in slots}
        waiting = sorted(missed, key=missed.__getitem__)
        while waiting and self._budget.has_any(now_us):
            slot = waiting.pop()
            del missed[slot]
            chosen.append(self._own_record(slot) if slot in self._arrears else records[slot])
            self._budget.charge(len(chosen[-1]))
        return b"".join(chosen), waiting

    def _own_record(self, slot: int) -> bytes:
        table, (_, base_tick, base) = self._table, self._arrears[slot]
        if slot in self._withheld:
            return table.withheld_record(slot)
        return table.record(slot, base, table.tick - base_tick)


class DeltaReceiver:
    """Give it snapshots in the order of their ticks. Any may be left out."""

    def __init__(self) -> None:
        self._versions: dict[int, deque[tuple[int, News]]] = {}
        self.latest: dict[int, tuple[int, News]] = {}
        """By key: the tick in which each thing was last mentioned, and what was said."""

    def read(self, data: bytes, at: int, tick: int, usual_tick: int) -> list[News]:
        """Raises `LookupError` if the records are cut short, or their bases are missing."""
        found = []
        while at < len(data):
            head, at = _take(data, at)
            slot, form = divmod(head, 4)
            versions = self._versions.get(slot) or deque(maxlen=_VERSIONS_MAX)
            if form < _WHOLE:
                age, at = _take(data, at) if form == _FROM_OLDER else (tick - usual_tick, at)
                while len(versions) > 1 and versions[1][0] <= tick - age:
                    versions.popleft()
                base_tick, (key, layout, base) = versions[0]
                if base_tick > tick - age or not layout:
                    raise LookupError("the base is missing")
            else:
                key, at = _take(data, at)
                layout, at = _take_blob(data, at) if form == _WHOLE else (b"", at)
                base = _blank(layout)
                # A slot is used again once its thing has gone, which keeps `latest` from growing.
                if versions and self.latest.get(versions[-1][1].key) is versions[-1]:
                    del self.latest[versions[-1][1].key]
            columns, at = _take_changes(data, at, layout, base) if layout else (base, at)
            said = self.latest[key] = tick, News(key, layout, columns)
            versions.append(said)
            self._versions[slot] = versions
            found.append(said[1])
        return found


def _blank(layout: bytes) -> Columns:
    return [b"" if letter == BLOB else 0 for letter in layout]


@lru_cache(4096)
def _varint(number: int) -> bytes:
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes(out) + bytes([number])


@lru_cache(4096)
def _signed(number: int) -> bytes:
    """The sign goes in the lowest bit."""
    return _varint(2 * number if number >= 0 else -2 * number - 1)


def _blob(blob: bytes) -> bytes:
    return _varint(len(blob)) + blob


def _changes(columns: Columns, base: Columns) -> bytes:
    changes, mask, bit = b"", 0, 1
    for new, old in zip(columns, base):  # noqa: B905
        if new != old:
            mask += bit
            changes += _blob(new) if type(new) is bytes else _signed(new - old)
        bit += bit
    return _varint(mask) + changes


def _take(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while (byte := data[at]) > 127:
        number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
    return number | byte << shift, at + 1


def _take_blob(data: bytes, at: int) -> tuple[bytes, int]:
    length, at = _take(data, at)
    if at + length > len(data):
        raise IndexError("a blob is cut short")
    return data[at : at + length], at + length


def _take_changes(data: bytes, at: int, layout: bytes, base: Columns) -> tuple[Columns, int]:
    (mask, at), columns = _take(data, at), list(base)
    for index in range(mask.bit_length()):
        if mask >> index & 1:
            if layout[index] == BLOB:
                columns[index], at = _take_blob(data, at)
            else:
                change, at = _take(data, at)
                columns[index] += -(change + 1) // 2 if change & 1 else change // 2
    return columns, at
