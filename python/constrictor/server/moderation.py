"""Bans and mutes, by address, and the file that keeps them. Times are Unix seconds."""

import ipaddress
from collections import deque
from collections.abc import Iterator, MutableSet
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from constrictor.core import schema
from constrictor.core.schema import ValidationError, Within
from constrictor.core.text import NAME_CHARS_MAX
from constrictor.storage import toml_text

BANS_MAX = 10_000
"""And as many mutes. Servers that share a file may pass it together, and lose none by that."""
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
    def __init__(self) -> None:
        self.lists: dict[Kind, AddressList] = {"bans": AddressList(), "mutes": AddressList()}
        self.leavers: deque[Leaver] = deque(maxlen=LEAVERS_MAX)
        self.now_s = 0

    def set_time(self, now_s: int) -> None:
        self.now_s = self.lists["bans"].now_s = self.lists["mutes"].now_s = now_s

    def note_leaver(self, name: str, address: str) -> None:
        self.leavers.append(Leaver(name, address, self.now_s))

    def restore(self, saved: "Saved") -> None:
        self.lists["bans"].entries = dict(saved.bans)
        self.lists["mutes"].entries = dict(saved.mutes)

    def take_changes(self) -> Changes:
        changes: Changes = {}
        for kind, listed in self.lists.items():
            for address, sanction in listed.changes.items():
                changes[kind, address] = sanction
            listed.changes.clear()
        return changes


@dataclass(frozen=True)
class Saved:
    version: Annotated[int, Within(1, 1)] = 1
    bans: dict[str, Sanction] = field(default_factory=dict)
    mutes: dict[str, Sanction] = field(default_factory=dict)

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
    return schema.build(Saved, toml_text.parse(data))


def write_saved(data: bytes, changes: Changes, now_s: int) -> bytes:
    """Lay changes over a file, which a person or another server may have changed, or damaged."""
    edits: dict[toml_text.Key, object] = {}
    with suppress(ValueError):  # What has expired can wait until the file is mended.
        saved = read_saved(data)
        for kind, table in (("bans", saved.bans), ("mutes", saved.mutes)):
            for address, entry in table.items():
                if 0 < entry.until <= now_s and (kind, address) not in changes:
                    edits[kind, address] = None
    for key, sanction in changes.items():
        if sanction is None:
            edits[key] = None
        else:
            edits |= {(*key, name): value for name, value in vars(sanction).items()}
    text = toml_text.decode(data) or "version = 1\n"
    return toml_text.encode(toml_text.edit(text, edits), like=data)
