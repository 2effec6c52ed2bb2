"""A replay tells the HUD what a match did."""

import io

from constrictor.core.text import isolated
from constrictor.interface import advice
from constrictor.interface.career import Summary
from constrictor.interface.landmarks import landmarks
from constrictor.match.mechanics import pure_mechanics
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import verify
from constrictor.shared import body
from constrictor.shared.commands import FRAG, Intent
from constrictor.wire.messages import Mark
from support.memory_game import MemoryGame
from support.recordings import BUILD, record

WIN = Summary(1, True, 4, 500, 2, 60, 300)


def test_a_replay_shows_tiers_and_a_throw():
    game = MemoryGame(mode="practice", min_players=1)
    files = record(game)
    (ann,) = game.start(1)
    ann.body["frags"], ann.body["tiers"][0], ann.pilot.intent = 2, 3, Intent(FRAG)
    game.run(0.5)
    ann.pilot.intent = Intent()
    game.run(0.5)
    player = watched(game, files[0])
    view, tasks = player.view, set()
    while player.now_us < player.recording.end_us:
        player.advance(50_000)
        tasks.add(int(view.body["task"]))
    assert body.THROWING in tasks and (view.body["frags"], view.body["tiers"][0]) == (1, 3)
    assert set(view.item_tiers) == {0, 1, 2, 3, 4} and len(view.avatars) == 7
    assert "frag" in {entity.kind for entity in view.entities.values()}


def watched(game, file):
    game.host.stop("")
    return ReplayPlayer(Recording(io.BytesIO(file.getvalue())), game.config.layout)


def test_a_replay_shows_the_pings_of_whichever_side_is_followed():
    game = MemoryGame({"royale": {"squad_size": 2}}, min_players=3)
    files = record(game)
    ann, bob, cat = game.start(3)
    sniper = ann.view.armoury.item_names.index("sniper")
    ann.request(Mark((4, 0, 8), "loot", sniper, 4))
    bob.request(Mark((0, 0, 0), "loot", 255))  # No such item, which must not spoil the file.
    cat.request(Mark((-8, 2, 0), "enemy"))
    game.bystanders(ann, bob, cat)
    game.run(6.5)
    player = watched(game, files[0])
    assert list(
        verify(player.recording, game.config.layout, game.config.world, pure_mechanics(), BUILD)
    ) == [0, 1, 2]

    def pings(followed, seconds):
        player.followed = followed.player
        player.seek(player.start_us + round(seconds * 1e6))
        return [mark for mark in landmarks(player.view) if mark.kind.endswith("ping")]

    squad_s = [("loot_ping", (4, 0, 8), "Legendary sniper"), ("ping", (0, 0, 0), "")]
    assert pings(bob, 6.4) == pings(ann, 1) == squad_s
    assert pings(cat, 1) == [("enemy_ping", (-8, 3, 0), "")]
    assert pings(cat, 6.4) == pings(ann, 0) == []


def test_a_replay_recaps_a_knock_down_and_the_bleeding_that_follows_it():
    game = MemoryGame({"royale": {"squad_size": 2}, "health": {"bleed_out_s": 1}}, min_players=3)
    files = record(game)
    ann, _, cat = game.start(3)
    cat.body["position"] = ann.body["position"] + (0, 0, 25)
    game.hit(cat, ann, 41)
    game.hit(ann, cat, 500)
    game.run(1.5)
    player = watched(game, files[0])
    shown = []
    while player.now_us < player.recording.end_us:
        player.advance(100_000)
        shown.append((advice.banner(player.view, "").title, advice.recap_line(player.view)))
    line = "Common rifle from 25 m  ·  they had 59 health left"
    fates = [
        f"{isolated('P0')} was {f} by {isolated('P2')}" for f in ("knocked down", "eliminated")
    ]
    assert list(dict.fromkeys(shown)) == [("", ""), *((fate, line) for fate in fates)]
