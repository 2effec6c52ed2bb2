"""Which of a project's files could belong in a build at all. Places are relative, with slashes."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

_LITTER = (
    *("__pycache__", "node_modules", "*.egg-info", "*.app", "Thumbs.db", "desktop.ini"),
    *("*~", "*.orig", "*.bak", "*.tmp", "*.swp", "*.log", "*.pyi", "*.a", "*.pdb"),
    *("*.import", "*.uid", "*.pck", "project.godot", "export_presets.cfg", "packages.lock"),
)
_SIGNS_OF_A_FOREIGN_FOLDER = (
    *("pyvenv.cfg", "conda-meta", "project.godot"),
    *("runtime/.python-export", ".python-export"),
)
"""An environment, another project, and an earlier build."""
_SECRETS = (
    *(".*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx"),
    *("id_rsa*", "id_ecdsa*", "id_ed25519*", "secrets", "secret.*", "secrets.*", "*_secret.*"),
    *("*credentials*", "password.*", "passwords.*", "token.*", "*_token.*", "*api_key*"),
)
_TEST_FOLDERS = ("tests", "test")
_TEST_SCRIPTS = ("test_*.py", "*_test.py", "conftest.py")


@dataclass(frozen=True)
class Filters:
    """What a preset says of files. As in the editor, excluding wins over including."""

    included: str = ""
    excluded: str = ""
    encrypted: str = ""
    unencrypted: str = ""
    """These four are patterns, with commas between."""
    removed: dict[str, bool] = field(default_factory=dict)
    """The files and folders that it has a choice for. The nearest counts."""

    def includes(self, place: str) -> bool:
        return _is_in_filter(place, self.included) and not _is_in_filter(place, self.excluded)

    def excludes(self, place: str) -> bool:
        choices = (self.removed[at] for at in (place, *folders_of(place)) if at in self.removed)
        return _is_in_filter(place, self.excluded) or next(choices, False)

    def encrypts(self, place: str) -> bool:
        return _is_in_filter(place, self.encrypted) and not _is_in_filter(place, self.unencrypted)


def _is_in_filter(place: str, patterns: str) -> bool:
    return any(_matches(name, patterns.split(",")) for name in (place, f"res://{place}"))


def walk(project: Path, filters: Filters) -> Iterator[str]:
    """Yield the place of every file that is neither litter nor excluded."""
    for folder, folders, names in os.walk(project, followlinks=True):
        here = Path(folder)
        above = {path.resolve() for path in (here, *here.parents)}  # A link may lead back up.
        folders[:] = [
            name
            for name in sorted(folders)
            if not (_matches(name, (".*", *_LITTER)) or is_foreign(here / name))
            and (here / name).resolve() not in above
        ]
        for name in sorted(names):
            place = (here / name).relative_to(project).as_posix()
            is_wanted = not (_matches(name, _LITTER) or filters.excludes(place))
            if (is_wanted or filters.includes(place)) and (here / name).is_file():
                yield place


def is_foreign(folder: Path) -> bool:
    return any(os.path.exists(folder / sign) for sign in _SIGNS_OF_A_FOREIGN_FOLDER)


def is_test(place: str) -> bool:
    *folders, name = place.split("/")
    return _matches(name, _TEST_SCRIPTS) or any(_matches(part, _TEST_FOLDERS) for part in folders)


def looks_secret(place: str) -> bool:
    return any(_matches(part, _SECRETS) for part in place.split("/"))


def folders_of(place: str) -> list[str]:
    """List those that hold it, innermost first, each with a slash. The project's own is empty."""
    return [f"{folder}/" if folder.name else "" for folder in PurePosixPath(place).parents]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.strip().lower()) for pattern in patterns)
