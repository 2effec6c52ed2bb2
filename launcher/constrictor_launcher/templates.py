"""Finds the engine's export template for a system, or installs the official ones."""

import re
import shutil
from pathlib import Path

from . import cache, engine, host, targets
from .engine import Engine
from .steps import SetupError, step
from .targets import Target

ARCHIVE_BYTES_MAX = 2500 * 10**6
PEAK_MEGABYTES = 3500
_CURE = (
    "You can also install templates in the editor, with Editor > Manage Export Templates, "
    "or name one with --template."
)


def ensure(godot: Engine, target: Target) -> Path | None:
    """Return None where the engine came with its own, which addons/python/godot_export finds.

    Linux gets the debug one, as it does there, which says why.
    """
    if target == targets.own() and godot.executable.with_name("godot-template-release").is_file():
        return None
    version = re.match(r"([\d.]+)\.(\w+)", godot.version)
    assert version, "engine.examine lets no other through"
    folder = host.godot_data_folder() / "export_templates" / version[0]
    is_debug = target.system == "linux"
    template = folder / (
        target.template.replace("release", "debug") if is_debug else target.template
    )
    if not template.is_file():
        cache.require_room(0, "an export")
        with cache.locked(cache.folder() / "templates.lock"):
            try:
                if not template.is_file():
                    _install(f"{version[1]}-{version[2]}", folder)
            except SetupError as error:
                raise SetupError(f"{template} is missing.\n{error}\n{_CURE}") from error
    if not template.is_file():
        raise SetupError(f"Godot's templates have no {template.name}.\n{_CURE}")
    return template


def _install(tag: str, folder: Path) -> None:
    """Into the editor's own folder, so that its Export dialog has them too."""
    from . import official  # Its HTTP and TLS imports would slow every warm start.

    cache.require_room(PEAK_MEGABYTES, "fetching the export templates")
    scratch = cache.folder() / "templates-unpacking"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        with step(f"downloading the export templates of Godot {tag}"):
            archive = f"Godot_v{tag}_export_templates.tpz"
            official.unpack(engine.release_url(tag), archive, scratch, ARCHIVE_BYTES_MAX)
            folder.mkdir(parents=True, exist_ok=True)
            for file in scratch.glob("templates/*"):
                if not (folder / file.name).exists():
                    # In two steps, since a move to another disk is a copy, and can be cut short.
                    Path(shutil.move(file, folder / ".arriving")).replace(folder / file.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
