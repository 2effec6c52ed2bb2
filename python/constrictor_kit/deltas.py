"""Delta compression: each client is sent how a thing differs from what it has acknowledged.

A thing has a `key` that every computer can work out, a small `slot` that stands for it on the
wire, and a row of columns. Its `layout` has a letter for each: `BLOB` for bytes, and any other for
a whole number. A change is sent in every snapshot until one of them is acknowledged, so nothing
needs to be reliable, and a thing at rest costs nothing.

A record is `slot * 4 + form`, then what its form adds, then a mask of the changed columns and the
change in each. Numbers are varints: seven bits a byte, lowest first.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeAlias

from constrictor_kit.token_bucket import TokenBucket

Columns: TypeAlias = Sequence[Any]
BLOB = ord("b")
UNACKNOWLEDGED_MAX = 200
"""Of snapshots. After that many, a client is sent everything afresh."""
_VERSIONS_MAX = 256
_BURIED_SNAPSHOTS = 60
_FROM_USUAL, _FROM_OLDER, _WHOLE, _WITHHELD = range(4)
"""The forms: a change since the packet's base, or since a given age; and two that carry the key."""


class News(NamedTuple):
    """With no layout, the thing is withheld, or gone."""

    key: int
    layout: bytes
    columns: Columns


class Version:
    """One thing in one snapshot. Clients that have the same base share its record."""

    __slots__ = ("_records", "news", "slot", "tick")

    def __init__(self, slot: int, tick: int, news: News) -> None:
        self.slot, self.tick, self.news = slot, tick, news
        self._records: dict[tuple[Version | None, bool], bytes] = {}

    def record(self, base: "Version | None", usual_tick: int) -> bytes:
        memo = base, base is not None and base.tick == usual_tick
        if (record := self._records.get(memo)) is None:
            record = self._records[memo] = self._encode(*memo)
        return record

    def retire(self) -> None:
        """Let go of the bases, or each version would keep all earlier ones alive."""
        self._records.clear()

    def _encode(self, base: "Version | None", is_usual: bool) -> bytes:
        (key, layout, columns), out = self.news, bytearray()
        if base is not None and layout and base.news.key == key and base.news.layout == layout:
            _put(out, self.slot * 4 + (_FROM_USUAL if is_usual else _FROM_OLDER))
            if not is_usual:
                _put(out, self.tick - base.tick)
            _put_changes(out, columns, base.news.columns)
        else:
            _put(out, self.slot * 4 + (_WHOLE if layout else _WITHHELD))
            _put(out, key)
            if layout:
                _put_blob(out, layout)
                _put_changes(out, columns, _blank(layout))
        return bytes(out)


class DeltaTable(dict[int, Version]):
    """The authority's things. Indexed by slot, it gives their versions in the current snapshot."""

    def __init__(self) -> None:
        self.tick = 0
        self.news: dict[int, News] = {}
        self.weights: dict[int, int] = {}
        """When not everything fits, a thing gains this much priority for each snapshot missed."""
        self.changed: set[int] = set()
        self._free: list[int] = []
        self._buried: dict[int, tuple[int, int]] = {}
        """By key: the slot of each thing lately removed, and the snapshots made by then."""
        self._snapshots = 0

    def __missing__(self, slot: int) -> Version:
        version = self[slot] = Version(slot, self.tick, self.news[slot])
        return version

    def add(self, key: int, weight: int) -> int:
        if key in self._buried:
            slot, _ = self._buried.pop(key)
        else:
            slot = heappop(self._free) if self._free else len(self.news)
        self.news[slot], self.weights[slot] = News(key, b"", ()), weight
        return slot

    def remove(self, slot: int) -> None:
        """Clients are told, or they would show its last state for the next thing with its key."""
        key = self.news[slot].key
        self.news[slot], self._buried[key] = News(key, b"", ()), (slot, self._snapshots)

    def begin(self, tick: int) -> None:
        """Start a snapshot. Then `write` whatever may have changed."""
        for version in self.values():
            version.retire()
        self.clear()
        self.tick, self.changed = tick, set()
        for key, (slot, since) in list(self._buried.items()):
            if since == self._snapshots:
                self.changed.add(slot)
            elif since < self._snapshots - _BURIED_SNAPSHOTS:
                del self._buried[key]
                self.news[slot] = News(0, b"", ())
                heappush(self._free, slot)
        self._snapshots += 1

    def write(self, slot: int, layout: bytes, columns: Columns) -> None:
        old = self.news[slot]
        if old.columns != columns or old.layout != layout:
            self.news[slot] = News(old.key, layout, columns)
            self.changed.add(slot)


class DeltaSender:
    """What one client has, and is owed."""

    def __init__(self, table: DeltaTable, budget: TokenBucket) -> None:
        """The budget's tokens are bytes. A snapshot may overdraw it by its last record."""
        self._table, self._budget = table, budget
        self._withheld: set[int] = set()
        self._unsent: set[int] = set()
        self.restart()

    def restart(self) -> None:
        """Take it that the client has nothing."""
        self.acknowledged = 0
        self._owed = dict.fromkeys(self._table.news.keys() - (self._unsent - self._withheld), 0)
        """The tick of each thing's last change."""
        self._bases: dict[int, Version] = {}
        self._in_flight: dict[int, dict[int, Version]] = {}
        self._missed: dict[int, int] = {}

    def show(self, slot: int) -> None:
        if slot in self._unsent:
            self.drop(slot)
            self._owed[slot] = self._table.tick

    def withhold(self, slot: int) -> None:
        """The client is told so once, and then nothing: not even that the thing has changed."""
        if slot not in self._withheld:
            self._withheld.add(slot)
            self._unsent.add(slot)
            self._owed[slot] = self._table.tick

    def omit(self, slot: int) -> None:
        """Send nothing about it, as for the client's own body."""
        self.drop(slot)
        self._unsent.add(slot)

    def drop(self, slot: int) -> None:
        """Call it as a thing leaves the table."""
        self._withheld.discard(slot)
        self._unsent.discard(slot)
        self._owed.pop(slot, None)
        self._missed.pop(slot, None)

    def acknowledge(self, tick: int) -> None:
        if (sent := self._in_flight.get(tick)) is not None:
            self.acknowledged = tick
            self._in_flight = {at: each for at, each in self._in_flight.items() if at > tick}
            self._bases.update(sent)
            self._owed = {
                slot: since
                for slot, since in self._owed.items()
                if since > tick or slot not in sent
            }

    def note_changes(self) -> None:
        """Call it for every snapshot, whether or not this client is sent one."""
        self._owed.update(dict.fromkeys(self._table.changed - self._unsent, self._table.tick))

    def write(self, usual_tick: int, now_us: int) -> tuple[bytes, bool]:
        """Return the snapshot's records, and whether any were left out for lack of room."""
        if len(self._in_flight) >= UNACKNOWLEDGED_MAX:
            self.restart()
        table, base_of = self._table, self._bases.get
        sent = {slot: table[slot] for slot in self._owed}
        for slot in self._withheld.intersection(sent):
            sent[slot] = Version(slot, table.tick, News(table.news[slot].key, b"", ()))
        records = [version.record(base_of(slot), usual_tick) for slot, version in sent.items()]
        data = b"".join(records)
        if self._budget.spend(now_us, len(data)):
            self._missed.clear()
        else:
            chosen = self._choose(dict(zip(sent, records, strict=True)), now_us)
            sent, data = {slot: sent[slot] for slot in chosen}, b"".join(chosen.values())
        self._in_flight[table.tick] = sent
        return data, len(sent) < len(records)

    def _choose(self, records: dict[int, bytes], now_us: int) -> dict[int, bytes]:
        missed, weights, chosen = self._missed, self._table.weights, {}
        for slot in records:
            missed[slot] = missed.get(slot, 0) + weights[slot]
        for slot in sorted(records, key=missed.__getitem__, reverse=True):
            if not self._budget.has_any(now_us):
                break
            self._budget.charge(len(records[slot]))
            chosen[slot], missed[slot] = records[slot], 0
        return chosen


class DeltaReceiver:
    """Give it snapshots in the order of their ticks. Any may be left out."""

    def __init__(self) -> None:
        self._versions: dict[int, dict[int, News]] = {}
        self.latest: dict[int, tuple[int, News]] = {}
        """By key: the tick in which each thing was last mentioned, and what was said."""

    def read(self, data: bytes, at: int, tick: int, usual_tick: int) -> list[News]:
        """Raises `LookupError` if the records are cut short, or their bases are missing."""
        found = []
        while at < len(data):
            head, at = _take(data, at)
            slot, form = divmod(head, 4)
            versions = self._versions.get(slot, {})
            if form < _WHOLE:
                age, at = _take(data, at) if form == _FROM_OLDER else (tick - usual_tick, at)
                key, layout, base = versions[tick - age]
                while (oldest := next(iter(versions))) < tick - age:
                    del versions[oldest]
            else:
                key, at = _take(data, at)
                layout, at = _take_blob(data, at) if form == _WHOLE else (b"", at)
                base = _blank(layout)
                self._forget_last_tenant(versions)
            columns, at = _take_changes(data, at, layout, base) if layout else (base, at)
            versions[tick], self._versions[slot] = News(key, layout, columns), versions
            if len(versions) > _VERSIONS_MAX:
                del versions[next(iter(versions))]
            self.latest[key] = tick, versions[tick]
            found.append(versions[tick])
        return found

    def _forget_last_tenant(self, versions: dict[int, News]) -> None:
        """A slot is used again once its thing has gone, which keeps `latest` from growing."""
        if versions:
            said = next(reversed(versions.items()))
            if self.latest.get(said[1].key) == said:
                del self.latest[said[1].key]


def _blank(layout: bytes) -> Columns:
    return [b"" if letter == BLOB else 0 for letter in layout]


def _put(out: bytearray, number: int) -> None:
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)


def _put_blob(out: bytearray, blob: bytes) -> None:
    _put(out, len(blob))
    out += blob


def _put_changes(out: bytearray, columns: Columns, base: Columns) -> None:
    changes, mask = bytearray(), 0
    for index, (new, old) in enumerate(zip(columns, base, strict=True)):
        if new != old:
            mask |= 1 << index
            if type(new) is bytes:
                _put_blob(changes, new)
            else:  # The sign goes in the lowest bit.
                _put(changes, 2 * (new - old) if new > old else 2 * (old - new) - 1)
    _put(out, mask)
    out += changes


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
