"""PredictedBody and NetworkSmoother in what real games do. Run it on simulated time."""

import math

from checks.netcode_lab import (
    BAD,
    SLOW,
    Host,
    flat,
    frames,
    make_walker,
    rough,
    shape,
    uneven_share,
    wait,
    walking,
    wander,
)
from checks.netcode_walker import SPEED
from checks.runner import run_checks
from checks.situations import add, add_solid

import godot
from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.network_smoother_2d import NetworkSmoother2D
from addons.constrictor_kit.predicted_body import PredictedBody
from godot import Engine, SceneTree, Vector2, Vector3, exposed

START = Vector3(0, 1, 0)
ASIDE = Vector3(0, 1, 5)


def idle(walker, tick):
    pass


async def settle(*computers):
    for computer in computers:
        computer.own.steer = idle
    await wait(2.5)


async def check_alone_it_moves_as_a_plain_body_does(home):
    flat(home)
    walker = add(home, make_walker(["Player", START]))
    plain = add(home, make_walker(["Plain", ASIDE]))
    plain.get_node("Drawn").free()
    plain.get_node("Body").free()
    await wait(0.5)

    def steer(walker, tick):
        walker.walk, walker.jump = Vector2(1, 0), tick % 70 == 0
        plain.walk, plain.jump = walker.walk, walker.jump
        plain._simulate(home.get_physics_process_delta_time(), False)

    walker.steer = steer
    await wait(4)
    assert walker.position.x > 19 and walker.events == plain.events != []
    assert (walker.position - START).distance_to(plain.position - ASIDE) < 0.01


async def check_a_key_moves_its_owner_in_the_same_tick(home):
    guest = await Host(home).admit(START, **BAD)
    places = []

    def steer(walker, tick):
        places.append(walker.position.x)
        walker.walk = Vector2(1, 0)

    guest.own.steer = steer
    await wait(0.2)
    assert math.isclose(
        places[1] - places[0], SPEED / Engine.physics_ticks_per_second, abs_tol=1e-3
    )


async def check_slopes_steps_and_walls_draw_no_correction(home):
    host = Host(home, rough)
    guest = await host.admit(START, **BAD)
    guest.own.steer, guest.own.replays = wander, 0
    await wait(40)
    await settle(guest)
    assert (guest.errors, guest.own.replays) == ([], 0)
    assert guest.own.transform == host.sees(guest).transform
    assert {"jump", "wall jump", "dash"} == set(guest.own.events)


async def check_a_replay_is_exact_and_repeats_no_event(home):
    """Health changes all the time, so every tick is replayed several times."""
    host = Host(home, rough)
    guest = await host.admit(START, **BAD)
    real, own = host.sees(guest), guest.own
    for walker in (real, own):
        walker.on_shot = lambda walker: walker.events.append("shot")
        walker.get_node("Trigger").fired.connect(lambda _, w=walker: w.events.append("fired"))
    own.steer = wander
    async for _ in frames(30):
        real.health += 1
    await settle(guest)
    assert own.replays > 3 * 30 * Engine.physics_ticks_per_second
    assert {name for name, _ in guest.errors} == {"health"}
    assert own.events == real.events and own.events.count("shot") > 50
    assert own.transform == real.transform and own.health == real.health


async def check_every_saved_state_replays_to_the_bit(home):
    def hilly(level):
        rough(level)
        heights = [0.7 * math.sin(x / 2) * math.cos(z * 0.4) for z in range(33) for x in range(33)]
        terrain = shape(godot.HeightMapShape3D, map_width=33, map_depth=33, map_data=heights)
        add(add(level, godot.StaticBody3D()), godot.CollisionShape3D(), shape=terrain)

    host = Host(home, hilly)
    walker = host.spawn(host, Vector3(0, 2, 0))
    walker.steer, ticks = wander, []
    await wait(1)
    simulation, delta = walker.get_node("Body").simulation, home.get_physics_process_delta_time()
    await home.get_tree().physics_frame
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


async def check_a_push_is_reported_and_fades(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    host.sees(guest).position.x += 1
    steps, before = [], 0
    async for seconds in frames(1.5):
        steps.append((guest.drawn(guest).x - before) / (1 - 0.5 ** (seconds / 0.07)))
        before = guest.drawn(guest).x
    assert [(name, round(error, 3)) for name, error in guest.errors] == [("position", 1)]
    assert guest.debugger.get_corrections() == 1
    assert math.isclose(before, 1, abs_tol=0.001) and max(steps) < 1.01


async def check_nobody_sees_a_teleport_slide(home):
    host = Host(home)
    host.spawn(host, Vector3(9, 1, 9))
    guest, other = await host.admit(START, **BAD), await host.admit(ASIDE, **BAD)
    host.sees(guest).get_node("Body").teleport(Vector3(2, 1, 0))
    seen = set()
    async for _ in frames(1.5):
        seen |= {(each.id, round(each.drawn(guest).x, 2)) for each in (host, guest, other)}
    assert seen >= {(each.id, 2) for each in (host, guest, other)}
    assert {x for _, x in seen} <= {0, 2} and guest.errors == []


async def check_everyone_draws_a_runner_at_an_even_speed(home):
    host = Host(home)
    host.spawn(host, Vector3(0, 1, -5))
    guest, other = await host.admit(START, **BAD), await host.admit(ASIDE, **BAD)
    host.own.steer = guest.own.steer = walking(1)
    await wait(2)
    pairs = (guest, guest), (host, host), (other, guest), (host, guest), (guest, host)
    seconds, places = [], []
    async for each in frames(40):
        seconds.append(each)
        places.append([viewer.drawn(runner) for viewer, runner in pairs])
    shares = [uneven_share(column, seconds, SPEED) for column in zip(*places, strict=True)]
    print("uneven", shares)
    assert shares[:2] == [0, 0] and max(shares) < 0.01
    puppet = other.sees(guest)
    assert puppet.is_on_floor() and puppet.velocity.distance_to(Vector3(SPEED, 0, 0)) < 0.5
    await settle(guest)
    assert puppet.velocity == Vector3()
    assert puppet.position.distance_to(host.sees(guest).position) < 0.004


async def check_state_reaches_everyone_and_private_state_the_owner(home):
    host = Host(home)
    guest = await host.admit(START, **BAD)
    real = host.sees(guest)
    real.health, real.title, real.tags, real.dash_ticks = 12.3456, "Zoë", [1, "a"], 100_000
    late = await host.admit(ASIDE, **BAD)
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


async def check_players_who_bump_stay_apart_and_agree(home):
    host = Host(home)
    one, two = await host.admit(START, **BAD), await host.admit(Vector3(6, 1, 0), **BAD)
    one.own.steer, two.own.steer = walking(1), walking(-1)
    gaps = []
    async for _ in frames(3):
        gaps.append(host.sees(one).position.distance_to(host.sees(two).position))
    await settle(one, two)
    assert 0.8 < min(gaps) < 1.05
    for guest in (one, two):
        guest.errors.clear()
    await wait(2)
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


async def check_a_rider_walks_and_jumps_on_a_moving_platform(home):
    host = Host(home, with_ferry)
    guest, other = (
        await host.admit(Vector3(0, 6.3, 0), **BAD),
        await host.admit(Vector3(30, 1, 0), **BAD),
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

    home.get_tree().physics_frame.connect(sail)
    try:
        async for _ in frames(6):
            assert aboard(guest).distance_to(Vector3(0, 1.2, 0)) < 0.01
            assert aboard(other).distance_to(Vector3(0, 1.2, 0)) < 0.35
        guest.own.steer = steer
        await wait(12)
        await settle(guest)
    finally:
        home.get_tree().physics_frame.disconnect(sail)
    assert guest.errors == [] and host.sees(guest).events.count("jump") > 4
    assert abs(aboard(guest).x) < 0.01 and abs(aboard(guest).y - 1.2) < 0.01
    guest.own.steer = walking(0, 1)
    await wait(4)
    await settle(guest)
    assert guest.own.transform == host.sees(guest).transform and guest.own.position.y < 1.1


async def check_a_body_changes_hands(home):
    host = Host(home)
    one, two = await host.admit(START, **BAD), await host.admit(ASIDE, **BAD)
    one.sees(one).steer, two.sees(one).steer = walking(1), walking(-1)
    await wait(1)
    host.sees(one).get_node("Body").input_peer = two.id
    await wait(4)
    assert [each.sees(one).get_node("Body").is_owner() for each in (one, two)] == [False, True]
    assert one.sees(one).position.x < -5 and one.sees(one).visible


async def check_a_change_of_level_in_either_order(home):
    def with_player(level):
        flat(level)
        level.add_child(make_walker(["Player", START]))

    host = Host(home, with_player)
    guest = await host.admit(ASIDE, **BAD)
    host.sees(guest).free()
    await wait(1)
    for first, second in ((guest, host), (host, guest)):
        first.load_level()
        await wait(1)
        second.load_level()
        host.level.get_node("Player/Body").input_peer = guest.id
        guest.level.get_node("Player").steer = walking(1)
        await wait(3)
        guest.level.get_node("Player").steer = idle
        await wait(1)
        own, real = (each.level.get_node("Player") for each in (guest, host))
        assert own.position.x > 8 and own.position == real.position


async def check_a_leaver_stops_and_plays_on_alone(home):
    def with_player(level):
        flat(level)
        level.add_child(make_walker(["Player", Vector3(0, 1, -9)]))

    host = Host(home, with_player)
    guest = await host.admit(START, **SLOW)
    guest.own.steer = walking(1)
    await wait(1)
    guest.root.multiplayer.multiplayer_peer.close()
    await wait(1.5)
    assert host.sees(guest).velocity == Vector3()
    guest.level.get_node("Player").steer = walking(1)
    await wait(1)
    assert guest.level.get_node("Player").position.x > 4


async def check_a_pause_stops_bodies_and_loses_nothing(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    guest.own.steer = walking(1)
    await wait(1)
    home.get_tree().paused = True
    await wait(0.1)
    place = host.sees(guest).position
    await wait(2)
    assert host.sees(guest).position == place
    home.get_tree().paused = False
    await wait(1)
    await settle(guest)
    assert guest.own.position == host.sees(guest).position and guest.own.position.x > 8


async def check_a_tick_has_one_time_everywhere(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    clock = add(host.root, NetworkClock(), driven=True, time_source=lambda: frame_time_us() + 10**9)
    host.sees(guest).get_node("Body").clock = clock
    await wait(1)
    times = {}
    for walker in (guest.own, host.sees(guest)):
        walker.on_shot = lambda w: times.setdefault(w, []).append(w.get_node("Body").now())
    guest.own.steer = wander
    await wait(3)
    await settle(guest)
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


async def check_a_2d_body_in_gdscript(home):
    host = Host(home, hills, make_hopper)
    guest, other = await host.admit(Vector2(), **BAD), await host.admit(Vector2(), **BAD)
    real, places = host.sees(guest), []
    guest.own.is_running = True
    async for _ in frames(15):
        real.modulate.r = 1 - real.modulate.r * 0.9
        places.append(other.drawn(guest))
    guest.own.is_running = False
    await wait(3)
    assert {name for name, _ in guest.errors} <= {"modulate"}
    assert guest.own.position == real.position and guest.own.jumps == other.sees(guest).jumps > 3
    assert other.drawn(guest).distance_to(real.position) < 0.1
    assert max(place.x for place in places) - min(place.x for place in places) > 100


@exposed
class Prediction(SceneTree):
    async def _initialize(self):
        await run_checks(self, globals())
        self.quit()
