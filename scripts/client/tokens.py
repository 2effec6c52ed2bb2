"""Keeps the tokens that win a lost body back, so that they outlive a crash of the game."""

import hashlib
from contextlib import suppress
from pathlib import Path

from constrictor.storage import files, pruning
from constrictor.wire.messages import TOKEN_BYTES, TOKENS_MAX
from constrictor_kit.address import Address
from godot import OS

FILES_MAX = 64
_FILE_BYTES_MAX = 4096


def recall(address: Address, name: str) -> tuple[bytes, ...]:
    """Return the latest few: two games on one computer may share a server and a name."""
    try:
        return _split(files.read(_path(address, name), _FILE_BYTES_MAX))
    except OSError:
        return ()


def remember(address: Address, name: str, token: bytes) -> None:
    """If the folder cannot be written, the only loss is resuming after a restart."""

    def add(data: bytes) -> bytes:
        return b"".join([*(old for old in _split(data) if old != token), token][-TOKENS_MAX:])

    path = _path(address, name)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.update(path, add, _FILE_BYTES_MAX)
        kept = list(path.parent.glob("[!.]*"))
        pruning.mark_newest(path, kept)
        pruning.prune(kept, count_max=FILES_MAX)


def _split(data: bytes) -> tuple[bytes, ...]:
    whole = range(0, len(data) - TOKEN_BYTES + 1, TOKEN_BYTES)
    return tuple(data[at : at + TOKEN_BYTES] for at in whole[-TOKENS_MAX:])


def _path(address: Address, name: str) -> Path:
    """The address has its fingerprint, so that an impostor there is given none."""
    key = hashlib.sha256(f"{address.text} {name}".encode("utf-8", "replace")).hexdigest()[:32]
    return Path(OS.get_user_data_dir(), "tokens", key)
