"""Puts the kit's nodes where ordinary projects do, on real time."""

import math
import time

import numpy as np
from checks.building import add, add_solid
from checks.choosy_picker import ChoosyPicker
from checks.counting_zone import CountingZone

import godot
from addons.constrictor_kit.compass_strip import CompassStrip
from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_picker import SpawnPicker
from addons.constrictor_kit.testing.network import Computer
from addons.constrictor_kit.zone_phase import ZonePhase
from godot import Engine, Node, Node3D, Vector2, Vector3, load

LONG = [(0.5, 500, 1, 10)]


def add_zone(parent, rows=LONG, **values):
    return add(parent, ShrinkingZone(), phases=[ZonePhase.of(*row) for row in rows], **values)


def add_look(parent, name, **values):
    return add(
        parent, load(f"res://addons/constrictor_kit/zone_{name}.tscn").instantiate(), **values
    )


def add_level(computer):
    if old := computer.get_node_or_null("Level"):
        old.free()
    level = add(computer, Node3D(), name="Level")
    clock = add(level, NetworkClock(), name="Clock")
    zone = add_zone(level, name="Zone", clock=clock, autostart=True)
    add(level, DropRoute(), name="Route", clock=clock, zone=zone, speed_m_per_s=0.5).start()


def agree(*computers):
    """Each route is placed at its own moment, so they are compared by their velocities."""
    zones = [computer.get_node("Level/Zone") for computer in computers]
    routes = [computer.get_node("Level/Route") for computer in computers]
    is_all_on = all(zone.is_running() for zone in zones) and all(r.is_flying() for r in routes)
    views = {(z.shrink, tuple(r.get_velocity())) for z, r in zip(zones, routes, strict=True)}
    return is_all_on and len(views) == 1


def connected_pair(scene):
    """Each gets its peer after its level is ready."""
    host, guest = Computer(scene), Computer(scene)
    add_level(host.root)
    add_level(guest.root)
    host.listen()
    guest.dial(host)
    scene.until(lambda: guest.api.get_peers().size and agree(host.root, guest.root))
    return host, guest


def two_computers(scene):
    return [computer.root for computer in connected_pair(scene)]


def test_either_side_reloads_first(scene):
    host, guest = two_computers(scene)
    for first, second in ((guest, host), (host, guest)):
        add_level(first)
        scene.until(lambda: agree(host, guest))
        add_level(second)
        scene.until(lambda: agree(host, guest))


def test_a_flood_of_asks_draws_few_answers(scene):
    host, guest = two_computers(scene)
    zone, asker = (
        add(one, CountingZone(), name="Asked", clock=one.get_node("Level/Clock"))
        for one in (host, guest)
    )
    scene.until(lambda: asker.answers)
    for _ in range(200):
        asker.rpc_id(1, "_subscribe", False)
    scene.tick(3)
    zone.phases = [ZonePhase.of(*LONG[0])]
    zone.start()
    scene.until(asker.is_running)
    assert asker.answers < 20


def test_a_driven_zone_repeats_its_dice_and_hurts_nodes_and_rows(scene):
    one, other = (
        add_zone(scene.root, [(0.5, 1, 1, 10)], driven=True, secret=b"dice") for _ in "ab"
    )
    add(scene.root, Node3D(), name="Far", position=Vector3(500, 0, 0)).add_to_group("players")
    hurt = []
    one.hurt.connect(
        lambda node, damage: hurt.append(
            (node.get_meta("player", node.name), node.position.x, damage)
        )
    )
    for zone in (one, other):
        zone.advance(7_000_000)
        zone.start()
    scene.tick(3)
    assert one.shrink == other.shrink and one.time_left() == 1
    one.advance(7_499_999)
    assert not hurt and one.damage_due() == 0
    one.advance(7_500_000)
    assert one.hurt_players(np.array([4, 9]), np.array([(0, 0, 0), (200.0, 0, 0)])) == [9]
    assert hurt == [("Far", 500, 5), (9, 200, 5)]
    usages = {info["name"]: info["usage"] for info in one.get_property_list()}
    greyed = {name for name, usage in usages.items() if usage & godot.PROPERTY_USAGE_READ_ONLY}
    assert greyed >= {"clock", "autostart", "ground_mask"} and "radius_m" not in greyed


def test_a_driven_zone_still_tells_its_clients(scene):
    zone, followed = (add_zone(one, name="Own", driven=True) for one in two_computers(scene))
    zone.start()
    scene.until(followed.is_running)
    assert followed.shrink == zone.shrink


def test_carried_nodes_follow_their_messages_and_have_no_rpcs(scene):
    zone, followed, late = (add_zone(scene.root, carried=True) for _ in range(3))
    route, flown = (add(scene.root, DropRoute(), zone=zone, carried=True) for _ in range(2))
    for sender, receiver in ((zone, followed), (route, flown)):
        sender.announced.connect(receiver.receive)
        sender.start()
    late.receive(zone.get_message())
    followed.stop()
    late.start()
    scene.tick(3)
    assert zone.is_running() and zone.shrink == followed.shrink == late.shrink
    assert flown.is_flying() and flown.get_velocity() == route.get_velocity()
    assert not zone.get_node_rpc_config()
    zone.stop()
    assert not followed.is_running()


def test_a_picker_picks_although_a_subclass_has_an_init_of_its_own(scene):
    picker = add(scene.root, ChoosyPicker())
    point = add(picker, godot.Marker3D())
    scene.until(lambda: not picker.is_processing())
    assert picker.pick([]) == point


def test_a_picker_repeats_its_dice_and_previews_when_switched_on(scene):
    picker, draws = add(scene.root, SpawnPicker()), []
    for x in range(20):
        add(picker, godot.Marker3D(), position=Vector3(x, 0, 0))
    for _ in range(2):
        picker.random = np.random.default_rng(5)
        draws.append([picker.pick([]) for _ in range(9)])
    assert draws[0] == draws[1] and len(set(draws[0])) > 1
    scene.until(lambda: not picker.is_processing())
    picker.preview_in_game = True
    scene.until(lambda: picker._preview and len(picker._preview.verdicts) == 20)


def test_a_guest_moves_to_another_host_and_both_reparent(scene):
    (_, mover), new_host = connected_pair(scene), Computer(scene)
    guest, other = mover.root, new_host.root
    add_level(other)
    new_host.listen()
    mover.api.multiplayer_peer.close()
    mover.dial(new_host)
    scene.until(lambda: agree(other, guest))
    level = guest.get_node("Level")
    for computer in (other, guest):
        computer.get_node("Level").reparent(add(computer, Node3D(), name="Deeper"))
    (zone := other.get_node("Deeper/Level/Zone")).start()
    scene.until(lambda: level.get_node("Zone").shrink == zone.shrink)


def test_a_pause_stops_no_zone_and_wakes_no_passenger(scene):
    host, guest = two_computers(scene)
    zone, followed = host.get_node("Level/Zone"), guest.get_node("Level/Zone")
    route, wall = guest.get_node("Level/Route"), add_look(guest, "wall", zone=followed)
    passenger, hurt = add(route, Node3D()), set()
    for name, mode in (("Asleep", Node.PROCESS_MODE_INHERIT), ("Awake", Node.PROCESS_MODE_ALWAYS)):
        player = add(host, Node3D(), name=name, process_mode=mode, position=Vector3(900, 0, 0))
        player.add_to_group("players")
    zone.phases = [ZonePhase.of(share, 0.05, 0.05, 1) for share in (0.8, 0.5, 0.25)]
    zone.hurt.connect(lambda node, damage: hurt.add(node.name))
    zone.start()
    scene.tree.paused, boarded_at = True, passenger.global_position
    scene.until(lambda: hurt and followed.get_phase() == 2 and round(wall.scale.x) == 25)
    assert hurt == {"Awake"}
    assert passenger.global_position != boarded_at and not passenger.can_process()


def test_a_zone_finds_its_ground_whenever_it_starts(scene):
    level = add(scene.root, Node3D(), process_mode=Node.PROCESS_MODE_DISABLED)
    add_solid(level, Vector3(12, 1, 12), position=Vector3(-40, 0, 30))
    zone = add_zone(level, [(0, 0, 0, 1)], ground_mask=1, placement="disc", autostart=True)
    scene.tick(10)
    assert not zone.is_running(), "its level is disabled"
    scene.tree.paused, level.process_mode = True, Node.PROCESS_MODE_INHERIT
    scene.until(zone.is_running)
    assert math.dist(tuple(zone.get_next_circle()), (-40, 30, 0)) < 12
    scene.tree.paused, zone.phases = False, [ZonePhase.of(*LONG[0])]
    route = add(level, DropRoute(), zone=zone)
    zone.start()
    route.start()
    scene.until(route.is_flying)
    assert zone.get_next_circle().z == 50 and route.get_velocity().length() > 19


def test_the_picker_judges_alike_in_and_between_physics_frames(scene):
    level = add(scene.root, Node3D(), position=Vector3(300, 7, -90), rotation=Vector3(0, 1, 0))
    picker, random = add(level, SpawnPicker(), enemy_distance_m=0), np.random.default_rng(1)
    add_solid(level, Vector3(200, 1, 200), position=Vector3.DOWN / 2)
    for number, (x, z, turn) in enumerate(random.uniform(-40, 40, (160, 3)).tolist()):
        where = {"position": Vector3(x, 0, z), "rotation": Vector3(0, turn, 0)}
        if number < 30:
            kind = godot.CharacterBody3D if number < 10 else godot.StaticBody3D
            add_solid(level, Vector3(9, 6, 0.05), kind, is_mesh=number >= 20, **where)
        else:
            add(picker, godot.Marker3D(), **where)
    add_solid(level, Vector3(200, 20, 1), position=Vector3(0, 0, 6), collision_layer=2)
    add_solid(level, Vector3(0.01, 20, 200), position=Vector3(30, 0, 0), collision_layer=4)
    picker.collision_mask = 1 | 4
    hills = godot.HeightMapShape3D()
    hills.map_width = hills.map_depth = 81
    hills.map_data = 2 * np.outer(*[np.sin(np.linspace(-20, 20, 81) ** 3 / 900)] * 2).ravel()
    add(add(level, godot.StaticBody3D()), godot.CollisionShape3D(), shape=hills)
    enemies = [add_solid(level, Vector3(1, 4, 1), godot.RigidBody3D, freeze=True)]
    scene.tick(3)
    in_physics = picker.judge(enemies)
    scene.step()
    assert min(in_physics.count("seen"), in_physics.count("hidden")) > 20
    assert picker.judge(enemies) == in_physics
    assert in_physics[picker.get_points().index(picker.pick(enemies))] == "hidden"


def test_no_parent_bends_a_route_or_a_wall(scene):
    turned = {"position": Vector3(50, 5, 0), "rotation": Vector3(0.4, 1, 0)}
    for parent in (
        add(scene.root, Node3D(), scale=Vector3(2, 2, 2), **turned),
        add(scene.root, Node3D(), scale=Vector3(1, 3, 0.5), **turned),
        add(add(scene.root, Node3D(), **turned), godot.Control()),
    ):
        zone = add_zone(parent, autostart=True)
        route, wall = add(parent, DropRoute(), zone=zone), add_look(parent, "wall", zone=zone)
        size, (x, y, z) = route.global_basis.get_scale(), zone.global_position
        route.start()
        scene.until(wall.is_visible)
        scene.tick(3)
        assert route.global_basis.get_scale().distance_to(size) < 0.001
        assert route.get_velocity().angle_to(-route.global_basis.z) < 0.001
        assert abs(route.global_position.y - y - 60) < 0.001
        assert wall.global_position.distance_to(Vector3(x, y + 30, z)) < 0.001
        assert wall.global_basis.is_equal_approx(godot.Basis.from_scale(Vector3.ONE * 100))


def test_a_hud_finds_the_camera_in_another_viewport(scene):
    zone = add_zone(scene.root, autostart=True)
    view = add(scene.root, godot.SubViewport())
    add(view, godot.Camera3D(), position=Vector3(500, 0, 0), rotation=Vector3(-1, -1, 0))
    subject = add(scene.root, Node3D(), rotation=Vector3(-1, -1, 0.5), scale=Vector3.ONE * 3)
    strip, tint = (
        add(scene.root, CompassStrip(), size=Vector2(600, 54)),
        add_look(scene.root, "tint", zone=zone),
    )
    ring = add_look(scene.root, "ring", zone=zone, subject=subject)
    Engine.time_scale = 0
    scene.until(lambda: tint.strength > 0.9)
    assert abs(strip.get_heading() - math.degrees(1)) < 0.01
    assert abs(ring.material.get_shader_parameter("subject").z + 1) < 0.001


def test_an_honest_gun_is_allowed_in_a_fast_game(scene):
    timer = add(scene.root, FireTimer(), interval_s=0.1, catch_up_s=1000)
    Engine.time_scale, began = 8, time.monotonic()
    timer.allow(10**6)
    scene.until(lambda: time.monotonic() > began + 0.25)
    assert 10 <= timer.allow(10**6) <= 8 * (time.monotonic() - began) / 0.1 + 1


def test_the_starters_player_drops_and_takes_no_wild_input(scene):
    game = scene.load("res://game/game.tscn")
    game.add_player(1, "Ann")
    player = game.players[1]
    scene.tick(3)
    game.drop(player)
    godot.Input.action_press("forward")
    for value in (math.nan, math.inf, -3e38, 1e30, 1e6):
        player.yaw = player.pitch = value
        scene.tick(3)
        assert player.transform.is_finite() and abs(player.eyes.rotation.x) <= 1.5
        speed = math.hypot(player.velocity.x, player.velocity.z)
        assert abs(speed - player.speed_m_per_s) < 0.01
    assert player.eyes.rotation.x == 1.5, "no input was taken"
    assert player.velocity.y < 0
