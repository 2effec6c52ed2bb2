"""Starts a `PresentationSet` script in the engine, on simulated time, and returns what it found."""

import json
from pathlib import Path

from support.processes import run_game

SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="{script}" id="1"]
[node name="PresentationSet" type="Node3D"]
script = ExtResource("1")
"""


def run_presentation(script: Path, folder: Path, *engine_args, **options):
    scene = folder / "set.tscn"
    scene.write_text(SCENE.format(script=script.as_posix()))
    arguments = (*engine_args, "--fixed-fps", 60, scene, "--", folder)
    game = run_game("godot", "--", *arguments, **options)
    assert game.wait() == 0, game.output
    return json.loads((folder / "findings.json").read_text())
