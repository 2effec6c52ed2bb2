"""NetworkReplica, rewound shots, dishonest clients and a maker's mistakes, on simulated time."""

import math
import random
import struct

import numpy as np
from checks.netcode_lab import (
    BAD,
    HEAD,
    SLOW,
    Host,
    flat,
    frames,
    make_walker,
    shape,
    wait,
    walking,
)
from checks.netcode_walker import SPEED
from checks.runner import run_checks
from checks.situations import add, add_solid

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.netcode import properties
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from godot import Engine, Node3D, SceneTree, Vector2, Vector3, exposed

START, FAR = Vector3(0, 1, 0), Vector3(0, 1, -20)


def with_crate(level):
    flat(level)
    crate = add(level, godot.load("res://checks/netcode_crate.gd").new(), name="Crate")
    crate.position = Vector3(5, 0.5, 5)
    add(crate, godot.CollisionShape3D(), shape=godot.BoxShape3D())
    add(crate, NetworkReplica(), name="Replica", state=["marks", "path", "bell"])


async def bytes_down(guest, seconds):
    await wait(seconds)
    return guest.debugger.get_bytes_per_s().y


async def check_a_replica_follows_and_at_rest_costs_nothing(home):
    host = Host(home, with_crate)
    guest = await host.admit(START, **BAD)
    real, copy = (each.level.get_node("Crate") for each in (host, guest))
    quiet, rings = await bytes_down(guest, 2), copy.rings
    real.marks, real.path, real.bell = [3, 4], {"to": FAR}, 1
    real.linear_velocity, real.angular_velocity = Vector3(2, 9, 0), Vector3(3, 1, 2)
    heights = [copy.position.y async for _ in frames(6)]
    assert max(heights) > 4 and np.abs(np.diff(heights)).max() < 12 * home.get_process_delta_time()
    assert copy.position.distance_to(real.position) < 0.004 and copy.freeze and not real.freeze
    assert copy.quaternion.angle_to(real.quaternion) < 0.003
    assert (list(copy.marks), dict(copy.path)) == ([3, 4], {"to": FAR})
    assert copy.rings == rings + 1, "a setter runs once for a change"
    assert quiet < 30 * 24 and await bytes_down(guest, 2) < 30 * 24


def with_swarm(level):
    flat(level)
    for number in range(600):
        add(add(level, Node3D(), name=f"Bee{number}"), NetworkReplica(), name="Replica")


async def check_a_swarm_keeps_to_the_budget_and_starves_no_player(home):
    host = Host(home, with_swarm)
    host.spawn(host, FAR).steer = walking(1)
    guest = await host.admit(START, **BAD)
    bees = [host.level.get_node(f"Bee{number}") for number in range(600)]
    rates, lags = [], []
    for _ in range(40):
        for number, bee in enumerate(bees):
            bee.position += Vector3(1, number / 600, 2)
        await wait(0.1)
        rates.append(guest.debugger.get_bytes_per_s().y)
        lags.append((host.own.position.x - guest.drawn(host).x) / SPEED)
    await wait(4)
    assert 20_000 < max(rates) < 33_000 and max(lags) < 0.33
    for bee in bees:
        assert guest.level.get_node(bee.name).position.distance_to(bee.position) < 0.004


def make_thing(data):
    if data[0] != "Rocket":
        return make_walker(data)
    rocket = Node3D()
    rocket.name = "Rocket"
    add(rocket, NetworkReplica(), name="Replica")
    return rocket


async def check_a_spawned_replica_is_never_drawn_at_the_origin(home):
    host = Host(home, make=make_thing)
    guest = await host.admit(START, **BAD)
    for east in (50, 90):  # The second has the path of the first.
        rocket, seen = host.spawner.spawn(["Rocket"]), []
        rocket.position.x = east
        async for _ in frames(1.5):
            if (copy := guest.level.get_node_or_null("Rocket")) and copy.visible:
                seen.append(copy.position.x)
        rocket.free()
        await wait(1)
        assert set(seen) == {east}


def dodge(walker, tick):
    dice = random.Random(tick * 3 // Engine.physics_ticks_per_second)
    walker.walk, walker.jump = Vector2(dice.choice([-1, 1]), 0), dice.random() < 0.2


async def shoot_at(host, shooter, target, seconds):
    """Return the shots, and the share that the authority judged to hit the head."""
    hits, real = [], host.sees(shooter)

    def steer(walker, tick):
        walker.fire = True

    def judge(walker):
        eye = walker.global_position + HEAD
        hit = host.rays.cast_ray(eye, eye + (walker.aim - eye) * 2, walker)
        hits.append(hit.get("hitbox") == host.sees(target).get_node("Drawn/Head"))

    real.on_shot, shooter.own.steer = judge, steer
    async for _ in frames(seconds):
        shooter.own.aim = shooter.drawn(target) + HEAD
    shooter.own.steer = walking(0)
    await wait(1)
    return len(hits), sum(hits[2:]) / len(hits[2:])


async def check_a_shot_at_the_drawn_head_hits(home):
    host = Host(home)
    host.spawn(host, Vector3(9, 1, 0))
    shooter, target = await host.admit(START, **BAD), await host.admit(FAR, **BAD)
    target.own.steer = dodge
    for each in (shooter, host):
        shots, share = await shoot_at(host, each, target, 40)
        print("hits", shots, share)
        assert shots > 250 and share >= 0.98
    host.rays.rewind_max_s = 0.05
    assert (await shoot_at(host, shooter, target, 10))[1] < 0.5


async def check_a_client_cannot_claim_a_longer_rewind_than_its_link(home):
    host = Host(home)
    guest = await host.admit(START, lag_ms=40)
    host.rays.rewind_max_s, rewinds = 1.0, []
    host.sees(guest).on_shot = lambda walker: rewinds.append(host.rays.get_rewind(walker))
    simulation = guest.own.get_node("Body").simulation
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    await wait(2)
    honest, predict = max(rewinds), simulation.predict
    simulation.predict = lambda delta, view_us: predict(delta, view_us - 900_000)
    await wait(2)
    assert 0.04 < honest < max(rewinds) < honest + 0.3
    assert host.rays.get_rewind(host.sees(guest)) == 0, "outside a tick, it is the present"


async def check_rays_answer_as_the_engines_do(home):
    dice, hits, odd = random.Random(2), 0, []
    host = Host(home, lambda level: None)
    kinds = (
        shape(godot.SphereShape3D, radius=0.8),
        shape(godot.BoxShape3D, size=Vector3(1, 2, 0.5), margin=0.0),
        shape(godot.CapsuleShape3D, radius=0.5, height=2.5),
        shape(godot.CylinderShape3D, radius=0.7, height=1.5, margin=0.0),
    )

    def somewhere(reach):
        return Vector3(*(dice.uniform(-reach, reach) for _ in range(3)))

    for kind in kinds:
        pose = {"position": somewhere(0.5), "rotation": somewhere(3), "scale": Vector3.ONE * 1.5}
        twin = add(host.level, godot.StaticBody3D(), collision_layer=2, **pose)
        add(twin, godot.CollisionShape3D(), shape=kind)
        hitbox = add(twin, RewindHitbox(), shape=kind)
        await wait(0.1)
        await home.get_tree().physics_frame
        for _ in range(200):
            start, end = somewhere(1).normalized() * 6, somewhere(2)
            query = godot.PhysicsRayQueryParameters3D.create(start, end)
            ours = host.rays.cast_ray(start, end)
            engines = host.level.get_world_3d().direct_space_state.intersect_ray(query)
            if ours and engines:
                hits += 1
                assert ours.keys() == engines.keys() | {"hitbox"} and ours["hitbox"] == hitbox
                assert all(ours[key] == engines[key] for key in ("collider", "collider_id", "rid"))
                assert ours["position"].distance_to(engines["position"]) < 0.01
            if bool(ours) != bool(engines) or (
                ours and ours["normal"].dot(engines["normal"]) < 0.99
            ):
                odd.append((kind, ours, engines))
        twin.free()
    assert hits > 150 and len(odd) < 4, odd  # Edges and grazes may differ.


async def check_walls_stop_shots_and_capsules_do_not(home):
    host = Host(home)
    shooter, target = host.spawn(host, START), host.spawner.spawn([7, FAR])
    await wait(0.5)
    await home.get_tree().physics_frame
    eye, head, cast = START + HEAD, FAR + HEAD, host.rays.cast_ray
    assert cast(eye, head, shooter)["collider"] == target
    assert cast(eye, FAR * 1.2 - Vector3(0, 0.5, 0), shooter) == {}, "only hit boxes are hit"
    assert cast(eye, Vector3(math.nan, 0, 0), shooter) == {}
    target.get_node("Drawn/Head").disabled = True
    assert cast(eye, head, shooter) == {}
    target.get_node("Drawn/Head").disabled = False
    wall = add_solid(host.level, Vector3(4, 4, 1), position=Vector3(0, 1, -10))
    await wait(0.1)
    await home.get_tree().physics_frame
    hit = cast(eye, head, shooter)
    assert (hit["collider"], hit["hitbox"]) == (wall, None)


async def check_a_client_hits_nothing_that_is_withheld(home):
    host = Host(home)
    guest, target = await host.admit(START), host.spawner.spawn([7, FAR])
    for audience in (None, frozenset()):
        target.get_node("Body").show_to(audience)
        await wait(0.5)
        await home.get_tree().physics_frame
        assert bool(guest.rays.cast_ray(START + HEAD, FAR + HEAD, guest.own)) == (audience is None)


async def check_joining_in_mid_air_is_no_correction(home):
    guest = await Host(home).admit(Vector3(0, 9, 0), **SLOW)
    assert guest.own.is_on_floor() and guest.debugger.get_corrections() == 0


async def check_twice_the_ticks_are_no_faster(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    simulation = guest.own.get_node("Body").simulation
    predict, guest.own.steer = simulation.predict, walking(1)
    simulation.predict = lambda *given: (predict(*given), predict(*given))
    await wait(10)
    assert 8 * SPEED < host.sees(guest).position.x <= 10 * SPEED


async def check_forged_inputs_gain_nothing(home):
    host = Host(home)
    guest, victim = await host.admit(START), await host.admit(FAR)
    replication, real, dice = guest.replication, host.sees(guest), random.Random(3)
    keys = [each.get_node("Body").synced.trail.key for each in (real, host.sees(victim))]
    subscriber, values = replication.side._subscriber, [math.nan, math.inf, -3e38, 1e30, 9.0]
    replication.set_physics_process(False)
    yaws = set()
    for number in range(1, 300):
        fields = [dice.choice(values) for _ in range(3)]
        data = struct.pack("<HH3f3B3f", 0, 0, *fields, 255, 0, 2, *fields)
        blocks = [(key, 10**6 + number, data) for key in keys]
        replication.rpc_id(1, "_inputs", subscriber.write(10**6 + number, blocks, 0))
        junk = None, b"", 1.5, "text", [1], {1: 2}, dice.randbytes(dice.randrange(60))
        replication.rpc_id(1, "_inputs", dice.choice(junk))
        await home.get_tree().physics_frame
        yaws.add(real.yaw)
        assert real.transform.is_finite() and real.aim.is_finite() and type(real.jump) is bool
        assert Vector2(real.velocity.x, real.velocity.z).length() < SPEED + 0.01
    assert yaws == {-4, 0, 4} and host.sees(victim).position.distance_to(FAR) < 0.01


async def check_a_weapon_that_is_picked_up_is_replayed_too(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    for walker in (host.sees(guest), guest.own):
        walker.get_node("Trigger").free()
        add(walker, FireTimer(), name="Trigger", interval_s=0.3)
        walker.on_shot = lambda walker: walker.events.append("shot")
    await wait(1)
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    async for _ in frames(3.1):
        host.sees(guest).health += 1
    guest.own.steer = walking(0)
    await wait(1)
    assert guest.own.events == host.sees(guest).events == ["shot"] * 11


async def check_each_mistake_is_named_once(home):
    said, push_error = [], properties.push_error
    properties.push_error = said.append
    try:
        host = Host(home)
        guest = await host.admit(START)
        add(add(host.level, Node3D(), name="Still"), PredictedBody())
        walker = make_walker(["Odd", FAR])
        walker.get_node("Body").inputs = ["title", "wlak", "dash_ticks"]
        walker.get_node("Body").state = ["Trigger:owner", "friend", "tags"]
        walker.steer, walker.tags = (
            lambda walker, tick: setattr(walker, "dash_ticks", 0.5),
            [0] * 999,
        )
        walker.friend = home
        host.level.add_child(walker)
        host.sees(guest).title = "still served"
        await wait(1)
    finally:
        properties.push_error = push_error
    causes = [
        *("no _gather_input or _simulate", "'title' must be a bool", "no property 'wlak'"),
        *(
            "'dash_ticks' began as int",
            "over 2000 bytes",
            "'Trigger:owner'",
            "'friend' is an object",
        ),
    ]
    assert [sum(cause in line for line in said) for cause in causes] == [1] * len(causes), said
    assert len(said) == len(causes) and guest.own.title == "still served"


@exposed
class World(SceneTree):
    async def _initialize(self):
        await run_checks(self, globals())
        self.quit()
