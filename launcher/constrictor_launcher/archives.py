"""Packs a build for players, with its programs executable whichever system packs it."""

import shutil
import stat
import zipfile
from pathlib import Path

_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_MADE_ON_UNIX = 3


def write_zip(build: Path, path: Path) -> None:
    """It unpacks to one folder, named as the archive is."""
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(filter(Path.is_file, build.rglob("*"))):
            name = Path(path.stem, file.relative_to(build))
            entry = zipfile.ZipInfo.from_file(file, name, strict_timestamps=False)
            entry.compress_type, entry.create_system = zipfile.ZIP_DEFLATED, _MADE_ON_UNIX
            with file.open("rb") as source:
                mode = 0o755 if source.read(4).startswith(_PROGRAM_STARTS) else 0o644
                entry.external_attr = (stat.S_IFREG | mode) << 16
                source.seek(0)
                with archive.open(entry, "w") as packed:
                    shutil.copyfileobj(source, packed)
