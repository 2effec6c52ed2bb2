"""The key that each address had when it was first joined: a file each, holding a fingerprint."""

import re
from contextlib import suppress
from pathlib import Path

from constrictor_kit.address import FINGERPRINT, Address

FILES_MAX = 1000
"""Beyond this, those that were joined longest ago are forgotten."""


def objection_to(fingerprint: str, address: Address, folder: Path) -> str:
    """Say why not to go on, or else remember the key. An invitation's replaces the old one."""
    path = folder / re.sub(r"[^a-z0-9.-]", "_", f"{address.port}_{address.host.lower()}"[:200])
    known = _read(path)
    if known and known != fingerprint and not address.fingerprint:
        return (
            f"The server at {address} has another key than last time, so it may be an impostor. "
            f"Ask its host for an invitation, and join with that. Or, if you know why the key "
            f"changed, delete {path}"
        )
    # A game's own server is on a new port each time, and those would crowd the others out.
    if known or not (address.fingerprint and address.host.startswith("127.")):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            path.touch()
            if known == fingerprint:
                return ""
            path.write_text(f"{fingerprint}\n", encoding="ascii")
            for old in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-FILES_MAX]:
                old.unlink()
    return ""


def _read(path: Path) -> str:
    with suppress(OSError), path.open(encoding="ascii", errors="ignore") as file:
        if found := FINGERPRINT.search(file.read(256).replace("\0", "").lower()):
            return found[0]
    return ""
