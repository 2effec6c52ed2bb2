"""Runs in the engine, on the map that the listener's matches were played on."""

from dataclasses import replace

import numpy as np

from addons.constrictor_kit.rays import Rays
from constrictor.config.rules_file import make_rules
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.state import State
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import verify
from constrictor_kit.spawns import SpawnChoice
from godot import PROPERTY_USAGE_EDITOR, PROPERTY_USAGE_SCRIPT_VARIABLE, load
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting
from scripts.replay.this_build import SIMULATION_SCRIPTS, this_build

SCENES = ("server", "client", "presentation/presentation", "interface/hud/hud")


def look_back(world, layout, first, second):
    with open(first, "rb") as file, open(second, "rb") as other:
        recording = Recording(file)
        blocks = list(verify(recording, layout, world, pure_mechanics(), this_build()))
        return {
            "verified": len(blocks) == recording.blocks,
            "sought": watch(world, ReplayPlayer(recording, layout), (4.2, 4.3, 2, 5.5)),
            "stopped": watch(world, ReplayPlayer(Recording(other), layout), (1, 2, 3.5)),
            "markers": spawn_off_the_markers(world, layout),
            "hidden": hidden_exports(),
            "unhashed": unhashed_scripts(),
        }


def watch(world, player, times_s):
    """Return the signals, and then the phase and the radius, at each seek."""
    zone, seen = SafeZone(), []
    world.add_child(zone)
    zone.phase_announced.connect(lambda phase: seen[-1].append(phase))
    zone.stopped.connect(lambda: seen[-1].append("stopped"))
    for time_s in times_s:
        seen.append([])
        player.seek(player.start_us + round(time_s * 1e6))
        zone.follow(player.view)
        zone.start()  # Like a client, a replay decides nothing.
        seen[-1] += [zone.get_phase(), round(zone.get_circle().z)]
    return seen


def spawn_off_the_markers(world, layout):
    """The second point is as one that the bake has placed on a glTF map."""
    spawns = np.array([layout.spawns[0], layout.spawns[0] + (2, 0, 0)])
    world.add_child(respawner := Respawner())
    respawner.prepare(State(make_rules(), replace(layout, spawns=spawns), world, b"", 0))
    points, picked = respawner.get_points(), []
    respawner.picked.connect(lambda marker, _: picked.append(points.index(marker)))
    respawner.note_spawn(SpawnChoice(1, spawns[1], seen=False))
    respawner.pick([], friends=points[:1])
    assert np.allclose([tuple(point.global_position) for point in points], spawns, atol=1e-4)
    return {"kinds": [type(point).__name__ for point in points], "picked": picked}


def shown(node):
    wanted = PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_SCRIPT_VARIABLE
    return {info["name"] for info in node.get_property_list() if info["usage"] & wanted == wanted}


def hidden_exports():
    """Return, for each node of the game that extends the kit, what its inspector lacks."""
    found = {}
    for name in SCENES:
        scene = load(f"res://scenes/{name}.tscn").instantiate()
        for node in scene.find_children("*", "", True, False):
            kit = [kind for kind in type(node).__mro__ if kind.__module__.startswith("addons.")]
            if kit and kit[0] is not type(node):
                parent = kit[0]()
                assert shown(parent)
                found[type(node).__name__] = sorted(shown(parent) - shown(node))
                parent.free()
        scene.free()
    return found


def unhashed_scripts():
    """Return the scripts that the mechanics are made of, but that a recording's build omits."""
    modules = {
        kind.__module__ for node in (SafeZone, Respawner, Shooting, Rays) for kind in node.__mro__
    }
    scripts = [name.replace(".", "/") for name in modules if name.startswith(("addons", "scripts"))]
    return sorted({f"res://{script}.py" for script in scripts} - set(SIMULATION_SCRIPTS))
