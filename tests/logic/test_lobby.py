"""Between matches: teams, the Start button, changes of game, and the pause."""

import dataclasses

import pytest

from constrictor.config.command_line import Game
from constrictor.config.rules_file import make_rules
from constrictor.server import admin
from constrictor.server.pacing import TickPacer
from constrictor.server.playable import Unplayable
from constrictor.server.rotation import Rotation
from constrictor.shared.commands import Intent
from constrictor.testing.box_world import flat_layout
from constrictor.wire.lobby import Member, PickTeam, SetReady
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said
from constrictor_kit.bad_link import Conditions
from support.memory_game import ARMED, MemoryGame

SQUADS = {"royale": {"squad_size": 4}}
TWO_TEAMS = {"deathmatch": {"teams": True}}


def gathered(count, *rules, link=None, **options):
    game = MemoryGame(*rules, waits_for_start=True, **options)
    people = [game.join(f"P{n}", **({"link": link} if link else {})) for n in range(count)]
    game.run_until(
        lambda: all(p.session and len(p.view.roster.members) == count for p in people), 5
    )
    return game, people


def start(game):
    admin.run("start", game.host)
    game.run_until(lambda: game.host.match, 5)


def change_map(game, name, mode="deathmatch"):
    layout = dataclasses.replace(flat_layout(60), name=name, digest=name)
    game.host.reconfigure(dataclasses.replace(game.host.config, mode=mode, layout=layout))


def test_a_lobby_shows_who_is_ready_and_waits_for_start():
    game, (ann, bob) = gathered(2, SQUADS, bots=6)
    bob.request(PickTeam(2))
    bob.request(SetReady(True))
    game.run(3)
    assert game.host.match is None
    roster = ann.view.roster
    assert roster.members == (Member(ann.player, 0, False), Member(bob.player, 2, True))
    assert (roster.teams, roster.team_size, roster.waits_for_start) == (2, 4, True)
    start(game)
    admin.run("end", game.host)
    game.run(3)
    assert game.host.match is None, "every lobby waits"
    assert ann.view.roster.members[1] == Member(bob.player, 2, False)


@pytest.mark.parametrize(
    ("mode", "rules", "bots", "picks"),
    [
        ("royale", SQUADS, 10, (3, 3, 1)),
        ("royale", SQUADS, 0, (1, 1, 2, 2, 0)),
        ("deathmatch", TWO_TEAMS, 6, (1, 2)),
        ("deathmatch", TWO_TEAMS, 4, (2, 1, 2, 0)),
    ],
)
def test_people_get_the_teams_that_they_picked(mode, rules, bots, picks):
    game, people = gathered(len(picks), rules, mode=mode, bots=bots)
    for person, team in zip(people, picks, strict=True):
        person.request(PickTeam(team))
    game.run(0.3)
    start(game)
    got = {
        (pick, game.state.teams[p.player]) for p, pick in zip(people, picks, strict=True) if pick
    }
    assert len(got) == len({pick for pick, _ in got}) == len({team for _, team in got})


def test_a_full_or_absent_team_cannot_be_picked():
    game, people = gathered(4, {"royale": {"squad_size": 2}}, bots=2)
    for person, team in zip(people, (1, 1, 1, 9), strict=True):
        person.request(PickTeam(team))
    game.run(0.3)
    assert [member.team for member in people[0].view.roster.members] == [1, 1, 0, 0]


def test_leaving_a_team_brings_the_party_word_back():
    game = MemoryGame(SQUADS, bots=7, waits_for_start=True)
    ann = game.join("Ann", party="Team 1")
    game.run(0.3)
    slot, parties = game.host.slots[ann.player], []
    for team in (0, 1, 2, 0):
        ann.request(PickTeam(team))
        game.run(0.1)
        parties.append(slot.party)
    assert parties == ["team 1", "Team 1", "Team 2", "team 1"]


def test_a_royale_of_one_cannot_be_started():
    game, (ann,) = gathered(1)
    assert "too few" in admin.run("start", game.host)
    admin.run("bots 3", game.host)
    game.run(0.2)
    start(game)
    assert len(game.host.slots) == 4
    admin.run("bots 1", game.host)
    assert len(game.host.slots) == 4, "not in the middle of a match"
    admin.run("end", game.host)
    game.run(0.3)
    assert len(game.host.slots) == len(ann.view.slots) == 2


@pytest.mark.parametrize("seed", range(3))
def test_everyone_plays_on_through_a_change_of_map(seed):
    game, people = gathered(3, link=Conditions(120, 30, 0.1), seed=seed)
    start(game)
    game.run(1)
    admin.run("end", game.host)
    game.run(0.1)
    game.host.begin_map_change()
    game.run(15)  # Longer than a silence is otherwise borne.
    change_map(game, "first")
    game.host.begin_map_change()
    change_map(game, "second")
    start(game)
    game.run_until(lambda: all(p.session and p.view.body["stance"] for p in people), 5)
    starts = [person.body["position"].copy() for person in people]
    for person in people:
        person.pilot.intent = Intent(forward=1)
    game.run(1)
    for person, before in zip(people, starts, strict=True):
        assert (person.view.mode, person.view.layout.name) == ("deathmatch", "second")
        assert abs(person.body["position"] - before).max() > 2, "its commands are still run"
        assert len(person.view.slots) == 3
    assert game.logged(PlayerLeft) == []


@pytest.mark.parametrize(("is_alive", "wait_s"), [(True, 60), (False, 15)])
def test_a_match_waits_for_a_slow_loader_but_not_for_ever(is_alive, wait_s):
    game, (ann, bob) = gathered(2)
    bob.loader.load_s, bob.frozen = wait_s + 3, not is_alive
    ann.frame_us = bob.frame_us = 1e6
    change_map(game, "next")
    admin.run("start", game.host)
    game.run(wait_s - 1)
    assert game.host.match is None
    game.run_until(lambda: game.host.match, 3)
    bob.loader.load_s, bob.frozen = 0, False
    game.run_until(lambda: "changed" in bob.story and bob.view.phase == "playing", 8)


def test_a_newcomer_who_was_told_of_the_old_map_gets_the_new():
    game, _ = gathered(1)
    late = game.join("Late")
    change_map(game, "next")
    game.run_until(lambda: late.session, 2)
    assert late.view.layout.name == "next"


def test_a_client_with_another_copy_of_the_next_map_is_told_so():
    game, (ann,) = gathered(1)
    ann.loader.edited_digest = "edited"
    change_map(game, "next")
    game.run(0.3)
    assert ann.refusal == "Your copy of the map next differs from the server's."


def test_new_rules_reach_clients_and_unplayable_ones_change_nothing():
    game, (ann,) = gathered(1, bots=3)
    before = game.host.config
    with pytest.raises(Unplayable, match="leave no room"):
        rules = make_rules({"server": {"players_max": 2}})
        game.host.reconfigure(dataclasses.replace(before, rules=rules))
    assert game.host.config is before
    game.host.reconfigure(dataclasses.replace(before, rules=make_rules(ARMED, SQUADS)))
    game.run(0.3)
    assert not any(isinstance(message, PlayerJoined) for message in ann.events), "nobody is new"
    assert (ann.view.rules.royale.squad_size, ann.view.roster.team_size) == (4, 3)


def test_a_rotation_goes_round_and_resumes_after_a_choice():
    first, second, extra = (Game(mode, "arena") for mode in ("royale", "hill", "deathmatch"))
    played = []
    for games in ([first, second], [first]):
        rotation = Rotation(games)
        for number in range(4):
            if number == 1:
                rotation.choose(extra)
            played.append(rotation.upcoming)
            rotation.note_start()
    assert played == [first, extra, second, first, first, extra, extra, extra]


def test_restart_begins_the_next_match_within_a_second():
    game = MemoryGame({"server": {"countdown_s": 5, "results_s": 10}}, bots=3)
    (ann,) = game.start(1)
    first = ann.view.started
    admin.run("restart", game.host)
    game.run_until(lambda: ann.view.started not in (first, None), 1)


def test_stopping_after_the_match_can_be_called_off():
    game = MemoryGame(mode="deathmatch")
    (ann,) = game.start(1)
    for lines, stops in (
        (["stop-after-match", "stop-after-match off"], False),
        (["stop-after-match"], True),
    ):
        game.run_until(lambda: game.host.match, 1)
        for line in lines:
            admin.run(line, game.host)
        game.run(1)
        assert not game.host.is_finished
        admin.run("end", game.host)
        game.run(0.3)
        assert game.host.is_finished == stops
    assert not ann.disconnect.is_error


def test_a_pause_stops_both_clocks_and_costs_no_correction():
    game = MemoryGame(bots=3, mode="deathmatch")
    (ann,) = game.start(1, fps=60)
    ann.pilot.intent = Intent(forward=1)
    game.run(1)
    admin.run("pause", game.host)
    game.run_until(lambda: ann.session.is_paused, 0.1)
    stopped = ann.view.now_us, ann.view.position.tolist()
    game.run(30)
    assert (ann.view.now_us, ann.view.position.tolist()) == stopped
    admin.run("resume", game.host)
    errors_us = []
    ann.after_frame = lambda: errors_us.append(abs(ann.view.now_us - game.server_us))
    game.run(1)
    assert max(errors_us) < 200_000
    assert errors_us[-1] < 20_000
    assert (ann.disconnect, ann.session.prediction.corrections) == (None, 0)


def test_only_someone_alone_can_be_paused():
    game = MemoryGame(mode="deathmatch")
    game.start(2)
    assert "one person" in admin.run("pause", game.host)
    admin.run("kick P1", game.host)
    assert admin.run("pause", game.host) == "Paused."
    game.host.slots.add("Newcomer", token=b"token")
    game.host.stand_by(game.now_us)
    assert not game.host.pause.is_on


def test_a_paused_pacer_loses_no_time():
    pacer = TickPacer(1000)
    assert pacer.now_us(6000) == 5000
    pacer.is_paused = True
    assert [pacer.now_us(local_us) for local_us in (7000, 9_000_000)] == [5000, 5000]
    pacer.is_paused = False
    assert pacer.now_us(9_000_100) == 5100


def test_the_idle_are_warned_and_then_removed():
    game = MemoryGame(mode="deathmatch", idle_kick_s=6, min_players=3)
    idler, walker, looker = game.start(3, fps=10)
    walker.pilot.intent = Intent(forward=1)
    looker.after_frame = lambda: setattr(looker.pilot, "intent", Intent(yaw_rad=game.now_us / 1e6))
    game.run(4)
    assert [h.text for h in idler.events if isinstance(h, Said)] == [
        "Move within 3 s, or be removed."
    ]
    game.run(6)
    assert game.logged(PlayerLeft) == [PlayerLeft(idler.player, "idle")]


def test_waiting_in_a_lobby_is_not_idleness():
    game, _ = gathered(1, idle_kick_s=1)
    game.run(3)
    assert game.logged(PlayerLeft) == []
