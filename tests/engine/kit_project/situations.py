"""Puts the kit's nodes where ordinary projects do, and prints a verdict for each situation."""

import math
import time

import numpy as np
from checks.choosy_picker import ChoosyPicker
from checks.counting_zone import CountingZone
from checks.runner import run_checks

import godot
from addons.constrictor_kit.compass_strip import CompassStrip
from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_picker import SpawnPicker
from addons.constrictor_kit.zone_phase import ZonePhase
from godot import Engine, Node, Node3D, SceneTree, Vector2, Vector3, exposed, load

PATIENCE_S = 20
LONG = [(0.5, 500, 1, 10)]


def add(parent, node, **values):
    for name, value in values.items():
        setattr(node, name, value)
    parent.add_child(node)
    return node


def add_zone(parent, rows=LONG, **values):
    return add(parent, ShrinkingZone(), phases=[ZonePhase.of(*row) for row in rows], **values)


def add_look(parent, name, **values):
    return add(
        parent, load(f"res://addons/constrictor_kit/zone_{name}.tscn").instantiate(), **values
    )


def add_solid(parent, size, kind=godot.StaticBody3D, is_mesh=False, **values):
    box, mesh = godot.BoxShape3D(), godot.BoxMesh()
    box.size = mesh.size = size
    body = add(parent, kind(), **values)
    add(body, godot.CollisionShape3D(), shape=mesh.create_trimesh_shape() if is_mesh else box)
    return body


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


async def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await Engine.get_main_loop().process_frame


async def physics_frames(tree, count=3):
    for _ in range(count):
        await tree.physics_frame


def add_computer(home, name):
    computer = add(home, Node(), name=name)
    home.get_tree().set_multiplayer(godot.SceneMultiplayer(), computer.get_path())
    return computer


def connect(computer, host=None):
    peer = godot.ENetMultiplayerPeer()
    peer.set_bind_ip("127.0.0.1")
    if host:
        peer.create_client("127.0.0.1", host.multiplayer.multiplayer_peer.host.get_local_port())
    else:
        peer.create_server(0)
    computer.multiplayer.multiplayer_peer = peer


async def two_computers(home):
    """Each gets its peer after its level is ready."""
    host, guest = add_computer(home, "Host"), add_computer(home, "Guest")
    add_level(host)
    add_level(guest)
    connect(host)
    connect(guest, host)
    await until(lambda: guest.multiplayer.get_peers().size and agree(host, guest))
    return host, guest


async def check_either_side_reloads_first(tree, home):
    host, guest = await two_computers(home)
    for first, second in ((guest, host), (host, guest)):
        add_level(first)
        await until(lambda: agree(host, guest))
        add_level(second)
        await until(lambda: agree(host, guest))


async def check_a_flood_of_asks_draws_few_answers(tree, home):
    host, guest = await two_computers(home)
    zone, asker = (
        add(one, CountingZone(), name="Asked", clock=one.get_node("Level/Clock"))
        for one in (host, guest)
    )
    await until(lambda: asker.answers)
    for _ in range(200):
        asker.rpc_id(1, "_subscribe", False)
    await physics_frames(tree)
    zone.phases = [ZonePhase.of(*LONG[0])]
    zone.start()
    await until(asker.is_running)
    assert asker.answers < 20


async def check_a_driven_zone_repeats_its_dice_and_hurts_nodes_and_rows(tree, home):
    one, other = (add_zone(home, [(0.5, 1, 1, 10)], driven=True, secret=b"dice") for _ in "ab")
    add(home, Node3D(), name="Far", position=Vector3(500, 0, 0)).add_to_group("players")
    hurt = []
    one.hurt.connect(
        lambda node, damage: hurt.append(
            (node.get_meta("player", node.name), node.position.x, damage)
        )
    )
    for zone in (one, other):
        zone.advance(7_000_000)
        zone.start()
    await physics_frames(tree)
    assert one.shrink == other.shrink and one.time_left() == 1
    one.advance(7_499_999)
    assert not hurt and one.damage_due() == 0
    one.advance(7_500_000)
    assert one.hurt_players(np.array([4, 9]), np.array([(0, 0, 0), (200.0, 0, 0)])) == [9]
    assert hurt == [("Far", 500, 5), (9, 200, 5)]
    usages = {info["name"]: info["usage"] for info in one.get_property_list()}
    greyed = {name for name, usage in usages.items() if usage & godot.PROPERTY_USAGE_READ_ONLY}
    assert greyed >= {"clock", "autostart", "ground_mask"} and "radius_m" not in greyed


async def check_a_driven_zone_still_tells_its_clients(tree, home):
    zone, followed = (add_zone(one, name="Own", driven=True) for one in await two_computers(home))
    zone.start()
    await until(followed.is_running)
    assert followed.shrink == zone.shrink


async def check_carried_nodes_follow_their_messages_and_have_no_rpcs(tree, home):
    zone, followed, late = (add_zone(home, carried=True) for _ in range(3))
    route, flown = (add(home, DropRoute(), zone=zone, carried=True) for _ in range(2))
    for sender, receiver in ((zone, followed), (route, flown)):
        sender.announced.connect(receiver.receive)
        sender.start()
    late.receive(zone.get_message())
    followed.stop()
    late.start()
    await physics_frames(tree)
    assert zone.is_running() and zone.shrink == followed.shrink == late.shrink
    assert flown.is_flying() and flown.get_velocity() == route.get_velocity()
    assert not zone.get_node_rpc_config()
    zone.stop()
    assert not followed.is_running()


async def check_a_picker_picks_although_a_subclass_has_an_init_of_its_own(tree, home):
    picker = add(home, ChoosyPicker())
    point = add(picker, godot.Marker3D())
    await until(lambda: not picker.is_processing())
    assert picker.pick([]) == point


async def check_a_picker_repeats_its_dice_and_previews_when_switched_on(tree, home):
    picker, draws = add(home, SpawnPicker()), []
    for x in range(20):
        add(picker, godot.Marker3D(), position=Vector3(x, 0, 0))
    for _ in range(2):
        picker.random = np.random.default_rng(5)
        draws.append([picker.pick([]) for _ in range(9)])
    assert draws[0] == draws[1] and len(set(draws[0])) > 1
    await until(lambda: not picker.is_processing())
    picker.preview_in_game = True
    await until(lambda: picker._preview and len(picker._preview.verdicts) == 20)


async def check_a_guest_moves_to_another_host_and_both_reparent(tree, home):
    _, guest = await two_computers(home)
    add_level(other := add_computer(home, "Other"))
    connect(other)
    guest.multiplayer.multiplayer_peer.close()
    connect(guest, other)
    await until(lambda: agree(other, guest))
    level = guest.get_node("Level")
    for computer in (other, guest):
        computer.get_node("Level").reparent(add(computer, Node3D(), name="Deeper"))
    (zone := other.get_node("Deeper/Level/Zone")).start()
    await until(lambda: level.get_node("Zone").shrink == zone.shrink)


async def check_a_pause_stops_no_zone_and_wakes_no_passenger(tree, home):
    host, guest = await two_computers(home)
    zone, followed = host.get_node("Level/Zone"), guest.get_node("Level/Zone")
    route, wall = guest.get_node("Level/Route"), add_look(guest, "wall", zone=followed)
    passenger, hurt = add(route, Node3D()), set()
    for name, mode in (("Asleep", Node.PROCESS_MODE_INHERIT), ("Awake", Node.PROCESS_MODE_ALWAYS)):
        player = add(host, Node3D(), name=name, process_mode=mode, position=Vector3(900, 0, 0))
        player.add_to_group("players")
    zone.phases = [ZonePhase.of(share, 0.05, 0.05, 1) for share in (0.8, 0.5, 0.25)]
    zone.hurt.connect(lambda node, damage: hurt.add(node.name))
    zone.start()
    tree.paused, boarded_at = True, passenger.global_position
    await until(lambda: hurt and followed.get_phase() == 2 and round(wall.scale.x) == 25)
    assert hurt == {"Awake"}
    assert passenger.global_position != boarded_at and not passenger.can_process()


async def check_a_zone_finds_its_ground_whenever_it_starts(tree, home):
    level = add(home, Node3D(), process_mode=Node.PROCESS_MODE_DISABLED)
    add_solid(level, Vector3(12, 1, 12), position=Vector3(-40, 0, 30))
    zone = add_zone(level, [(0, 0, 0, 1)], ground_mask=1, placement="disc", autostart=True)
    await physics_frames(tree, 10)
    assert not zone.is_running(), "its level is disabled"
    tree.paused, level.process_mode = True, Node.PROCESS_MODE_INHERIT
    await until(zone.is_running)
    assert math.dist(tuple(zone.get_next_circle()), (-40, 30, 0)) < 12
    tree.paused, zone.phases = False, [ZonePhase.of(*LONG[0])]
    route = add(level, DropRoute(), zone=zone)
    zone.start()
    route.start()
    await until(route.is_flying)
    assert zone.get_next_circle().z == 50 and route.get_velocity().length() > 19


async def check_the_picker_judges_alike_in_and_between_physics_frames(tree, home):
    level = add(home, Node3D(), position=Vector3(300, 7, -90), rotation=Vector3(0, 1, 0))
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
    await physics_frames(tree)
    in_physics = picker.judge(enemies)
    await tree.process_frame
    assert min(in_physics.count("seen"), in_physics.count("hidden")) > 20
    assert picker.judge(enemies) == in_physics
    assert in_physics[picker.get_points().index(picker.pick(enemies))] == "hidden"


async def check_no_parent_bends_a_route_or_a_wall(tree, home):
    turned = {"position": Vector3(50, 5, 0), "rotation": Vector3(0.4, 1, 0)}
    for parent in (
        add(home, Node3D(), scale=Vector3(2, 2, 2), **turned),
        add(home, Node3D(), scale=Vector3(1, 3, 0.5), **turned),
        add(add(home, Node3D(), **turned), godot.Control()),
    ):
        zone = add_zone(parent, autostart=True)
        route, wall = add(parent, DropRoute(), zone=zone), add_look(parent, "wall", zone=zone)
        size, (x, y, z) = route.global_basis.get_scale(), zone.global_position
        route.start()
        await until(wall.is_visible)
        await physics_frames(tree)
        assert route.global_basis.get_scale().distance_to(size) < 0.001
        assert route.get_velocity().angle_to(-route.global_basis.z) < 0.001
        assert abs(route.global_position.y - y - 60) < 0.001
        assert wall.global_position.distance_to(Vector3(x, y + 30, z)) < 0.001
        assert wall.global_basis.is_equal_approx(godot.Basis.from_scale(Vector3.ONE * 100))


async def check_a_hud_finds_the_camera_in_another_viewport(tree, home):
    zone = add_zone(home, autostart=True)
    view = add(home, godot.SubViewport())
    add(view, godot.Camera3D(), position=Vector3(500, 0, 0), rotation=Vector3(-1, -1, 0))
    subject = add(home, Node3D(), rotation=Vector3(-1, -1, 0.5), scale=Vector3.ONE * 3)
    strip, tint = (
        add(home, CompassStrip(), size=Vector2(600, 54)),
        add_look(home, "tint", zone=zone),
    )
    ring = add_look(home, "ring", zone=zone, subject=subject)
    Engine.time_scale = 0
    await until(lambda: tint.strength > 0.9)
    assert abs(strip.get_heading() - math.degrees(1)) < 0.01
    assert abs(ring.material.get_shader_parameter("subject").z + 1) < 0.001


async def check_an_honest_gun_is_allowed_in_a_fast_game(tree, home):
    timer = add(home, FireTimer(), interval_s=0.1, catch_up_s=1000)
    Engine.time_scale, began = 8, time.monotonic()
    timer.allow(10**6)
    await until(lambda: time.monotonic() > began + 0.25)
    assert 10 <= timer.allow(10**6) <= 8 * (time.monotonic() - began) / 0.1 + 1


async def check_the_starters_player_drops_and_takes_no_wild_input(tree, home):
    game = add(home, load("res://game/game.tscn").instantiate())
    game.add_player(1, "Ann")
    player = game.players[1]
    await physics_frames(tree)
    game.drop(player)
    godot.Input.action_press("forward")
    try:
        for value in (math.nan, math.inf, -3e38, 1e30, 1e6):
            player.yaw = player.pitch = value
            await physics_frames(tree)
            assert player.transform.is_finite() and abs(player.eyes.rotation.x) <= 1.5
            speed = math.hypot(player.velocity.x, player.velocity.z)
            assert abs(speed - player.speed_m_per_s) < 0.01
    finally:
        godot.Input.action_release("forward")
    assert player.eyes.rotation.x == 1.5, "no input was taken"
    assert player.velocity.y < 0


@exposed
class Situations(SceneTree):
    async def _initialize(self):
        Engine.max_fps = 120
        await run_checks(self, globals())
        self.quit()
