"""SightFilter, judged by what each guest has received."""

import itertools
import math
import os
import random
import time

import numpy as np
from checks.building import add, add_solid
from checks.netcode_lab import (
    BAD,
    HEAD,
    SLOW,
    Host,
    Station,
    flat,
    make_walker,
    walking,
)

import godot
from addons.constrictor_kit.netcode.sight_survey import survey_of
from addons.constrictor_kit.network_replica import NetworkReplica
from addons.constrictor_kit.sight_filter import SightFilter
from constrictor_kit.arrays import UP
from constrictor_kit.deltas import DeltaReceiver
from godot import Engine, Node3D, Vector2, Vector3

VIEWPOINT, BEHIND_WALL, IN_THE_OPEN = Vector3(0, 1, 8), Vector3(3, 1, -8), Vector3(4, 1, 16)
NOWHERE = Vector3(0, 1, -500)


def walled(level):
    flat(level)
    add_solid(level, Vector3(30, 5, 0.2), name="Wall", position=Vector3(0, 2.5, 0))


def add_synchronizer(parent, *names):
    config = godot.SceneReplicationConfig()
    for name in names:
        config.add_property(f".:{name}")
    return add(parent, godot.MultiplayerSynchronizer(), name="Sync", replication_config=config)


def make(data):
    """The words of its name choose what it is made of. A number is a guest's walker."""
    if isinstance(data[0], int):
        made = make_walker(data)
    else:
        made = godot.StaticBody3D()
        made.name, made.position = data
        add(made, godot.CollisionShape3D(), shape=godot.CapsuleShape3D())
        if "kit" in made.name:
            add(made, NetworkReplica(), name="Body")
        if "stock" in made.name:
            add_synchronizer(made, "editor_description" if "kit" in made.name else "position")
    add(made, SightFilter(), name="Sight")
    return made


def put(host, name, place):
    """The spawner's data reaches everyone, so the place is not in it."""
    host.spawner.spawn_function = lambda data: make([data[0], place])
    made = host.spawner.spawn([name, NOWHERE])
    host.spawner.spawn_function = host.make
    return made


def tap(guest):
    """Return a list that gains every record of every snapshot that the guest decodes."""
    receiver, heard = guest.replication.side._subscriber.receiver, []
    read = receiver.read

    def tapped(*arguments):
        heard.extend(news := read(*arguments))
        return news

    receiver.read = tapped
    return heard


def told(heard, node):
    """Return the distinct states of a host's node that are among those records."""
    key = node.get_node("Body").synced.trail.key
    return {tuple(news.columns) for news in heard if news.key == key and news.layout}


def has(guest, node):
    copy = guest.level.get_node_or_null(node.name)
    return bool(copy and copy.visible and copy.position.distance_to(node.position) < 0.01)


def start(network, **link):
    host = Host(network, walled, make)
    return host, host.admit(VIEWPOINT, **link)


def test_a_hidden_enemy_is_in_no_snapshot(scene, network):
    host, guest = start(network, **BAD)
    heard = tap(guest)
    enemy = host.admit(BEHIND_WALL, **BAD)
    real = host.sees(enemy)
    enemy.own.steer = walking(0, 1)
    scene.wait(3)
    assert real.position.z > -0.7 and enemy.own.visible
    assert not told(heard, real) and not guest.sees(enemy).visible
    assert not real.get_node("Sight").is_seen_by(guest.id)
    assert real.get_node("Sight").is_seen_by(enemy.id) and real.get_node("Sight").is_seen_by(1)
    host.level.get_node("Wall").free()
    enemy.own.steer = walking(0)
    scene.wait(1.5)
    assert told(heard, real) and has(guest, real) and real.get_node("Sight").is_seen_by(guest.id)


def test_nothing_leaks_at_a_spawn_or_a_join(scene, network):
    host, guest = start(network, **SLOW)
    heard, spawned = tap(guest), []
    guest.spawner.spawned.connect(lambda node: spawned.append(node.name))
    hidden = [put(host, name, BEHIND_WALL) for name in ("kit", "stock", "kit stock")]
    seen = [put(host, f"seen {node.name}", IN_THE_OPEN) for node in hidden]
    scene.wait(1)
    assert all(has(guest, node) for node in seen) and told(heard, seen[0])
    assert sorted(spawned) == ["kit", *sorted(node.name for node in seen)]
    assert not told(heard, hidden[0]) and not told(heard, hidden[2])

    news, build = [], host.build

    def listening(level):
        build(level)
        level.child_entered_tree.connect(lambda node: news.append(node.name))

    host.build, sender = listening, host.replication.side._welcome
    sent = set()

    def welcome(peer, now_us):
        publisher = sender(peer, now_us)
        write, reader, ticks = publisher.sender.write, DeltaReceiver(), host.replication.time

        def tapped(*arguments):
            written = write(*arguments)
            news = reader.read(written[0], 0, ticks.tick, publisher.sender.acknowledged)
            sent.update(each.key for each in news if each.layout)
            return written

        publisher.sender.write = tapped
        return publisher

    host.replication.side._welcome = welcome
    late = host.admit(Vector3(-3, 1, 8), **SLOW)
    assert (
        all(has(late, node) for node in seen) and seen[0].get_node("Body").synced.trail.key in sent
    )
    assert "seen stock" in news and not {"stock", "kit stock"} & set(news)
    assert not sent & {hidden[at].get_node("Body").synced.trail.key for at in (0, 2)}


def test_a_teleport_does_not_linger(scene, network):
    host, guest = start(network, **SLOW)
    kit, stock = put(host, "kit", IN_THE_OPEN), put(host, "stock", IN_THE_OPEN)
    heard = tap(guest)
    scene.wait(1)
    before, copy = told(heard, kit), guest.level.get_node("stock")
    kit.get_node("Body").teleport(BEHIND_WALL)
    stock.position = BEHIND_WALL
    stock.get_node("Sight").forget()
    for _ in scene.frames(1):
        assert not copy or copy.position == IN_THE_OPEN
    assert before and told(heard, kit) == before
    assert not copy and not guest.level.get_node("kit").visible


def test_each_kind_lingers_goes_and_comes_back(scene, network):
    host, guest = start(network, **BAD)
    things = [put(host, name, IN_THE_OPEN) for name in ("kit", "stock", "kit stock")]
    for turn in range(3):
        scene.wait(1.5)
        assert all(has(guest, thing) for thing in things)
        screen = add_solid(host.level, Vector3(30, 5, 0.2), position=Vector3(0, 2.5, 12))
        scene.wait(0.3)
        assert all(thing.get_node("Sight").is_seen_by(guest.id) for thing in things)
        scene.wait(1.5)
        assert not any(has(guest, thing) for thing in things)
        assert not guest.level.has_node("stock") and not guest.level.has_node("kit stock")
        for thing in things:
            thing.position.x = turn
        screen.free()
    assert not things[1].get_node("Sync").is_processing_internal()


def test_the_makers_own_visibility_still_counts(scene, network):
    host, guest = start(network)
    thing, allowed = put(host, "stock", IN_THE_OPEN), []
    thing.get_node("Sync").add_visibility_filter(lambda peer: peer in allowed)
    scene.wait(0.5)
    assert not has(guest, thing)
    allowed.append(guest.id)
    scene.wait(0.5)
    assert has(guest, thing)
    thing.get_node("Sync").public_visibility = False
    scene.wait(0.5)
    assert not has(guest, thing)


def test_each_export_takes_effect_in_play(scene, network):
    host, guest = start(network)
    things = [put(host, name, BEHIND_WALL) for name in ("kit", "stock")]
    changes = {"enabled": False, "always_shown_to": [guest.id], "collision_mask": 2, "top_m": 12.0}
    changes |= {"radius_m": 40.0}

    def shown_with(**values):
        for thing, (name, value) in itertools.product(things, values.items()):
            setattr(thing.get_node("Sight"), name, value)
        scene.wait(1)
        return {has(guest, thing) for thing in things}

    for name, value in changes.items():
        usual = getattr(things[0].get_node("Sight"), name)
        assert shown_with(**{name: value}) == {True}, name
        assert shown_with(**{name: usual}) == {False}, name
    assert shown_with(collision_mask=2, range_m=10.0) == {False}
    assert shown_with(collision_mask=1, range_m=100.0, eye_height_m=20.0) == {False}
    host.sees(guest).get_node("Sight").eye_height_m = 20.0
    assert shown_with() == {True}
    host.sees(guest).get_node("Sight").free()
    assert shown_with() == {True}
    assert shown_with(eye_height_m=0.7) == {False}
    for thing in things:
        thing.get_node("Sight").free()
    assert shown_with() == {True}


def test_a_peer_looks_from_each_body_and_from_none(scene, network):
    host, guest = start(network)
    near, far = put(host, "kit near", IN_THE_OPEN), put(host, "kit far", BEHIND_WALL)
    drone = put(host, "stock", Vector3(-5, 1, -8))
    drone.get_node("Sight").input_peer = guest.id
    scene.wait(1)
    assert has(guest, near) and has(guest, far) and has(guest, drone)
    host.sees(guest).free()
    drone.get_node("Sight").input_peer = 0
    scene.wait(1)
    assert not any(has(guest, each) for each in (near, far, drone))
    drone.name = str(guest.id)
    scene.wait(1)
    assert has(guest, far) and not has(guest, near)


def test_characters_block_nothing(scene, network):
    host, guest = start(network)
    thing = put(host, "kit", BEHIND_WALL)
    host.level.get_node("Wall").free()
    add_solid(host.level, Vector3(30, 5, 1), godot.CharacterBody3D, position=Vector3(0, 2.5, 0))
    scene.wait(1)
    assert has(guest, thing)


def test_what_is_attached_later_is_withheld_too(scene, network):
    host, guest = start(network)
    thing, heard = put(host, "kit", BEHIND_WALL), tap(guest)
    scene.wait(0.5)
    hand = add(thing, Node3D(), name="Hand")
    add(hand, NetworkReplica(), name="Body")
    scene.wait(0.5)
    assert not told(heard, hand)
    hand.reparent(host.level)
    scene.wait(0.5)
    assert told(heard, hand)


def test_a_guests_own_synchronizer_still_reaches_the_host(scene, network):
    def with_controls(data):
        made = make(data)
        add_synchronizer(made, "editor_description").set_multiplayer_authority(data[0])
        return made

    host = Host(network, walled, with_controls)
    guest = host.admit(VIEWPOINT)
    guest.own.editor_description = "pressed"
    scene.wait(0.5)
    assert host.sees(guest).editor_description == "pressed"


def test_with_no_rays_to_spend_all_in_range_is_shown(scene, network):
    host, guest = start(network)
    near, far = put(host, "kit near", BEHIND_WALL), put(host, "kit far", Vector3(0, 1, -300))
    scene.wait(1)
    assert not has(guest, near)
    survey_of(host.replication).rays_per_tick = 0
    scene.wait(1.2)
    assert has(guest, near) and not has(guest, far)


def test_a_peeker_finds_the_enemy_already_there(scene, network):
    host = Host(network, walled, make)
    guest = host.admit(Vector3(10, 1, 1), **BAD)
    thing = host.sees(host.admit(Vector3(15, 1, -8)))
    scene.wait(1)
    assert not has(guest, thing)
    guest.own.steer = walking(1)
    for _ in scene.frames(2):
        assert guest.own.position.x < 14.9 or has(guest, thing)
    assert guest.own.position.x > 15


def test_each_mistake_has_a_warning(scene):
    def warnings(parent):
        return " ".join(parent.get_node("Sight")._get_configuration_warnings())

    for word, values in {
        "Mask": {"collision_mask": 0},
        "Range": {"range_m": 0.0},
        "Top must": {"bottom_m": 2.0},
        "1.00 m": {"top_m": 0.75},
        "Eye Height is": {"eye_height_m": 1.6},
        "Input Peer": {"input_peer": 5},
        "Always": {"always_shown_to": [0]},
    }.items():
        walker = add(scene.root, make([7, VIEWPOINT]))
        assert not warnings(walker)
        for name, value in values.items():
            setattr(walker.get_node("Sight"), name, value)
        assert word in warnings(walker)
        walker.free()
    bare = add(scene.root, make(["bare", VIEWPOINT]))
    add(bare, SightFilter())
    add(scene.root, SightFilter(), name="Sight")
    assert "Nothing sends" in warnings(bare) and "two" in warnings(bare)
    assert "Node3D" in warnings(scene.root)
    scene.wait(0.2)


def town(level):
    """Forty walls in a yard 60 m across. One in four is low enough to jump and see over."""
    flat(level)
    dice = random.Random(2)
    for turn in range(4):
        side = Vector3(0, 3, 30).rotated(Vector3.UP, turn * math.pi / 2)
        add_solid(level, Vector3(1, 6, 62) if turn % 2 else Vector3(62, 6, 1), position=side)
    for number in range(40):
        size = Vector3(dice.uniform(4, 12), 4 if number % 4 else 2.2, 0.4)
        place = Vector3(dice.uniform(-27, 27), size.y / 2, dice.uniform(-27, 27))
        add_solid(level, size, position=place, rotation=Vector3(0, dice.uniform(0, 3), 0))


def roaming(seed):
    """It runs, stands and jumps, and turns on the spot about once a second."""

    def steer(walker, tick):
        dice = random.Random(seed * 10_000 + (tick + 7 * seed) // 50)
        walker.yaw, walker.jump = dice.uniform(-3, 3), (tick + 13 * seed) % 170 == 0
        walker.walk = Vector2(0, -1 if dice.random() < 0.8 else 0)

    return steer


def measure(scene, network, players, seconds):
    """Return the share of enemies in sight that were not shown, and of the others withheld.

    An enemy is in sight if a ray from the guest's own predicted eyes reaches its head, chest,
    knees or either shoulder, either where the host has it or where the guest would draw it.
    """
    host, dice = Host(network, town, make), random.Random(3)
    guests = [Station(network, town, make, host, **BAD) for _ in range(players)]
    scene.until(lambda: len(host.root.multiplayer.get_peers()) == players)
    for guest in guests:
        host.spawn(guest, Vector3(dice.uniform(-27, 27), 6, dice.uniform(-27, 27)))
    scene.wait(3)
    ray = add(host.level, godot.RayCast3D(), enabled=False, top_level=True)
    for seed, guest in enumerate(guests):
        guest.own.steer = roaming(seed)
        ray.add_exception(host.sees(guest))
    scene.wait(2)
    survey, spent_ns = survey_of(host.replication), []
    host.replication.snapshot_due.disconnect(survey._survey)

    def timed():
        began_ns = time.thread_time_ns()
        survey._survey()
        spent_ns.append(time.thread_time_ns() - began_ns)

    host.replication.snapshot_due.connect(timed)
    reals, past, counts = [host.sees(guest) for guest in guests], {}, np.zeros((2, 2), int)
    bodies = [[guest.sees(other).get_node("Body") for other in guests] for guest in guests]
    ticks, others = seconds * Engine.physics_ticks_per_second, ~np.eye(players, dtype=bool)
    for _ in range(ticks):
        scene.tick()
        now = past[host.replication.time.tick] = np.array([tuple(real.position) for real in reals])
        views = (
            guest.replication.side._view_us // host.replication.time.tick_us for guest in guests
        )
        places = np.array([(now, past.get(view, now)) for view in views]).swapaxes(1, 2)
        eyes = np.array([tuple(guest.own.position + HEAD) for guest in guests])[:, None, None]
        aside = (places - eyes)[..., ::-1] * (1, 0, -1) + 1e-9
        aside *= 0.4 / np.linalg.norm(aside, axis=-1, keepdims=True)
        offsets = UP * 0.8, UP * 0, UP * -0.6, UP * 0.4 + aside, UP * 0.4 - aside
        ends = np.concatenate([places + offset for offset in offsets], axis=2)
        starts = np.broadcast_to(eyes, ends.shape)
        blocked = godot.batch.cast_rays(ray, starts.reshape(-1, 3), ends.reshape(-1, 3)).found
        in_sight = ~blocked.reshape(ends.shape[:3]).all(axis=2)
        shown = np.array([[body.is_shown() for body in row] for row in bodies])
        np.add.at(counts, (in_sight[others].astype(int), shown[others].astype(int)), 1)
    late, withheld = counts[1, 0] / counts[1].sum(), counts[0, 0] / counts[0].sum()
    print(f"{players} players: late {late:.3%} of {counts[1].sum()}, ", end="")
    print(f"withheld {withheld:.1%} of {counts[0].sum()}, ", end="")
    mean_ms, slow_ms = sum(spent_ns) / ticks / 1e6, np.quantile(spent_ns, 0.99) / 1e6
    print(f"{mean_ms:.3f} ms a tick, 99% of snapshots under {slow_ms:.2f} ms")
    return late, withheld


def test_wanderers_appear_in_time_and_are_mostly_withheld(scene, network):
    """So short a run is noisy. For steady figures, set WANDERERS="8 60": players and seconds."""
    late, withheld = measure(scene, network, *map(int, os.environ.get("WANDERERS", "6 20").split()))
    assert late < 0.015 and withheld > 0.5
