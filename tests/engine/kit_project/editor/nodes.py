"""What a maker sees of the kit in the editor."""

import inspect
import re
import time
from pathlib import Path

import numpy as np

import godot
from addons.constrictor_kit.compass_strip import CompassStrip
from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.lag_compensator import LagCompensator
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.network_debugger import NetworkDebugger
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.network_smoother import NetworkSmoother
from addons.constrictor_kit.network_smoother_2d import NetworkSmoother2D
from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.sight_filter import SightFilter
from addons.constrictor_kit.spawn_picker import SpawnPicker
from addons.constrictor_kit.stand_in_enemy import StandInEnemy
from addons.constrictor_kit.zone_phase import ZonePhase
from godot import (
    PROPERTY_HINT_RANGE,
    PROPERTY_USAGE_SCRIPT_VARIABLE,
    TYPE_FLOAT,
    EditorInterface,
    Marker3D,
    ProjectSettings,
    ResourceLoader,
    Vector3,
)

NODES = CompassStrip, DropRoute, FireTimer, NetworkClock, ShrinkingZone, SpawnPicker
NETCODE = (
    *(PredictedBody, NetworkSmoother, NetworkSmoother2D, NetworkReplica),
    *(RewindHitbox, LagCompensator, SightFilter, NetworkDebugger),
)


def frames_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        yield


def open_yard():
    EditorInterface.open_scene_from_path("res://checks/yard.tscn")
    return EditorInterface.get_edited_scene_root()


def add(parent, node, **values):
    for name, value in values.items():
        setattr(node, name, value)
    parent.add_child(node, True)
    node.owner = EditorInterface.get_edited_scene_root()
    return node


def warnings(node):
    return " ".join(node._get_configuration_warnings())


def check_each_class_is_listed_with_an_icon_and_ranges():
    listed = {row["class"]: row for row in ProjectSettings.get_global_class_list()}
    for kind in (*NODES, *NETCODE, StandInEnemy, ZonePhase):
        row = listed[kind.__name__]
        assert ResourceLoader.load(row["icon"]).get_width() == 16
        for info in ResourceLoader.load(row["path"]).get_script_property_list():
            if info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE and info["type"] == TYPE_FLOAT:
                assert info["hint"] == PROPERTY_HINT_RANGE, info


def check_each_mistake_has_its_warning():
    yard = open_yard()
    strip, route, timer, clock, zone, picker = nodes = [add(yard, kind()) for kind in NODES]
    wall = add(
        yard, ResourceLoader.load("res://addons/constrictor_kit/zone_wall.tscn").instantiate()
    )
    assert "no clock" in warnings(zone) and "no clock" in warnings(route)
    assert "no zone" in warnings(route) and "no zone" in warnings(wall)
    assert "no spawn points" in warnings(picker)
    zone.clock, route.clock, route.zone, wall.zone = clock, clock, zone, zone
    add(picker, Marker3D())
    assert [warnings(node) for node in (*nodes, wall)] == [""] * 7
    zone.phases[1].radius_share, picker.collision_mask, timer.interval_s = 0.9, 0, 0
    clock.ping_interval_s, strip.marker_group, route.speed_m_per_s = 5, "", 0
    assert "phases[1].radius_share: 0.9 does not shrink" in warnings(zone)
    assert all(map(warnings, nodes))
    zone.phases, zone.ground_mask = ShrinkingZone.phases.initial(), 4
    yield from frames_until(lambda: "no standable ground" in warnings(zone))


def check_each_netcode_setting_has_a_tooltip():
    for kind in NETCODE:
        sources = "".join(
            inspect.getsource(each) for each in kind.__mro__ if "addons" in each.__module__
        )
        for info in add(open_yard(), kind()).get_script().get_script_property_list():
            if (
                info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE
                and info["usage"] & godot.PROPERTY_USAGE_EDITOR
            ):
                assert (
                    re.search(rf"(?ms)^    {info['name']} = export\(.*?\)\n    (.)", sources)[1]
                    == '"'
                ), info


def check_each_netcode_mistake_has_its_warning():
    yard = open_yard()
    for kind, script, inputs in (
        (godot.CharacterBody3D, "netcode_walker.py", ["walk", "jump"]),
        (godot.CharacterBody2D, "netcode_hopper.gd", ["direction", "jump"]),
    ):
        player = add(yard, kind())
        smoother = add(player, NetworkSmoother() if script.endswith("py") else NetworkSmoother2D())
        assert "needs a PredictedBody" in warnings(smoother) and "nothing to smooth" in warnings(
            smoother
        )
        body = add(player, PredictedBody(), state=["position", "helth"])
        for cause in (
            "_gather_input",
            "_simulate",
            "Inputs is empty",
            "'helth'",
            "Take 'position' out",
        ):
            assert cause in warnings(body)
        player.set_script(ResourceLoader.load(f"res://checks/{script}"))
        body.inputs, body.state = inputs, ["ticks", "visible", f"{smoother.name}:visible"]
        add(smoother, godot.Node())
        assert warnings(body) == warnings(smoother) == ""
        body.private_state = ["jump"]
        assert "both an input and state" in warnings(body)
    assert "Use NetworkSmoother under a 3D node" in warnings(add(player, NetworkSmoother()))
    assert "nothing to send" in warnings(add(player, NetworkReplica()))
    assert "two PredictedBody" in warnings(add(player, PredictedBody()))
    config = godot.SceneReplicationConfig()
    config.add_property(".:position")
    add(player, godot.MultiplayerSynchronizer(), replication_config=config)
    assert "the two would fight" in warnings(body)
    crate = add(yard, godot.RigidBody3D())
    hitbox = add(crate, RewindHitbox())
    assert "Give it a shape" in warnings(hitbox) and "not rewound" in warnings(hitbox)
    replica, hitbox.shape = add(crate, NetworkReplica()), godot.BoxShape3D()
    rays = add(yard, LagCompensator())
    assert warnings(hitbox) == warnings(replica) == warnings(rays) == ""
    yield from frames_until(lambda: any(child.get("mesh") for child in hitbox.get_children(True)))
    assert "Another NetworkReplica" in warnings(add(crate, NetworkReplica()))
    assert "cannot be replayed" in warnings(add(crate, PredictedBody()))
    rays.collision_mask, rays.rewind_max_s = 0, 0.1
    assert "through every wall" in warnings(rays) and "Rewind Max" in warnings(rays)


def check_the_zone_previews_a_sample_and_a_thousand_endings():
    zone = add(open_yard(), ShrinkingZone(), ground_mask=2, placement="disc")
    preview = zone._preview
    EditorInterface.get_selection().add_node(zone)
    yield from frames_until(lambda: len(preview.endings) == 1000)
    assert np.abs(np.array(preview.endings) - (-40, 30)).max() < 8
    first = preview.circles
    zone.draw_another()
    assert len(first) == len(preview.circles) == 5 and first != preview.circles
    zone.radius_m = 200
    yield from frames_until(lambda: preview.circles[0].radius_m == 200)


def check_the_picker_follows_a_stand_in_and_saves_no_preview():
    yard = open_yard()
    picker = add(yard, SpawnPicker())
    for x in (-20, 3, 20):
        add(picker, Marker3D(), position=Vector3(x, 0, 0))
    picker.add_stand_in()

    def shows(*verdicts):
        return frames_until(lambda: picker._preview and picker._preview.verdicts == [*verdicts])

    yield from shows("seen", "ruled_out", "hidden")
    picker.get_node("StandInEnemy").position = Vector3(40, 0, 0)
    yield from shows("hidden", "hidden", "seen")
    EditorInterface.save_scene_as("res://checks/saved.tscn", False)
    saved = Path(ProjectSettings.globalize_path("res://checks/saved.tscn")).read_text()
    assert "stand_in_enemy.py" in saved and "Mesh" not in saved and "Timer" not in saved
