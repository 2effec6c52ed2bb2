"""Keeps the tokens that win a lost body back, so that they outlive a crash of the game."""

import hashlib
from contextlib import suppress
from pathlib import Path

from constrictor.command_line import Address
from constrictor.wire.messages import TOKEN_BYTES, TOKENS_MAX
from godot import OS

FILES_MAX = 64


def recall(address: Address, name: str) -> tuple[bytes, ...]:
    """Return the latest few: two games on one computer may share a server and a name."""
    try:
        with _path(address, name).open("rb") as file:
            data = file.read(TOKEN_BYTES * TOKENS_MAX)
    except OSError:
        return ()
    return tuple(data[at : at + TOKEN_BYTES] for at in range(0, len(data), TOKEN_BYTES))


def remember(address: Address, name: str, token: bytes) -> None:
    """If the folder cannot be written, the only loss is resuming after a restart."""
    tokens = [old for old in recall(address, name) if old != token] + [token]
    path = _path(address, name)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(b"".join(tokens[-TOKENS_MAX:]))
        for old in sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime)[
            :-FILES_MAX
        ]:
            old.unlink()


def _path(address: Address, name: str) -> Path:
    key = hashlib.sha256(f"{address} {name}".encode("utf-8", "replace")).hexdigest()[:32]
    return Path(OS.get_user_data_dir(), "tokens", key)
