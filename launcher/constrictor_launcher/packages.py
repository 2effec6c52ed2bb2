"""`constrictor add`, `remove` and `lock`: change a project's packages, wholly or not at all."""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import environments, host, lock_file, project
from .lock_file import name_of
from .steps import SetupError, say

COMMANDS = {
    "add": "add packages from PyPI: declare, resolve, lock and install them",
    "remove": "remove packages, and whatever only they needed",
    "lock": f"resolve {lock_file.DECLARATIONS} into {lock_file.FILE_NAME}",
}
_WITHOUT_VERSION = re.compile(r"[\w.-]+(\[[\w,. -]*\])?")


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    for name, summary in COMMANDS.items():
        parser = commands.add_parser(name, help=summary, description=summary)
        if name == "lock":
            parser.add_argument("--upgrade", action="store_true", help="take the newest that fit")
        else:
            parser.add_argument("packages", nargs="+", metavar="PACKAGE")
            parser.add_argument(
                "--group",
                default=lock_file.SHIPPED,
                help="`editor`, `test` or `checks`, for what an export does not ship",
            )
        parser.add_argument("--project", type=host.user_path, metavar="DIR", help="another project")


def run_command(root: Path, options: argparse.Namespace) -> int:
    if not (root / lock_file.DECLARATIONS).is_file():
        raise SetupError(f"{root} has no {lock_file.DECLARATIONS} to declare packages in.")
    earlier = _locked(root, is_wanted=not getattr(options, "upgrade", False))
    with _undone_on_failure(root):
        if options.command == "add":
            _add(root, options.group, options.packages)
        elif options.command == "remove":
            _remove(root, options.group, options.packages)
        environments.ensure_lock(root, upgrade=getattr(options, "upgrade", False))
        if (root / "project.godot").exists():
            project.use_packages(root)
    now = _locked(root, is_wanted=True)
    changes = [f"- {pin}" for pin in earlier - now] + [f"+ {pin}" for pin in now - earlier]
    say("\n".join(sorted(changes, key=lambda line: line[2:])) or "No package changed.")
    return 0


def _locked(root: Path, *, is_wanted: bool) -> set[str]:
    """An upgrade starts afresh, so it may replace a lock that cannot be read."""
    try:
        return set(lock_file.read(root).hashes)
    except SetupError:
        if is_wanted:
            raise
        return set()


def _add(root: Path, group: str, requests: Sequence[str]) -> None:
    """A name with no version is pinned, since `pip install` of the project reads no lock."""
    declared, lock = lock_file.declared(root), lock_file.read(root)
    present = {name_of(requirement) for requirement in declared.get(group, ())}
    requests = [request for request in requests if request.lower() not in present]
    names = set(map(name_of, requests))
    if not requests:
        return
    kept = [
        requirement
        for name, requirements in declared.items()
        for requirement in requirements
        if name != group or name_of(requirement) not in names
    ]
    resolver = environments.resolver()
    pins = resolver.resolve([*kept, *requests], lock.pins(lock.resolved))
    lines = []
    for request in requests:
        # More than one where an older Python needs an older version.
        versions = [pin.partition("==")[2] for pin in pins if name_of(pin) == name_of(request)]
        is_bare = _WITHOUT_VERSION.fullmatch(request)
        lines += [f"{request}=={version}" for version in versions] if is_bare else [request]
    if replaced := sorted(names & present):
        resolver.edit(root, "remove", group, replaced)
    resolver.edit(root, "add", group, lines)


def _remove(root: Path, group: str, names: Sequence[str]) -> None:
    groups = {name: set(map(name_of, each)) for name, each in lock_file.declared(root).items()}
    for name in map(name_of, names):
        if name not in groups.get(group, ()):
            holder = next((other for other, members in groups.items() if name in members), None)
            cure = f" Add --group {holder}." if holder else ""
            raise SetupError(f"{name} is not declared in `{group}`.{cure}")
    environments.resolver().edit(root, "remove", group, [name_of(name) for name in names])


@contextmanager
def _undone_on_failure(root: Path) -> Iterator[None]:
    paths = [root / lock_file.DECLARATIONS, root / lock_file.FILE_NAME]
    earlier = {path: path.read_bytes() if path.exists() else None for path in paths}
    try:
        yield
    except BaseException:
        for path, content in earlier.items():
            if content is None:
                path.unlink(missing_ok=True)
            elif path.read_bytes() != content:
                path.write_bytes(content)
        raise
