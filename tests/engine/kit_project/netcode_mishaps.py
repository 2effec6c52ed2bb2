"""What a game does to its nodes at awkward moments. Any error of the engine's fails the run."""

import math
import random
from unittest.mock import patch

from checks.netcode_lab import (
    BAD,
    SLOW,
    Host,
    flat,
    frames,
    make_walker,
    uneven_share,
    wait,
    walking,
)
from checks.netcode_walker import SPEED
from checks.runner import run_checks
from checks.situations import add, add_solid

import godot
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from addons.constrictor_kit.sight_filter import SightFilter
from godot import Node3D, SceneTree, Vector3, exposed

START, FAR = Vector3(0, 1, 0), Vector3(0, 1, -20)


def replicated(parent, name):
    node = add(parent, Node3D(), name=name)
    add(node, NetworkReplica(), name="Replica")
    return node


async def check_a_child_in_the_state_is_replaced(home):
    def make(data):
        walker = make_walker(data)
        add(walker, Node3D(), name="Gun")
        walker.get_node("Body").state = ["Gun:position"]
        return walker

    host = Host(home, make=make)
    guest, other = await host.admit(START, **SLOW), await host.admit(FAR, **SLOW)
    copies = [each.sees(guest) for each in (host, guest, other)]
    for copy in copies:
        copy.get_node("Gun").free()
    await wait(1)
    guns = [add(copy, Node3D(), name="Gun") for copy in copies]
    guns[0].position.x = 3
    await wait(1)
    assert [gun.position.x for gun in guns] == [3, 3, 3]
    await wait(2)
    guns[2].free()
    late = add(copies[2], Node3D(), name="Gun")
    await wait(0.5)
    assert late.position.x == 3


async def check_a_server_that_loses_a_second_is_followed_again_at_once(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    host.spawn(host, FAR).steer = walking(1)
    await wait(2)
    time = host.replication.time
    host.replication.set_physics_process(False)
    await wait(1)
    lost = godot.Engine.get_physics_frames() - time.tick

    def advance():
        time.tick = godot.Engine.get_physics_frames() - lost
        time.now_us = time.tick * time.tick_us

    time.advance = advance
    host.replication.set_physics_process(True)
    await wait(0.5)
    seen = [(seconds, guest.drawn(host)) async for seconds in frames(1.5)]
    assert uneven_share([place for _, place in seen], [each for each, _ in seen], SPEED) < 0.05


async def check_a_body_is_taken_back_from_its_driver(home):
    def make(data):
        car = make_walker(data)
        car.name, car.get_node("Body").input_peer = "Car", data[0]
        return car

    host = Host(home, make=make)
    guest = await host.admit(START, body="Car")
    real, copy = (each.level.get_node("Car") for each in (host, guest))
    real.get_node("Body").input_peer = 0
    await wait(1)
    copy.steer = walking(1)
    await wait(1)
    assert real.position.x == 0 and not copy.get_node("Body").is_owner()


async def check_an_equal_value_of_another_type_is_adopted(home):
    host = Host(home)
    guest = await host.admit(START, **SLOW)
    host.sees(guest).health = 100
    await wait(1)
    replays = guest.own.replays
    await wait(1)
    assert type(guest.own.health) is int and guest.own.replays == replays


async def check_a_level_is_left_from_within_a_tick(home):
    alone, guest = Host(home), await Host(home).admit(START, **SLOW)
    alone.spawn(alone, FAR)
    await wait(1)
    guest.own.steer = lambda walker, tick: setattr(walker, "fire", True)
    guest.own.on_shot = lambda walker: guest.root.remove_child(guest.level)
    alone.own.steer = lambda walker, tick: alone.root.remove_child(alone.level)
    runs = [walker.runs for walker in (alone.own, guest.own)]
    await wait(1)
    assert [alone.own.runs, guest.own.runs] == [runs[0], runs[1] + 1]
    alone.level.free()
    guest.level.free()


async def check_others_see_the_true_velocity(home):
    def build(level):
        level.rotation.y = math.pi / 2
        flat(level)
        ferry = add_solid(level, Vector3(12, 0.4, 12), godot.AnimatableBody3D, name="Ferry")
        ferry.position = Vector3(0, 5, 0)
        add(ferry, NetworkReplica(), name="Replica")

    host = Host(home, build)
    rider, runner = await host.admit(Vector3(0, 6.3, 0)), await host.admit(FAR)
    runner.own.steer, ferry = walking(1), host.level.get_node("Ferry")
    sail = ferry.create_tween().set_process_mode(godot.Tween.TWEEN_PROCESS_PHYSICS)
    sail.tween_property(ferry, "position:z", 40, 10)
    await wait(2)
    assert runner.sees(rider).position.z > 5 and runner.sees(rider).velocity == Vector3()
    assert rider.sees(runner).velocity.distance_to(Vector3(SPEED, 0, 0)) < 0.5


async def check_a_rocket_is_not_drawn_where_its_namesake_was(home):
    def make(data):
        if data[0] != "Rocket":
            return make_walker(data)
        rocket = Node3D()
        rocket.name = "Rocket"
        rocket.set_meta("lane", data[1])
        add(rocket, NetworkReplica(), name="Replica")
        return rocket

    host, dice, seen = Host(home, make=make), random.Random(1), {}
    guest = await host.admit(START, lag_ms=200, jitter_ms=20)
    for lane in range(1, 40):
        rocket = host.spawner.spawn(["Rocket", lane])
        rocket.position.x = lane
        async for _ in frames(dice.uniform(0.4, 0.5)):
            if (copy := guest.level.get_node_or_null("Rocket")) and copy.visible:
                seen.setdefault(copy.get_meta("lane"), copy.position.x)
        rocket.free()
    assert len(seen) > 35 and all(lane == x for lane, x in seen.items())


async def check_a_conveyor_with_a_replica_still_carries(home):
    def build(level):
        belt = add_solid(level, Vector3(40, 1, 12), constant_linear_velocity=Vector3(2, 0, 0))
        add(belt, NetworkReplica(), name="Replica")
        belt.name = "Belt"

    guest = await Host(home, build).admit(Vector3(0, 1.6, 0), **BAD)
    await wait(2)
    assert guest.own.position.x > 6 and guest.errors == []


async def check_a_replica_shrinks_to_nothing_and_is_renamed(home):
    host = Host(home)
    guest = await host.admit(START)
    real, copy = (replicated(each.level, "Coin") for each in (host, guest))
    for size in (0, 1):
        real.create_tween().tween_property(real, "scale", Vector3.ONE * size, 0.3)
        await wait(1)
        assert abs(copy.scale.x - size) < 0.002
    real.name = copy.name = "Door"
    real.position.x = 5
    replicated(host.level, "Coin")
    late = await host.admit(FAR)
    door = replicated(late.level, "Door")
    await wait(1)
    assert [(each.position.x, each.visible) for each in (copy, door)] == [(5, True)] * 2


async def check_a_peer_is_kicked_and_does_not_answer(home):
    host = Host(home)
    guest, other = await host.admit(START), await host.admit(FAR)
    host.root.multiplayer.multiplayer_peer.disconnect_peer(guest.id)
    unpolled = guest.root.multiplayer
    home.get_tree().set_multiplayer(godot.SceneMultiplayer(), guest.root.get_path())
    host.sees(other).title = "served"
    await wait(0.3)
    home.get_tree().set_multiplayer(unpolled, guest.root.get_path())
    assert other.own.title == "served"
    await wait(0.3)


async def check_a_ray_hits_nothing_in_another_world(home):
    host = Host(home)
    elsewhere = replicated(add(host.level, godot.SubViewport(), own_world_3d=True), "Target")
    add(elsewhere, RewindHitbox(), shape=godot.SphereShape3D(), position=FAR)
    await wait(0.2)
    await home.get_tree().physics_frame
    assert host.rays.cast_ray(START, FAR) == {}


async def check_pretending_to_lag_shows_nothing_behind_a_wall(home):
    def build(level):
        flat(level)
        add_solid(level, Vector3(30, 16, 1), position=Vector3(0, 0, -10))

    def make(data):
        add(walker := make_walker(data), SightFilter())
        return walker

    host = Host(home, build, make)
    cheat, victim = await host.admit(START), await host.admit(FAR)
    subscriber, ticks = cheat.replication.side._subscriber, []
    write = subscriber.write

    def acknowledge_late(tick, blocks, now_us):
        ticks.append(subscriber.tick)
        with patch.object(subscriber, "tick", ticks[-80:][0]):
            return write(tick, blocks, now_us)

    subscriber.write = acknowledge_late
    await wait(8)
    assert host.replication.round_trip(cheat.id) > 2
    assert not any([cheat.sees(victim).visible async for _ in frames(3)])


@exposed
class Mishaps(SceneTree):
    async def _initialize(self):
        await run_checks(self, globals())
        self.quit()
