"""All that a match's outcome depends on, besides its map and rules."""

import platform

from constrictor.replay.build import describe_build, hash_sources
from godot import Engine, FileAccess, ProjectSettings

SIMULATION_SCRIPTS = (
    "res://addons/constrictor_kit/announcer.py",
    "res://addons/constrictor_kit/rays.py",
    "res://addons/constrictor_kit/shrinking_zone.py",
    "res://addons/constrictor_kit/spawn_picker.py",
    "res://scripts/maps/physics_queries.py",
    "res://scripts/mechanics/respawner.py",
    "res://scripts/mechanics/safe_zone.py",
    "res://scripts/mechanics/settings.py",
    "res://scripts/mechanics/shooting.py",
)


def this_build() -> dict[str, str]:
    return describe_build() | {
        "simulation scripts": hash_sources(map(FileAccess.get_file_as_string, SIMULATION_SCRIPTS)),
        "engine": str(Engine.get_version_info()["string"]),
        "physics": str(ProjectSettings.get_setting("physics/3d/physics_engine")),
        "system": f"{platform.system()} {platform.machine()}",
    }
