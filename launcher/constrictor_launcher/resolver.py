"""Resolve a project's packages with uv, once for every system and every supported Python."""

import ast
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from . import cache, interpreter, lock_file
from .lock_file import Groups, Lock
from .steps import SetupError, run

PYTHON_MIN = "3.11"
_CURE = "Check the names and versions. Only packages that publish wheels can be used."
_FROM_AN_INDEX = re.compile(r"[A-Za-z0-9][\w.-]*\s*(\[[\w\s,.-]*\])?[\s(<>=!~\w.*+,)-]*(;.*)?")


@dataclass(frozen=True)
class Resolver:
    python: Path
    """That of an environment with uv in it."""

    def lock(self, declared: Groups, earlier: Lock) -> Lock:
        """Resolve all groups together, keeping the `earlier` versions wherever they still fit."""
        everything = sorted({wanted for group in declared.values() for wanted in group})
        hashed = self.resolve(everything, earlier.pins(earlier.resolved))
        resolved = {
            name: list(self.resolve(group, [], list(hashed))) for name, group in declared.items()
        }
        hashes = {pin.partition(";")[0].strip(): files for pin, files in hashed.items()}
        return Lock(declared, resolved, hashes)

    def resolve(
        self, wanted: Sequence[str], preferred: Sequence[str], constraints: Sequence[str] = ()
    ) -> dict[str, list[str]]:
        """Return each pin, with the hashes of its files."""
        for requirement in wanted:
            if not _FROM_AN_INDEX.fullmatch(requirement):
                raise SetupError(
                    f"{requirement!r} is not a package of an index. "
                    "Give a name and perhaps a version, such as 'pillow>=12'."
                )
        with TemporaryDirectory() as folder:
            files = {"wanted.txt": wanted, "pins.txt": preferred, "constraints.txt": constraints}
            for name, lines in files.items():
                Path(folder, name).write_text("\n".join(lines), "utf-8")
            arguments = [
                *("pip", "compile", "wanted.txt", "--constraints=constraints.txt"),
                *("--output-file=pins.txt", "--universal", f"--python-version={PYTHON_MIN}"),
                *("--only-binary=:all:", "--generate-hashes", "--no-header", "--no-annotate"),
            ]
            self._uv(arguments, Path(folder), "could not resolve the packages", _CURE)
            text = Path(folder, "pins.txt").read_text("utf-8").replace("\\\n", "")
        entries = ([part.strip() for part in line.split("--hash=")] for line in text.splitlines())
        return {pin: hashes for pin, *hashes in entries if pin and not pin.startswith("#")}

    def install(self, requirements: Sequence[str], folder: Path, python: str, system: str) -> None:
        """Unpack hashed pins into `folder`/packages. pip would read markers for this computer."""
        (folder / "requirements.txt").write_text("\n".join(requirements), "utf-8")
        arguments = [
            *("pip", "install", "--requirements=requirements.txt", "--target=packages"),
            *(f"--python-version={python}", f"--python-platform={system}", "--link-mode=copy"),
            *("--only-binary=:all:", "--no-deps", "--require-hashes"),
        ]
        cure = "A package that has no wheel for that system needs a marker in pyproject.toml."
        self._uv(arguments, folder, f"could not fetch the packages for {system}", cure)

    def edit(self, root: Path, verb: str, group: str, requirements: Sequence[str]) -> None:
        """`add` to or `remove` from a group in pyproject.toml, keeping its layout and comments."""
        kind = "--optional" if group in lock_file.extras(root) else "--group"
        place = [] if group == lock_file.SHIPPED else [f"{kind}={group}"]
        failure = f"could not change {root / lock_file.DECLARATIONS}"
        self._uv([verb, "--frozen", *place, *requirements], root, failure, "")

    def _uv(self, arguments: list[str], folder: Path, failure: str, cure: str) -> None:
        variables = {
            "UV_CACHE_DIR": str(cache.folder() / "tools/uv"),
            "UV_PYTHON": str(self.python),
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_SYSTEM_CERTS": "true",
        }
        # Only to resolve: `uv add` would write the index's address into pyproject.toml.
        if arguments[0] == "pip" and (index := self._index_of_pip):
            variables["UV_DEFAULT_INDEX"] = os.environ.get("UV_DEFAULT_INDEX", index)
        command = [str(self.python), "-I", "-m", "uv", "--quiet", *arguments]
        run(command, failure, cure=cure, cwd=folder, variables=variables)

    @cached_property
    def _index_of_pip(self) -> str:
        """uv reads none of pip's settings, and the two must see the same packages."""
        pip = [str(self.python), "-I", f"{interpreter.ensure_parts().pip_wheel}/pip"]
        listing = run([*pip, "config", "list"], "could not read pip's settings")
        settings = dict(line.partition("=")[::2] for line in listing)
        keys = (f"{section}.index-url" for section in (":env:", "install", "global"))
        return next((ast.literal_eval(settings[key]) for key in keys if key in settings), "")
