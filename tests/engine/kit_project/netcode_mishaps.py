"""What a game does to its nodes at awkward moments. Any error of the engine's fails a test."""

import math
import random
from unittest.mock import patch

from checks.building import add, add_solid
from checks.netcode_lab import (
    BAD,
    SLOW,
    Host,
    flat,
    make_walker,
    uneven_share,
    walking,
)
from checks.netcode_walker import SPEED

import godot
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from addons.constrictor_kit.sight_filter import SightFilter
from godot import Node3D, Vector3

START, FAR = Vector3(0, 1, 0), Vector3(0, 1, -20)


def replicated(parent, name):
    node = add(parent, Node3D(), name=name)
    add(node, NetworkReplica(), name="Replica")
    return node


def test_a_child_in_the_state_is_replaced(scene, network):
    def make(data):
        walker = make_walker(data)
        add(walker, Node3D(), name="Gun")
        walker.get_node("Body").state = ["Gun:position"]
        return walker

    host = Host(network, make=make)
    guest, other = host.admit(START, **SLOW), host.admit(FAR, **SLOW)
    copies = [each.sees(guest) for each in (host, guest, other)]
    for copy in copies:
        copy.get_node("Gun").free()
    scene.wait(1)
    guns = [add(copy, Node3D(), name="Gun") for copy in copies]
    guns[0].position.x = 3
    scene.wait(1)
    assert [gun.position.x for gun in guns] == [3, 3, 3]
    scene.wait(2)
    guns[2].free()
    late = add(copies[2], Node3D(), name="Gun")
    scene.wait(0.5)
    assert late.position.x == 3


def test_a_server_that_loses_a_second_is_followed_again_at_once(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    host.spawn(host, FAR).steer = walking(1)
    scene.wait(2)
    time = host.replication.time
    host.replication.set_physics_process(False)
    scene.wait(1)
    lost = godot.Engine.get_physics_frames() - time.tick

    def advance():
        time.tick = godot.Engine.get_physics_frames() - lost
        time.now_us = time.tick * time.tick_us

    time.advance = advance
    host.replication.set_physics_process(True)
    scene.wait(0.5)
    seen = [(seconds, guest.drawn(host)) for seconds in scene.frames(1.5)]
    assert uneven_share([place for _, place in seen], [each for each, _ in seen], SPEED) < 0.05


def test_a_body_is_taken_back_from_its_driver(scene, network):
    def make(data):
        car = make_walker(data)
        car.name, car.get_node("Body").input_peer = "Car", data[0]
        return car

    host = Host(network, make=make)
    guest = host.admit(START, body="Car")
    real, copy = (each.level.get_node("Car") for each in (host, guest))
    real.get_node("Body").input_peer = 0
    scene.wait(1)
    copy.steer = walking(1)
    scene.wait(1)
    assert real.position.x == 0 and not copy.get_node("Body").is_owner()


def test_an_equal_value_of_another_type_is_adopted(scene, network):
    host = Host(network)
    guest = host.admit(START, **SLOW)
    host.sees(guest).health = 100
    scene.wait(1)
    replays = guest.own.replays
    scene.wait(1)
    assert type(guest.own.health) is int and guest.own.replays == replays


def test_a_level_is_left_from_within_a_tick(scene, network):
    alone, guest = Host(network), Host(network).admit(START, **SLOW)
    alone.spawn(alone, FAR)
    scene.wait(1)
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    guest.own.on_shot = lambda walker: guest.root.remove_child(guest.level)
    alone.own.steer = lambda walker, tick: alone.root.remove_child(alone.level)
    runs = [walker.runs for walker in (alone.own, guest.own)]
    scene.wait(1)
    assert [alone.own.runs, guest.own.runs] == [runs[0], runs[1] + 1]
    alone.level.free()
    guest.level.free()


def test_others_see_the_true_velocity(scene, network):
    def build(level):
        level.rotation.y = math.pi / 2
        flat(level)
        ferry = add_solid(level, Vector3(12, 0.4, 12), godot.AnimatableBody3D, name="Ferry")
        ferry.position = Vector3(0, 5, 0)
        add(ferry, NetworkReplica(), name="Replica")

    host = Host(network, build)
    rider, runner = host.admit(Vector3(0, 6.3, 0)), host.admit(FAR)
    runner.own.steer, ferry = walking(1), host.level.get_node("Ferry")
    sail = ferry.create_tween().set_process_mode(godot.Tween.TWEEN_PROCESS_PHYSICS)
    sail.tween_property(ferry, "position:z", 40, 10)
    scene.wait(2)
    assert runner.sees(rider).position.z > 5 and runner.sees(rider).velocity == Vector3()
    assert rider.sees(runner).velocity.distance_to(Vector3(SPEED, 0, 0)) < 0.5


def test_a_rocket_is_not_drawn_where_its_namesake_was(scene, network):
    def make(data):
        if data[0] != "Rocket":
            return make_walker(data)
        rocket = Node3D()
        rocket.name = "Rocket"
        rocket.set_meta("lane", data[1])
        add(rocket, NetworkReplica(), name="Replica")
        return rocket

    host, dice, seen = Host(network, make=make), random.Random(1), {}
    guest = host.admit(START, lag_ms=200, jitter_ms=20)
    for lane in range(1, 40):
        rocket = host.spawner.spawn(["Rocket", lane])
        rocket.position.x = lane
        for _ in scene.frames(dice.uniform(0.4, 0.5)):
            if (copy := guest.level.get_node_or_null("Rocket")) and copy.visible:
                seen.setdefault(copy.get_meta("lane"), copy.position.x)
        rocket.free()
    assert len(seen) > 35 and all(lane == x for lane, x in seen.items())


def test_a_conveyor_with_a_replica_still_carries(scene, network):
    def build(level):
        belt = add_solid(level, Vector3(40, 1, 12), constant_linear_velocity=Vector3(2, 0, 0))
        add(belt, NetworkReplica(), name="Replica")
        belt.name = "Belt"

    guest = Host(network, build).admit(Vector3(0, 1.6, 0), **BAD)
    scene.wait(2)
    assert guest.own.position.x > 6 and guest.errors == []


def test_a_replica_shrinks_to_nothing_and_is_renamed(scene, network):
    host = Host(network)
    guest = host.admit(START)
    real, copy = (replicated(each.level, "Coin") for each in (host, guest))
    for size in (0, 1):
        real.create_tween().tween_property(real, "scale", Vector3.ONE * size, 0.3)
        scene.wait(1)
        assert abs(copy.scale.x - size) < 0.002
    real.name = copy.name = "Door"
    real.position.x = 5
    replicated(host.level, "Coin")
    late = host.admit(FAR)
    door = replicated(late.level, "Door")
    scene.wait(1)
    assert [(each.position.x, each.visible) for each in (copy, door)] == [(5, True)] * 2


def test_a_peer_is_kicked_and_does_not_answer(scene, network):
    host = Host(network)
    guest, other = host.admit(START), host.admit(FAR)
    host.root.multiplayer.multiplayer_peer.disconnect_peer(guest.id)
    unpolled = guest.root.multiplayer
    scene.tree.set_multiplayer(godot.SceneMultiplayer(), guest.root.get_path())
    host.sees(other).title = "served"
    scene.wait(0.3)
    scene.tree.set_multiplayer(unpolled, guest.root.get_path())
    assert other.own.title == "served"
    scene.wait(0.3)


def test_a_ray_hits_nothing_in_another_world(scene, network):
    host = Host(network)
    elsewhere = replicated(add(host.level, godot.SubViewport(), own_world_3d=True), "Target")
    add(elsewhere, RewindHitbox(), shape=godot.SphereShape3D(), position=FAR)
    scene.wait(0.2)
    scene.tick()
    assert host.rays.cast_ray(START, FAR) == {}


def test_pretending_to_lag_shows_nothing_behind_a_wall(scene, network):
    def build(level):
        flat(level)
        add_solid(level, Vector3(30, 16, 1), position=Vector3(0, 0, -10))

    def make(data):
        add(walker := make_walker(data), SightFilter())
        return walker

    host = Host(network, build, make)
    cheat, victim = host.admit(START), host.admit(FAR)
    subscriber, ticks = cheat.replication.side._subscriber, []
    write = subscriber.write

    def acknowledge_late(tick, blocks, now_us):
        ticks.append(subscriber.tick)
        with patch.object(subscriber, "tick", ticks[-80:][0]):
            return write(tick, blocks, now_us)

    subscriber.write = acknowledge_late
    scene.wait(8)
    assert host.replication.round_trip(cheat.id) > 2
    assert not any(cheat.sees(victim).visible for _ in scene.frames(3))
