"""What the bytes that reach a client do not hold."""

import dataclasses
import struct

import numpy as np

from constrictor.core import streams
from constrictor.match.state import PendingDamage
from constrictor.server.outbox import Channel
from constrictor.server.replication import item_updates
from constrictor.server.replication.fog_of_war import RAYS_PER_TICK_MAX
from constrictor.shared import zones
from constrictor.shared.commands import DROP, FIRE, SPRINT, Intent
from constrictor.shared.events import Corpse, Ended
from constrictor.testing.box_world import flat_layout
from constrictor.wire import packets
from constrictor.wire.grid import Grid
from constrictor.wire.messages import SERVER_MESSAGES, WatchNext
from constrictor_kit.bad_link import Conditions
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.timed import Shrink
from support.memory_game import MemoryGame

WALL = ((-40, 0, -0.5), (40, 9, 0.5))
SEED = 0x0123456789ABCDEF_FEDCBA9876543210


def snapshots(client):
    return [
        packets.decode_snapshot(data)
        for channel, data in client.received
        if channel is Channel.SNAPSHOT
    ]


def messages_to(client):
    return [
        SERVER_MESSAGES.decode(data)
        for channel, data in client.received
        if channel is Channel.RELIABLE
    ]


def walled(*places, rules=(), **client):
    layout = flat_layout(300, spawns=[(x, 0, -250) for x in (-30, -10, 10, 30)])
    game = MemoryGame(dict(rules), boxes=[WALL], layout=layout, min_players=len(places), seed=SEED)
    clients = game.start(len(places), **client)
    for client, place in zip(clients, places, strict=True):
        client.body["position"] = place
    game.run(2)
    for client in clients:
        client.received.clear()
    return game, clients


def test_no_later_zone_and_no_secret_is_sent():
    game = MemoryGame({"loot": {"filled_share": 1}}, min_players=2, seed=SEED)
    client, _ = game.start(2)
    game.run(1)
    stream = b"".join(data for _, data in client.received)
    circles = zones.plan_circles(game.config.rules.zone, game.config.layout, game.state.zone_secret)
    sent = [
        any(struct.pack(form, c.x) in stream for form in (">d", "<d", ">f", "<f"))
        for c in circles[1:]
    ]
    assert sent == [True] + [False] * 6
    root = secret_from_seed(SEED)
    for secret in (root, streams.derive(root, "match 0"), game.state.zone_secret):
        assert secret[:6] not in stream
        assert secret[::-1][:6] not in stream


def test_nothing_public_depends_on_the_zone_s_secret(monkeypatch):
    """So nothing public can give it away: with another secret, only the zone's messages differ."""

    def traffic():
        game = MemoryGame(
            {"loot": {"filled_share": 1}, "royale": {"plane": True}}, min_players=2, seed=SEED
        )
        client, _ = game.start(2)
        client.body["position"], client.body["stance"] = (0, 0, 0), 4
        client.pilot.intent = Intent(FIRE)
        game.run(1)
        return [data for _, data in client.received]

    first, derive = traffic(), streams.derive
    monkeypatch.setattr(streams, "derive", lambda s, why: derive(s, why + "!" * (why == "zones")))
    differing = [SERVER_MESSAGES.decode(a) for a, b in zip(first, traffic(), strict=True) if a != b]
    assert [type(message).__name__ for message in differing] == ["Started", "Shrink"]


def test_a_steered_zone_is_caught_at_the_end():
    for nudge_m, fair in ((0, True), (0.5, False)):
        game = MemoryGame(min_players=2)
        client, _ = game.start(2)
        zone = game.state.zone
        moved = dataclasses.replace(zone, target=zone.target._replace(x=zone.target.x + nudge_m))
        game.host.outbox.tell(game.host.slots, moved)
        game.host.stop("Over.")
        game.run(0.1)
        assert [type(m) for m in messages_to(client) if isinstance(m, Shrink | Ended)] == [
            Shrink,
            Shrink,
            Ended,
        ]
        assert client.view.zones_were_fair is fair


def test_a_hidden_enemy_is_heard_only_coarsely_and_leaves_no_trace():
    game, (viewer, hidden, _) = walled((0, 0, 8), (1, 0, -5), (250, 0, 0))
    for intent in (Intent(FIRE, right=1), Intent(DROP), Intent()):
        hidden.pilot.intent = intent
        game.run(0.8)
    game.state.pending_damage.append(PendingDamage(hidden.player, None, "fall", 500))
    game.run(1)
    assert not any(len(snapshot.poses) for snapshot in snapshots(viewer))
    effects = np.concatenate([snapshot.effects for snapshot in snapshots(viewer)])
    assert set(effects["kind"]) == {packets.HIDDEN_SHOT, packets.HIDDEN_STEP}
    assert set(effects["player"]) == {packets.NO_PLAYER}
    assert np.abs(Grid(game.config.layout).unpack(effects["position"]) - (6, 6, -6)).max() < 0.02
    assert {type(message).__name__ for message in messages_to(viewer)} == {
        "Casualty",
        "Scores",
        "Status",
    }
    assert any(isinstance(message, Corpse) for message in messages_to(hidden))
    viewer.body["position"] = 0, 0, -20
    game.run(1)
    assert (viewer.view.items["kind"] > 0).sum() == 2


def test_an_enemy_is_known_before_they_round_the_corner():
    game, (viewer, runner) = walled((38, 0, 15), (20, 0, -3), link=Conditions(200))
    assert not len(viewer.view.avatars)
    runner.pilot.intent = Intent(SPRINT, forward=1, yaw_rad=-np.pi / 2)
    game.run_until(lambda: len(viewer.view.avatars), 5)
    assert 33 < viewer.view.avatars["position"][0, 0] < 39


def test_a_spectator_knows_what_the_watched_player_does_and_may_watch_only_teammates():
    places = (0, 0, 8), (-9, 0, 20), (0, 0, -8), (9, 0, -20)
    game, (dead, mate, *_) = walled(*places, rules={"royale": {"squad_size": 2}})
    game.state.bodies["stance"][dead.player] = 0
    for _ in range(3):
        dead.request(WatchNext(1))
        game.run(0.3)
    assert {snapshot.subject for snapshot in snapshots(dead)} == {mate.player}
    assert {player for s in snapshots(dead) for player in s.poses["player"]} == {mate.player}


def test_a_crowd_keeps_to_its_budgets_of_rays_and_bytes():
    pillars = [
        ((x, 0, z), (x + 6, 5, z + 6)) for x in range(-60, 60, 40) for z in range(-60, 60, 40)
    ]
    game = MemoryGame(
        {"health": {"refill": True}},
        mode="deathmatch",
        boxes=pillars,
        layout=flat_layout(75),
        bots=99,
        bot_latency_s=0.03,
    )
    (client,) = game.start(1, pilot="auto", fps=30)
    game.run(2)
    client.received.clear()
    client.sent.clear()
    rays, replicator = [], game.host.replicator
    game.after_tick = lambda: rays.append(
        replicator.sight.rays_cast + replicator.item_updates.rays_cast
    )
    game.run(1)
    assert 100 < max(rays) <= RAYS_PER_TICK_MAX + item_updates.RAYS_PER_TICK_MAX == 1000
    assert len(client.view.avatars) > 60
    assert max(len(data) for _, data in client.received) <= packets.PACKET_BYTES_MAX
    assert sum(len(data) + 13 for _, data in client.received) < 30_000
    assert sum(len(data) + 13 for data in client.sent) < 4_000
