"""The table of entities: who is told of one, and what a recording keeps."""

import dataclasses

import pytest

from benchmarks.forgery import read, rewritten
from constrictor.core.schema import ValidationError
from constrictor.core.ticks import tick_start_us
from constrictor.match.entity_table import ADDED_MAX, EntityTable
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.modes import Deathmatch
from constrictor.replay.container import RecordingError
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import Mismatch, verify
from constrictor.shared.entities import ENTITIES_MAX, Entity, EntityChanged
from constrictor.testing.box_world import BoxWorld
from support import recordings
from support.bot_sandbox import BotSandbox
from support.memory_game import MemoryGame

WALL = ((-1, 0, -50), (1, 9, 50))


def kinds(client):
    return sorted(entity.kind for entity in client.view.entities.values())


def test_only_changes_are_reported_and_a_row_is_not_reused_before_its_removal_is():
    table = EntityTable()
    table["flag"] = Entity("flag")
    assert table.take_changes() == [EntityChanged(0, Entity("flag"))]
    table["flag"] = Entity("flag")
    assert table.take_changes() == []
    del table["flag"]
    table["flag"] = Entity("flag", end_us=5)
    assert table.take_changes() == [EntityChanged(0, None), EntityChanged(1, table["flag"])]
    table.expire(4)
    assert "flag" in table
    table.expire(5)
    assert not table


def test_the_table_is_bounded_and_takes_nothing_that_a_client_would_refuse():
    table = EntityTable()
    first = table.add(Entity("spark"))
    for _ in range(ENTITIES_MAX):
        table.add(Entity("spark"))
        table.take_changes()
    assert len(table) == ADDED_MAX and first not in table
    with pytest.raises(OverflowError):
        for key in range(ENTITIES_MAX):
            table[key] = Entity("flag")
    with pytest.raises(ValidationError, match="label: has a length of 81"):
        table[0] = Entity("flag", label="x" * 81)


def test_each_client_has_what_it_may_know_however_late_it_comes():
    game = MemoryGame({"deathmatch": {"teams": True}}, mode="deathmatch", min_players=2)
    ann, bob = game.start(2)
    entities, team = game.state.entities, game.state.team_of(ann.player)
    entities["a"] = Entity("public", label="one\ntwo\u202e")
    entities["b"] = Entity("ours", team=team, audience="team")
    entities["c"] = Entity("his", player=bob.player, audience="player")
    game.run(0.1)
    late = game.join("Late")
    game.run(0.5)
    assert game.state.team_of(late.player) == team
    assert (kinds(ann), kinds(bob), kinds(late)) == (
        ["ours", "public"],
        ["his", "public"],
        kinds(ann),
    )
    assert ann.view.shown("marker")[0].label == "one two"
    entities["b"] = dataclasses.replace(entities["b"], team=1 - team)
    del entities["a"]
    game.run(0.1)
    assert (kinds(ann), kinds(bob)) == ([], ["his", "ours"])


def test_an_entity_behind_a_wall_is_withheld_and_then_does_not_say_where_it_began():
    game = MemoryGame(mode="deathmatch", boxes=[WALL], min_players=2)
    ann, bob = game.start(2)
    ann.body["position"], bob.body["position"] = (-30, 0, 0), (30, 0, 0)
    thrown = Entity(
        "rock", (-20, 1, 0), (0, 20, 0), start_us=game.state.now_us, audience="in_sight"
    )
    game.state.entities["rock"] = thrown
    game.run(0.3)
    assert (kinds(ann), kinds(bob)) == (["rock"], [])
    assert not any(b"rock" in data for _, data in bob.received)
    game.run_until(lambda: kinds(bob), 2)
    (seen,) = bob.view.entities.values()
    assert seen.position[1] > 9
    assert seen.at(game.now_us) == pytest.approx(thrown.at(game.now_us))


def test_a_bot_makes_for_what_it_is_sent_after():
    sandbox = BotSandbox((0, 0, 0), (280, 0, 0), mode="deathmatch")
    sandbox.state.entities["other's"] = Entity("flag", (3, 0, 0), pursuers=(1,))
    sandbox.state.entities["own"] = Entity("flag", (-12, 0, 9), pursuers=(0,))
    sandbox.until(lambda: sandbox.gap_m(0, (-12, 0, 9)) < 1, 5)


class Signposted(Deathmatch):
    def score(self, state, deaths):
        second = (state.tick - state.start_tick) // 60
        state.entities["sign"] = Entity("sign", (second, 2.5, 0), label=f"Second {second}")
        state.entities["own"] = Entity("hint", player=1, display="status", audience="player")
        if second > 3:
            del state.entities["sign"]


def test_a_recording_shows_entities_at_any_moment_and_they_cannot_be_forged():
    game = MemoryGame(mode="deathmatch", mode_class=Signposted, bots=2, min_players=0)
    layout = game.config.layout
    files = recordings.record(game)
    game.run(4.5)
    game.host.stop("Enough.")
    start, data = game.state.start_tick, files[0].getvalue()
    player = ReplayPlayer(read(data), layout)
    for second in (3, 0, 2):
        player.seek(tick_start_us(start + 60 * second + 30))
        assert player.view.shown("marker") == [
            Entity("sign", (second, 2.5, 0), label=f"Second {second}")
        ]
    for player.followed, hints in ((0, 0), (1, 1)):
        player.advance(0)
        assert len(player.view.shown("status")) == hints
    player.advance(2_000_000)
    assert player.view.shown("marker") == []

    def check(data):
        modes = {"deathmatch": Signposted}
        return list(
            verify(read(data), layout, BoxWorld(), pure_mechanics(), recordings.BUILD, modes=modes)
        )

    def reword(block):
        object.__setattr__(block.notes, "words", tuple(word.upper() for word in block.notes.words))

    assert check(data) == [0, 1]
    with pytest.raises(Mismatch, match="the entities' words"):
        check(rewritten(data, reword))
    with pytest.raises(RecordingError, match="entities without words"):
        read(rewritten(data, lambda block: object.__setattr__(block.notes, "words", ())))
