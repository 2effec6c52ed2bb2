"""Bans and mutes, by address, and the file that keeps them. Times are Unix seconds."""

import ipaddress
from collections import deque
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

    def has_expired(self, now_s: int) -> bool:
        return 0 < self.until <= now_s


Changes = dict[tuple[Kind, str], Sanction | None]
"""By kind and address. None lifts one."""


class Leaver(NamedTuple):
    name: str
    address: str
    left_s: int


class Moderation:
    def __init__(self) -> None:
        self.lists: dict[Kind, dict[str, Sanction]] = {"bans": {}, "mutes": {}}
        """By address, the newest last. Some may have expired."""
        self.leavers: deque[Leaver] = deque(maxlen=LEAVERS_MAX)
        self.now_s = 0
        self._unsaved: Changes = {}

    def holds(self, kind: Kind, address: str) -> bool:
        entry = self.lists[kind].get(address)
        return entry is not None and not entry.has_expired(self.now_s)

    def in_force(self, kind: Kind) -> dict[str, Sanction]:
        return {a: each for a, each in self.lists[kind].items() if not each.has_expired(self.now_s)}

    def impose(self, kind: Kind, address: str, sanction: Sanction) -> bool:
        """Return whether there was room."""
        if len(self.lists[kind]) >= BANS_MAX and address not in self.lists[kind]:
            self.lists[kind] = self.in_force(kind)
            if len(self.lists[kind]) >= BANS_MAX:
                return False
        self.lists[kind].pop(address, None)
        self.lists[kind][address] = self._unsaved[kind, address] = sanction
        return True

    def lift(self, kind: Kind, address: str) -> None:
        del self.lists[kind][address]
        self._unsaved[kind, address] = None

    def note_leaver(self, name: str, address: str) -> None:
        self.leavers.append(Leaver(name, address, self.now_s))

    def restore(self, saved: "Saved") -> None:
        self.lists = {"bans": dict(saved.bans), "mutes": dict(saved.mutes)}

    def take_changes(self) -> Changes:
        changes, self._unsaved = self._unsaved, {}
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
                if entry.has_expired(now_s) and (kind, address) not in changes:
                    edits[kind, address] = None
    for key, sanction in changes.items():
        if sanction is None:
            edits[key] = None
        else:
            edits |= {(*key, name): value for name, value in vars(sanction).items()}
    text = toml_text.decode(data) or "version = 1\n"
    return toml_text.encode(toml_text.edit(text, edits), like=data)
