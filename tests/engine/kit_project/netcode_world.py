"""NetworkReplica, rewound shots, dishonest clients and a maker's mistakes, on simulated time."""

import math
import random
import struct

import numpy as np
from checks.building import add, add_solid
from checks.netcode_lab import (
    BAD,
    HEAD,
    SLOW,
    Host,
    flat,
    make_walker,
    shape,
    walking,
)
from checks.netcode_walker import SPEED

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.netcode import properties
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from godot import Engine, Node3D, Vector2, Vector3

START, FAR = Vector3(0, 1, 0), Vector3(0, 1, -20)


def with_crate(level):
    flat(level)
    crate = add(level, godot.load("res://checks/netcode_crate.gd").new(), name="Crate")
    crate.position = Vector3(5, 0.5, 5)
    add(crate, godot.CollisionShape3D(), shape=godot.BoxShape3D())
    add(crate, NetworkReplica(), name="Replica", state=["marks", "path", "bell"])


def bytes_down(scene, guest, seconds):
    scene.wait(seconds)
    return guest.debugger.get_bytes_per_s().y


def test_a_replica_follows_and_at_rest_costs_nothing(scene, network):
    host = Host(network, with_crate)
    guest = host.admit(START, **BAD)
    real, copy = (each.level.get_node("Crate") for each in (host, guest))
    quiet, rings = bytes_down(scene, guest, 2), copy.rings
    real.marks, real.path, real.bell = [3, 4], {"to": FAR}, 1
    real.linear_velocity, real.angular_velocity = Vector3(2, 9, 0), Vector3(3, 1, 2)
    heights = [copy.position.y for _ in scene.frames(6)]
    assert (
        max(heights) > 4
        and np.abs(np.diff(heights)).max() < 12 * scene.root.get_process_delta_time()
    )
    assert copy.position.distance_to(real.position) < 0.004 and copy.freeze and not real.freeze
    assert copy.quaternion.angle_to(real.quaternion) < 0.003
    assert (list(copy.marks), dict(copy.path)) == ([3, 4], {"to": FAR})
    assert copy.rings == rings + 1, "a setter runs once for a change"
    assert quiet < 30 * 24 and bytes_down(scene, guest, 2) < 30 * 24


def with_swarm(level):
    flat(level)
    for number in range(600):
        add(add(level, Node3D(), name=f"Bee{number}"), NetworkReplica(), name="Replica")


def test_a_swarm_keeps_to_the_budget_and_starves_no_player(scene, network):
    host = Host(network, with_swarm)
    host.spawn(host, FAR).steer = walking(1)
    guest = host.admit(START, **BAD)
    bees = [host.level.get_node(f"Bee{number}") for number in range(600)]
    rates, lags = [], []
    for _ in range(40):
        for number, bee in enumerate(bees):
            bee.position += Vector3(1, number / 600, 2)
        scene.wait(0.1)
        rates.append(guest.debugger.get_bytes_per_s().y)
        lags.append((host.own.position.x - guest.drawn(host).x) / SPEED)
    scene.wait(4)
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


def test_a_spawned_replica_is_never_drawn_at_the_origin(scene, network):
    host = Host(network, make=make_thing)
    guest = host.admit(START, **BAD)
    for east in (50, 90):  # The second has the path of the first.
        rocket, seen = host.spawner.spawn(["Rocket"]), []
        rocket.position.x = east
        for _ in scene.frames(1.5):
            if (copy := guest.level.get_node_or_null("Rocket")) and copy.visible:
                seen.append(copy.position.x)
        rocket.free()
        scene.wait(1)
        assert set(seen) == {east}


def dodge(walker, tick):
    dice = random.Random(tick * 3 // Engine.physics_ticks_per_second)
    walker.walk, walker.jump = Vector2(dice.choice([-1, 1]), 0), dice.random() < 0.2


def shoot_at(scene, host, shooter, target, seconds):
    """Return the shots, and the share that the authority judged to hit the head."""
    hits, real = [], host.sees(shooter)

    def steer(walker, tick):
        walker.fire = True

    def judge(walker):
        eye = walker.global_position + HEAD
        hit = host.rays.cast_ray(eye, eye + (walker.aim - eye) * 2, walker)
        hits.append(hit.get("hitbox") == host.sees(target).get_node("Drawn/Head"))

    real.on_shot, shooter.own.steer = judge, steer
    for _ in scene.frames(seconds):
        shooter.own.aim = shooter.drawn(target) + HEAD
    shooter.own.steer = walking(0)
    scene.wait(1)
    return len(hits), sum(hits[2:]) / len(hits[2:])


def test_a_shot_at_the_drawn_head_hits(scene, network):
    host = Host(network)
    host.spawn(host, Vector3(9, 1, 0))
    shooter, target = host.admit(START, **BAD), host.admit(FAR, **BAD)
    target.own.steer = dodge
    for each in (shooter, host):
        shots, share = shoot_at(scene, host, each, target, 40)
        print("hits", shots, share)
        assert shots > 250 and share >= 0.98
    host.rays.rewind_max_s = 0.05
    assert shoot_at(scene, host, shooter, target, 10)[1] < 0.5


def test_a_client_cannot_claim_a_longer_rewind_than_its_link(scene, network):
    host = Host(network)
    guest = host.admit(START, lag_ms=40)
    host.rays.rewind_max_s, rewinds = 1.0, []
    host.sees(guest).on_shot = lambda walker: rewinds.append(host.rays.get_rewind(walker))
    simulation = guest.own.get_node("Body").simulation
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    scene.wait(2)
    honest, predict = max(rewinds), simulation.predict
    simulation.predict = lambda delta, view_us: predict(delta, view_us - 900_000)
    scene.wait(2)
    assert 0.04 < honest < max(rewinds) < honest + 0.3
    assert host.rays.get_rewind(host.sees(guest)) == 0, "outside a tick, it is the present"


def test_rays_answer_as_the_engines_do(scene, network):
    dice, hits, odd = random.Random(2), 0, []
    host = Host(network, lambda level: None)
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
        scene.wait(0.1)
        scene.tick()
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


def test_walls_stop_shots_and_capsules_do_not(scene, network):
    host = Host(network)
    shooter, target = host.spawn(host, START), host.spawner.spawn([7, FAR])
    scene.wait(0.5)
    scene.tick()
    eye, head, cast = START + HEAD, FAR + HEAD, host.rays.cast_ray
    assert cast(eye, head, shooter)["collider"] == target
    assert cast(eye, FAR * 1.2 - Vector3(0, 0.5, 0), shooter) == {}, "only hit boxes are hit"
    assert cast(eye, Vector3(math.nan, 0, 0), shooter) == {}
    target.get_node("Drawn/Head").disabled = True
    assert cast(eye, head, shooter) == {}
    target.get_node("Drawn/Head").disabled = False
    wall = add_solid(host.level, Vector3(4, 4, 1), position=Vector3(0, 1, -10))
    scene.wait(0.1)
    scene.tick()
    hit = cast(eye, head, shooter)
    assert (hit["collider"], hit["hitbox"]) == (wall, None)


def test_a_client_hits_nothing_that_is_withheld(scene, network):
    host = Host(network)
    guest, target = host.admit(START), host.spawner.spawn([7, FAR])
    for audience in (None, frozenset()):
        target.get_node("Body").show_to(audience)
        scene.wait(0.5)
        scene.tick()
        assert bool(guest.rays.cast_ray(START + HEAD, FAR + HEAD, guest.own)) == (audience is None)


def test_joining_in_mid_air_is_no_correction(network):
    guest = Host(network).admit(Vector3(0, 9, 0), **SLOW)
    assert guest.own.is_on_floor() and guest.debugger.get_corrections() == 0


def test_twice_the_ticks_are_no_faster(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    simulation = guest.own.get_node("Body").simulation
    predict, guest.own.steer = simulation.predict, walking(1)
    simulation.predict = lambda *given: (predict(*given), predict(*given))
    scene.wait(10)
    assert 8 * SPEED < host.sees(guest).position.x <= 10 * SPEED


def test_forged_inputs_gain_nothing(scene, network):
    host = Host(network)
    guest, victim = host.admit(START), host.admit(FAR)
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
        scene.tick()
        yaws.add(real.yaw)
        assert real.transform.is_finite() and real.aim.is_finite() and type(real.jump) is bool
        assert Vector2(real.velocity.x, real.velocity.z).length() < SPEED + 0.01
    assert yaws == {-4, 0, 4} and host.sees(victim).position.distance_to(FAR) < 0.01


def test_a_weapon_that_is_picked_up_is_replayed_too(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    for walker in (host.sees(guest), guest.own):
        walker.get_node("Trigger").free()
        add(walker, FireTimer(), name="Trigger", interval_s=0.3)
        walker.on_shot = lambda walker: walker.events.append("shot")
    scene.wait(1)
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    for _ in scene.frames(3.1):
        host.sees(guest).health += 1
    guest.own.steer = walking(0)
    scene.wait(1)
    assert guest.own.events == host.sees(guest).events == ["shot"] * 11


def test_each_mistake_is_named_once(scene, network):
    said, push_error = [], properties.push_error
    properties.push_error = said.append
    try:
        host = Host(network)
        guest = host.admit(START)
        add(add(host.level, Node3D(), name="Still"), PredictedBody())
        walker = make_walker(["Odd", FAR])
        walker.get_node("Body").inputs = ["title", "wlak", "dash_ticks"]
        walker.get_node("Body").state = ["Trigger:owner", "friend", "tags"]
        walker.steer, walker.tags = (
            lambda walker, tick: setattr(walker, "dash_ticks", 0.5),
            [0] * 999,
        )
        walker.friend = scene.root
        host.level.add_child(walker)
        host.sees(guest).title = "still served"
        scene.wait(1)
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
