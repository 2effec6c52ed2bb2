"""Bans and mutes, by address, and the file that keeps them. Times are Unix seconds."""

import ipaddress
import tomllib
from collections import deque
from collections.abc import Iterator, Mapping, MutableSet
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import tomli_w

from constrictor import schema
from constrictor.schema import ValidationError, Within
from constrictor.text import NAME_CHARS_MAX

BANS_MAX = 10_000
"""And as many mutes."""
LEAVERS_MAX = 100
FILE_BYTES_MAX = 4 * 1024**2

Kind = Literal["bans", "mutes"]


@dataclass(frozen=True)
class Sanction:
    name: Annotated[str, Within(0, NAME_CHARS_MAX)] = ""
    """Whose address it was, as a reminder."""
    until: Annotated[int, Within(0, 2**40)] = 0
    """0 is for good."""


Changes = dict[tuple[Kind, str], Sanction | None]
"""By kind and address. None lifts one."""


class Leaver(NamedTuple):
    name: str
    address: str
    left_s: int


class AddressList(MutableSet[str]):
    """The addresses under one kind of sanction. One that has expired is not among them."""

    def __init__(self) -> None:
        self.now_s = 0
        self.entries: dict[str, Sanction] = {}
        self.changes: dict[str, Sanction | None] = {}
        """Not yet saved."""

    def __contains__(self, address: object) -> bool:
        entry = self.entries.get(address) if isinstance(address, str) else None
        return entry is not None and not 0 < entry.until <= self.now_s

    def __iter__(self) -> Iterator[str]:
        return iter([a for a, entry in self.entries.items() if not 0 < entry.until <= self.now_s])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def add(self, value: str) -> None:
        self.impose(value, Sanction())

    def impose(self, address: str, sanction: Sanction) -> bool:
        """Return whether there was room."""
        if len(self.entries) >= BANS_MAX and address not in self.entries:
            self.entries = {kept: self.entries[kept] for kept in self}
            if len(self.entries) >= BANS_MAX:
                return False
        self.entries.pop(address, None)  # So that the newest is last.
        self.entries[address] = self.changes[address] = sanction
        return True

    def discard(self, value: str) -> None:
        if self.entries.pop(value, None):
            self.changes[value] = None


class Moderation:
    def __init__(self, bans: AddressList) -> None:
        self.lists: dict[Kind, AddressList] = {"bans": bans, "mutes": AddressList()}
        self.leavers: deque[Leaver] = deque(maxlen=LEAVERS_MAX)
        self.now_s = 0

    def set_time(self, now_s: int) -> None:
        self.now_s = self.lists["bans"].now_s = self.lists["mutes"].now_s = now_s

    def is_muted(self, address: str) -> bool:
        return address in self.lists["mutes"]

    def restore(self, saved: "Saved") -> None:
        self.lists["bans"].entries = dict(saved.bans)
        self.lists["mutes"].entries = dict(saved.mutes)

    def take_changes(self) -> Changes:
        changes: Changes = {}
        for kind, listed in self.lists.items():
            while listed.changes:
                address, sanction = listed.changes.popitem()
                changes[kind, address] = sanction
        return changes


_Table = Annotated[dict[str, Sanction], Within(0, BANS_MAX)]


@dataclass(frozen=True)
class Saved:
    version: Annotated[int, Within(1, 1)] = 1
    bans: _Table = field(default_factory=dict)
    mutes: _Table = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind, table in (("bans", self.bans), ("mutes", self.mutes)):
            for address in table:
                if not is_address(address):
                    raise ValidationError(kind, f"{address[:40]!r} is not an IPv4 address")


def is_address(text: str) -> bool:
    try:
        return str(ipaddress.IPv4Address(text)) == text
    except ValueError:
        return False


def read_saved(data: bytes) -> Saved:
    """Raises ValueError, with the cause."""
    if len(data) > FILE_BYTES_MAX:
        raise ValueError(f"it is over {FILE_BYTES_MAX // 1024**2} MiB")
    try:
        return schema.build(Saved, tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def write_saved(
    saved: Saved, changes: Mapping[tuple[Kind, str], Sanction | None], now_s: int
) -> bytes:
    """Lay changes over what the file holds, which another server may have added to."""
    tables = {"bans": dict(saved.bans), "mutes": dict(saved.mutes)}
    for (kind, address), sanction in changes.items():
        tables[kind].pop(address, None)
        if sanction:
            tables[kind][address] = sanction
    kept = {
        kind: dict([row for row in table.items() if not 0 < row[1].until <= now_s][-BANS_MAX:])
        for kind, table in tables.items()
    }
    return tomli_w.dumps(schema.flatten({"version": 1, **kept}, named=True)).encode()
