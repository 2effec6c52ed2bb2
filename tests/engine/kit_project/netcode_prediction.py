"""PredictedBody and NetworkSmoother in what real games do."""

import math

from checks.building import add, add_solid
from checks.netcode_lab import (
    BAD,
    SLOW,
    Host,
    flat,
    make_walker,
    rough,
    shape,
    uneven_share,
    walking,
    wander,
)
from checks.netcode_walker import SPEED

import godot
from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.network_smoother_2d import NetworkSmoother2D
from addons.constrictor_kit.predicted_body import PredictedBody
from godot import Engine, Vector2, Vector3

START = Vector3(0, 1, 0)
ASIDE = Vector3(0, 1, 5)


def idle(walker, tick):
    """At some yaws, setting `rotation` rounds the scale down each tick, and it never rests."""
    walker.yaw = 0.0


def settle(scene, *computers):
    for computer in computers:
        computer.own.steer = idle
    scene.wait(2.5)


def test_alone_it_moves_as_a_plain_body_does(scene):
    flat(scene.root)
    walker = add(scene.root, make_walker(["Player", START]))
    plain = add(scene.root, make_walker(["Plain", ASIDE]))
    plain.get_node("Drawn").free()
    plain.get_node("Body").free()
    scene.wait(0.5)

    def steer(walker, tick):
        walker.walk, walker.jump = Vector2(1, 0), tick % 70 == 0
        plain.walk, plain.jump = walker.walk, walker.jump
        plain._simulate(scene.root.get_physics_process_delta_time(), False)

    walker.steer = steer
    scene.wait(4)
    assert walker.position.x > 19 and walker.events == plain.events != []
    assert (walker.position - START).distance_to(plain.position - ASIDE) < 0.01


def test_a_key_moves_its_owner_in_the_same_tick(scene, network):
    guest = Host(network).admit(START, **BAD)
    places = []

    def steer(walker, tick):
        places.append(walker.position.x)
        walker.walk = Vector2(1, 0)

    guest.own.steer = steer
    scene.wait(0.2)
    assert math.isclose(
        places[1] - places[0], SPEED / Engine.physics_ticks_per_second, abs_tol=1e-3
    )


def test_slopes_steps_and_walls_draw_no_correction(scene, network):
    host = Host(network, rough)
    guest = host.admit(START, **BAD)
    guest.own.steer, guest.own.replays = wander, 0
    scene.wait(40)
    settle(scene, guest)
    assert (guest.errors, guest.own.replays) == ([], 0)
    assert guest.own.transform == host.sees(guest).transform
    assert {"jump", "wall jump", "dash"} == set(guest.own.events)


def test_a_replay_is_exact_and_repeats_no_event(scene, network):
    """Health changes all the time, so every tick is replayed several times."""
    host = Host(network, rough)
    guest = host.admit(START, **BAD)
    real, own = host.sees(guest), guest.own
    for walker in (real, own):
        walker.on_shot = lambda walker: walker.events.append("shot")
        walker.get_node("Trigger").fired.connect(lambda _, w=walker: w.events.append("fired"))
    own.steer = wander
    for _ in scene.frames(30):
        real.health += 1
    settle(scene, guest)
    assert own.replays > 3 * 30 * Engine.physics_ticks_per_second
    assert {name for name, _ in guest.errors} == {"health"}
    assert own.events == real.events and own.events.count("shot") > 50
    assert own.transform == real.transform and own.health == real.health


def test_every_saved_state_replays_to_the_bit(scene, network):
    def hilly(level):
        rough(level)
        heights = [0.7 * math.sin(x / 2) * math.cos(z * 0.4) for z in range(33) for x in range(33)]
        terrain = shape(godot.HeightMapShape3D, map_width=33, map_depth=33, map_data=heights)
        add(add(level, godot.StaticBody3D()), godot.CollisionShape3D(), shape=terrain)

    host = Host(network, hilly)
    walker = host.spawn(host, Vector3(0, 2, 0))
    walker.steer, ticks = wander, []
    scene.wait(1)
    simulation, delta = (
        walker.get_node("Body").simulation,
        scene.root.get_physics_process_delta_time(),
    )
    scene.tick()
    for tick in range(4000):
        walker.floor_constant_speed = tick >= 2000
        simulation.run_locally(delta)
        ticks.append((simulation.inputs.read(), simulation.state.save()))
    inexact = 0
    for start in [*range(1988), *range(2000, 3988)]:
        walker.floor_constant_speed = start >= 2000
        simulation.state.restore(ticks[start][1])
        for data, _ in ticks[start + 1 : start + 13]:
            simulation._step(data, delta, True)
        inexact += simulation.state.save() != ticks[start + 12][1]
    assert inexact == 0, inexact


def test_a_push_is_reported_and_fades(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    host.sees(guest).position.x += 1
    steps, before = [], 0
    for seconds in scene.frames(1.5):
        steps.append((guest.drawn(guest).x - before) / (1 - 0.5 ** (seconds / 0.07)))
        before = guest.drawn(guest).x
    assert [(name, round(error, 3)) for name, error in guest.errors] == [("position", 1)]
    assert guest.debugger.get_corrections() == 1
    assert math.isclose(before, 1, abs_tol=0.001) and max(steps) < 1.01


def test_nobody_sees_a_teleport_slide(scene, network):
    host = Host(network)
    host.spawn(host, Vector3(9, 1, 9))
    guest, other = host.admit(START, **BAD), host.admit(ASIDE, **BAD)
    host.sees(guest).get_node("Body").teleport(Vector3(2, 1, 0))
    seen = set()
    for _ in scene.frames(1.5):
        seen |= {(each.id, round(each.drawn(guest).x, 2)) for each in (host, guest, other)}
    assert seen >= {(each.id, 2) for each in (host, guest, other)}
    assert {x for _, x in seen} <= {0, 2} and guest.errors == []


def test_everyone_draws_a_runner_at_an_even_speed(scene, network):
    host = Host(network)
    host.spawn(host, Vector3(0, 1, -5))
    guest, other = host.admit(START, **BAD), host.admit(ASIDE, **BAD)
    host.own.steer = guest.own.steer = walking(1)
    scene.wait(2)
    pairs = (guest, guest), (host, host), (other, guest), (host, guest), (guest, host)
    seconds, places = [], []
    for each in scene.frames(40):
        seconds.append(each)
        places.append([viewer.drawn(runner) for viewer, runner in pairs])
    shares = [uneven_share(column, seconds, SPEED) for column in zip(*places, strict=True)]
    print("uneven", shares)
    assert shares[:2] == [0, 0] and max(shares) < 0.01
    puppet = other.sees(guest)
    assert puppet.is_on_floor() and puppet.velocity.distance_to(Vector3(SPEED, 0, 0)) < 0.5
    settle(scene, guest)
    assert puppet.velocity == Vector3()
    assert puppet.position.distance_to(host.sees(guest).position) < 0.004


def test_state_reaches_everyone_and_private_state_the_owner(network):
    host = Host(network)
    guest = host.admit(START, **BAD)
    real = host.sees(guest)
    real.health, real.title, real.tags, real.dash_ticks = 12.3456, "Zoë", [1, "a"], 100_000
    late = host.admit(ASIDE, **BAD)
    own, puppet = guest.own, late.sees(guest)
    assert (own.health, own.title, own.tags) == (12.3456, "Zoë", [1, "a"]) and own.dash_ticks
    assert (puppet.health, puppet.title, puppet.tags, puppet.dash_ticks) == (
        12.346,
        "Zoë",
        [1, "a"],
        0,
    )
    owners = [each.sees(guest).get_node("Body").is_owner() for each in (host, guest, late)]
    assert owners == [False, True, False] and puppet.visible and not puppet.runs


def test_players_who_bump_stay_apart_and_agree(scene, network):
    host = Host(network)
    one, two = host.admit(START, **BAD), host.admit(Vector3(6, 1, 0), **BAD)
    one.own.steer, two.own.steer = walking(1), walking(-1)
    gaps = []
    for _ in scene.frames(3):
        gaps.append(host.sees(one).position.distance_to(host.sees(two).position))
    settle(scene, one, two)
    assert 0.8 < min(gaps) < 1.05
    for guest in (one, two):
        guest.errors.clear()
    scene.wait(2)
    for guest in (one, two):
        assert guest.own.position.distance_to(host.sees(guest).position) < 0.01
        # Where they still touch, each is out by as much as the other's position was rounded.
        assert all(name == "position" and error < 0.004 for name, error in guest.errors)


def with_ferry(level):
    flat(level)
    ferry = add_solid(
        level, Vector3(12, 0.4, 12), godot.AnimatableBody3D, name="Ferry", position=Vector3(0, 5, 0)
    )
    add(ferry, NetworkReplica(), name="Replica")


def test_a_rider_walks_and_jumps_on_a_moving_platform(scene, network):
    host = Host(network, with_ferry)
    guest, other = (
        host.admit(Vector3(0, 6.3, 0), **BAD),
        host.admit(Vector3(30, 1, 0), **BAD),
    )
    ferry, first = host.level.get_node("Ferry"), Engine.get_physics_frames()

    def sail():
        time_s = (Engine.get_physics_frames() - first) / Engine.physics_ticks_per_second
        ferry.position = Vector3(6 * math.sin(time_s / 2), 6 - math.cos(time_s), 0)

    def aboard(viewer):
        return viewer.drawn(guest) - viewer.level.get_node("Ferry").position

    def steer(walker, tick):
        turn = tick * 60 // Engine.physics_ticks_per_second
        walker.walk, walker.jump = Vector2(0, 1 if turn % 60 < 30 else -1), turn % 100 == 0

    scene.tree.physics_frame.connect(sail)
    try:
        for _ in scene.frames(6):
            assert aboard(guest).distance_to(Vector3(0, 1.2, 0)) < 0.01
            assert aboard(other).distance_to(Vector3(0, 1.2, 0)) < 0.35
        guest.own.steer = steer
        scene.wait(12)
        settle(scene, guest)
    finally:
        scene.tree.physics_frame.disconnect(sail)
    assert guest.errors == [] and host.sees(guest).events.count("jump") > 4
    assert abs(aboard(guest).x) < 0.01 and abs(aboard(guest).y - 1.2) < 0.01
    guest.own.steer = walking(0, 1)
    scene.wait(4)
    settle(scene, guest)
    assert guest.own.transform == host.sees(guest).transform and guest.own.position.y < 1.1


def test_a_body_changes_hands(scene, network):
    host = Host(network)
    one, two = host.admit(START, **BAD), host.admit(ASIDE, **BAD)
    one.sees(one).steer, two.sees(one).steer = walking(1), walking(-1)
    scene.wait(1)
    host.sees(one).get_node("Body").input_peer = two.id
    scene.wait(4)
    assert [each.sees(one).get_node("Body").is_owner() for each in (one, two)] == [False, True]
    assert one.sees(one).position.x < -5 and one.sees(one).visible


def test_a_change_of_level_in_either_order(scene, network):
    def with_player(level):
        flat(level)
        level.add_child(make_walker(["Player", START]))

    host = Host(network, with_player)
    guest = host.admit(ASIDE, **BAD)
    host.sees(guest).free()
    scene.wait(1)
    for first, second in ((guest, host), (host, guest)):
        first.load_level()
        scene.wait(1)
        second.load_level()
        host.level.get_node("Player/Body").input_peer = guest.id
        guest.level.get_node("Player").steer = walking(1)
        scene.wait(3)
        guest.level.get_node("Player").steer = idle
        scene.wait(1)
        own, real = (each.level.get_node("Player") for each in (guest, host))
        assert own.position.x > 8 and own.position == real.position


def test_a_leaver_stops_and_plays_on_alone(scene, network):
    def with_player(level):
        flat(level)
        level.add_child(make_walker(["Player", Vector3(0, 1, -9)]))

    host = Host(network, with_player)
    guest = host.admit(START, **SLOW)
    guest.own.steer = walking(1)
    scene.wait(1)
    guest.root.multiplayer.multiplayer_peer.close()
    scene.wait(1.5)
    assert host.sees(guest).velocity == Vector3()
    guest.level.get_node("Player").steer = walking(1)
    scene.wait(1)
    assert guest.level.get_node("Player").position.x > 4


def test_a_pause_stops_bodies_and_loses_nothing(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    guest.own.steer = walking(1)
    scene.wait(1)
    scene.tree.paused = True
    scene.wait(0.1)
    place = host.sees(guest).position
    scene.wait(2)
    assert host.sees(guest).position == place
    scene.tree.paused = False
    scene.wait(1)
    settle(scene, guest)
    assert guest.own.position == host.sees(guest).position and guest.own.position.x > 8


def test_a_tick_has_one_time_everywhere(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    clock = add(host.root, NetworkClock(), driven=True, time_source=lambda: frame_time_us() + 10**9)
    host.sees(guest).get_node("Body").clock = clock
    scene.wait(1)
    times = {}
    for walker in (guest.own, host.sees(guest)):
        walker.on_shot = lambda w: times.setdefault(w, []).append(w.get_node("Body").now())
    guest.own.steer = wander
    scene.wait(3)
    settle(scene, guest)
    own, real = times.values()
    assert own == real and 0 < clock.now() - own[-1] < 5 and guest.errors == []


def hills(level):
    for place, turn in ((Vector2(0, 100), 0), (Vector2(300, 90), -0.4), (Vector2(-260, 0), 1.4)):
        box = godot.RectangleShape2D()
        box.size = Vector2(4000, 20)
        ground = add(level, godot.StaticBody2D(), position=place, rotation=turn)
        add(ground, godot.CollisionShape2D(), shape=box)


def make_hopper(data):
    hopper = godot.load("res://checks/netcode_hopper.gd").new()
    hopper.name, hopper.position, hopper.collision_layer = str(data[0]), data[1], 2
    add(hopper, godot.CollisionShape2D(), shape=godot.CapsuleShape2D())
    add(
        hopper,
        PredictedBody(),
        name="Body",
        inputs=["direction", "jump", "stance"],
        state=["jumps", "modulate"],
    )
    add(hopper, NetworkSmoother2D(), name="Drawn")
    return hopper


def test_a_2d_body_in_gdscript(scene, network):
    host = Host(network, hills, make_hopper)
    guest, other = host.admit(Vector2(), **BAD), host.admit(Vector2(), **BAD)
    real, places = host.sees(guest), []
    guest.own.is_running = True
    for _ in scene.frames(15):
        real.modulate.r = 1 - real.modulate.r * 0.9
        places.append(other.drawn(guest))
    guest.own.is_running = False
    scene.wait(3)
    assert {name for name, _ in guest.errors} <= {"modulate"}
    assert guest.own.position == real.position and guest.own.jumps == other.sees(guest).jumps > 3
    assert other.drawn(guest).distance_to(real.position) < 0.1
    assert max(place.x for place in places) - min(place.x for place in places) > 100
