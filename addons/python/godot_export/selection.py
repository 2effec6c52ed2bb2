"""Chooses the project's scripts and data files for a build: what the game uses, and no more."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from godot_export import project_files
from godot_export.declared import ADDON_PACKAGES
from godot_export.project_files import Filters, folders_of, is_test, looks_secret
from godot_export.script_source import Script

_ENGINE_FORMATS = (
    *("*.tscn", "*.scn", "*.tres", "*.res", "*.gd", "*.cs", "*.gdshader*", "*.gdextension"),
    *("*.translation", "*.remap"),
)
_SELDOM_DATA = (
    *("*.blend*", "*.psd", "*.xcf", "*.kra", "*.aseprite", "*.zip", "*.exe", "pyproject.toml"),
    *("README*", "CHANGELOG*", "LICEN[CS]E*", "COPYING*", "NOTICE*", "plugin.cfg", ADDON_PACKAGES),
)
"""Artists' originals and the like. They go along only if named in full."""
_IMPORTED_DATA = (".csv",)
"""The editor takes it for a translation, and packs no copy of it."""
_OURS = ("addons/python/", "addons/constrictor_launcher/")
_PATH_START = re.compile(r"(?:res://|\./)?([\w /-]{1,200})([%{*].*)?")
"""Text that is no file's whole path, such as "res://levels", "levels/" or "levels/%d.txt"."""
_GDSCRIPT_PATH = re.compile(r"""["'](res://[^"'\n]+)""")


class Selection:
    def __init__(self, project: Path, search_folders: list[str], filters: Filters) -> None:
        """`search_folders` are places that end in a slash."""
        self.project, self._filters = project, filters
        self._places = [
            place for place in project_files.walk(project, filters) if not place.startswith(_OURS)
        ]
        folders = {folder for place in self._places for folder in folders_of(place)}
        self._ignored = {folder for folder in folders if (project / folder / ".gdignore").exists()}
        # The editor packs nothing from a folder that it is told to ignore.
        self._unpacked = [root for root in search_folders if self._is_ignored(f"{root}any")]
        found = [
            Script(project, place, [*search_folders, ""])
            for place in self._places
            if place.endswith(".py") and (self._root_of(place) or not self._is_ignored(place))
        ]
        self.scripts = self._needed(found)
        self.unused_scripts = [one.place for one in found if one.place not in self.scripts]
        self.withheld: set[str] = set()
        """Data that a script may read, but that looks secret or is to be encrypted."""
        self.out_of_reach: set[str] = set()
        """Data that a script may look for by `__file__`, from a folder that a build moves."""
        self._others = {
            place for place in self._places if not (place.endswith(".py") or self._root_of(place))
        }
        self._by_name = defaultdict[str, list[str]](list)
        """What goes along if a script spells out this name, path or folder."""
        for place in filter(self._is_plain, self._others):
            names = [f"res://{place}"]
            if self._is_data(place):
                names += [posixpath.basename(place), *folders_of(place)[:-1]]
            for name in names:
                self._by_name[name].append(place)

    def is_left_out(self, place: str) -> bool:
        """Judge a file that the editor would pack."""
        if place.endswith(".py"):
            return place not in self.scripts
        return any(project_files.is_foreign(self.project / up) for up in folders_of(place)[:-1])

    def remaps(self) -> list[str]:
        """List the files that lead from a moved resource's old place to its new one."""
        return [place for place in self._places if place.endswith(".remap")]

    def unpacked_scripts(self) -> list[Script]:
        return [script for place, script in self.scripts.items() if self._root_of(place)]

    def ordinary_data(self) -> set[str]:
        """Return all that a script might read by a path that its text gives no sign of."""
        return {
            place
            for place in filter(self._is_data, self._others)
            if not (self._is_ignored(place) or is_test(place) or looks_secret(place))
        }

    def modules(self) -> dict[str, Path]:
        """Return the files of the search folders that the editor ignores, by place in those."""
        names = _file_names(text for script in self.scripts.values() for text in script.texts)
        return {
            place.removeprefix(root): self.project / place
            for place in self._places
            if (root := self._root_of(place))
            if (place in self.scripts if place.endswith(".py") else self._may_ship(place, names))
        }

    def unpacked_data(self) -> list[str]:
        """List what the preset asks for by name, and what the unpacked scripts open elsewhere."""
        data = self._cleared(filter(self._filters.includes, self._others), set())
        for script in self.unpacked_scripts():
            named = self._cleared(self._named_by(script), _file_names(script.texts))
            data += named
            if script.locates_files:
                self.out_of_reach.update(named)
        return data

    def files_for(self, place: str) -> list[str]:
        """List what a packed file needs as real files: for a script, itself and what it opens."""
        if place.endswith(".gd"):
            source = (self.project / place).read_text("utf-8", "replace")
            texts = set(_GDSCRIPT_PATH.findall(source))
            return self._cleared(self._spelled_in(texts), _file_names(texts))
        if not (script := self.scripts.get(place)):
            return []
        data = self._named_by(script)
        if script.locates_files:
            reader = _LocatingScript(script)
            data += [
                other
                for other in self._others
                if reader.names(other)
                or (reader.is_over(other) and self._is_data(other) and not self._is_ignored(other))
            ]
        itself = [] if self._filters.encrypts(place) else [place]
        return itself + self._cleared(data, _file_names(script.texts))

    def _named_by(self, script: Script) -> list[str]:
        """In a known path, a bare word may be a folder, and even a scene or an image is read."""
        folders = {f"{path}/" for path in script.paths}
        return [*self._spelled_in(script.texts | folders), *(script.paths & self._others)]

    def _spelled_in(self, texts: set[str]) -> list[str]:
        names = texts | _file_names(texts)
        for text in texts:
            if "/" in text and (start := _PATH_START.fullmatch(text)):
                is_whole = f"{start[1]}/" in self._by_name
                names.add(f"{start[1] if is_whole else posixpath.dirname(start[1])}/")
        return [place for name in names for place in self._by_name.get(name, ())]

    def _cleared(self, places: Iterable[str], names: set[str]) -> list[str]:
        wanted = [place for place in places if self._may_ship(place, names)]
        self.withheld.update(filter(self._filters.encrypts, wanted))
        return [place for place in wanted if not self._filters.encrypts(place)]

    def _may_ship(self, place: str, names: set[str]) -> bool:
        name = posixpath.basename(place)
        if self._filters.includes(place):
            return True
        if is_test(place) and name not in names:
            return False
        if (is_secret := looks_secret(place)) and (name in names or not name.startswith(".")):
            self.withheld.add(place)
        return not is_secret

    def _is_plain(self, place: str) -> bool:
        """Tell whether the engine has no way of its own to load it."""
        is_imported = (self.project / f"{place}.import").exists()
        return place.endswith(_IMPORTED_DATA) or not (is_imported or _fits(place, _ENGINE_FORMATS))

    def _is_data(self, place: str) -> bool:
        return not _fits(place, _SELDOM_DATA) and self._is_plain(place)

    def _is_ignored(self, place: str) -> bool:
        return not self._ignored.isdisjoint(folders_of(place))

    def _root_of(self, place: str) -> str:
        return next((root for root in self._unpacked if place.startswith(root)), "")

    def _needed(self, scripts: list[Script]) -> dict[str, Script]:
        """Tests and stand-alone programs stay behind, unless the game imports or names them."""
        known = defaultdict[str, list[Script]](list)
        for script in scripts:
            for name in (*script.names, f"res://{script.place}", posixpath.basename(script.place)):
                known[name].append(script)

        def with_all_they_use(first: Iterable[Script]) -> set[Script]:
            reached, pending = set[Script](), list(first)
            while pending:
                if (script := pending.pop()) not in reached:
                    reached.add(script)
                    names = {text for text in script.texts if "." in text}
                    names.update(*(with_packages(each.name) for each in script.imports))
                    pending += [used for name in names for used in known.get(name, ())]
            return reached

        def is_for_the_game(script: Script) -> bool:
            if self._filters.includes(script.place):
                return True
            if not is_test(script.place):
                return (
                    script.is_exposed or not script.is_program or bool(self._root_of(script.place))
                )
            uses = with_all_they_use([script] if script.is_exposed else [])  # As test_level.py is.
            return bool(uses) and all(each.name != "pytest" for one in uses for each in one.imports)

        needed = with_all_they_use(filter(is_for_the_game, scripts))
        return {script.place: script for script in scripts if script in needed}


class _LocatingScript:
    """A script that asks where it lies, and so may open files by paths that it works out."""

    def __init__(self, script: Script) -> None:
        self._folder = folders_of(script.place)[0]
        texts = {text for text in script.texts if "://" not in text and "\n" not in text}
        self._names = {part for text in texts for part in text.split("/")}
        endings = {f"*{name}" for name in self._names if re.fullmatch(r"\.\w+", name)}
        self._patterns = endings | {name for name in self._names if re.search(r"\*.*\.\w", name)}

    def is_over(self, place: str) -> bool:
        return place.startswith(self._folder) and (bool(self._folder) or "addons/" not in place)

    def names(self, place: str) -> bool:
        """Tell whether it spells out the file, a folder that holds it, or a pattern that fits."""
        fits = self.is_over(place) and _fits(place, self._patterns)
        return fits or not self._names.isdisjoint(place.removeprefix(self._folder).split("/"))


def _fits(place: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(posixpath.basename(place), pattern) for pattern in patterns)


def _file_names(texts: Iterable[str]) -> set[str]:
    return set(map(posixpath.basename, texts))


def with_packages(name: str) -> set[str]:
    """a.b.c is a, a.b and a.b.c."""
    return {name.rsplit(".", up)[0] for up in range(name.count(".") + 1)}
