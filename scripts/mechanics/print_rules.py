"""The `rules` command, with the inspector's changes."""

import sys
from argparse import Namespace

from constrictor.config.print_rules import print_rules
from constrictor.config.rules_file import Layer
from godot import PackedScene, ResourceLoader
from scripts.maps import catalogue, map_files
from scripts.mechanics.settings import SERVER_SCENE, layers_in


def run_command(options: Namespace) -> int:
    scenes = [SERVER_SCENE]
    if options.map in catalogue.map_names():
        scenes.append(f"{catalogue.FOLDER}{options.map}.tscn")
    elif options.map and not map_files.is_file_name(options.map):  # A file holds no settings.
        failure = catalogue.explain_failure(options.map, "there is no such map")
        print(f"constrictor: {failure}", file=sys.stderr)
        return 2
    layers: list[Layer] = []
    for path in scenes:
        packed = ResourceLoader.load(path)
        if not isinstance(packed, PackedScene) or (scene := packed.instantiate()) is None:
            print(f"constrictor: {path} is damaged", file=sys.stderr)
            return 2
        layers += layers_in(scene)
        scene.free()
    return print_rules(options.config, options.mod, layers)
