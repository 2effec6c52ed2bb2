"""A mode moves a player to another team, and all that knows of teams follows."""

import pytest

from benchmarks.forgery import read
from constrictor.interface import standings
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.mod_loading import load_modes
from constrictor.modding import FIRE, Casualty, Damaged, Deathmatch, Entity, TeamChanged
from constrictor.presentation import outfits
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import Mismatch, verify
from constrictor.shared.events import Corpse, Ended
from constrictor.shared.traits import TraitsChanged
from constrictor.testing import flat_layout
from constrictor.wire.messages import Mark, Said, Say
from constrictor_kit.bad_link import BAD_LINK
from support.memory_game import MemoryGame
from support.processes import ROOT
from support.recordings import BUILD, record
from support.sandbox import Sandbox

SQUADS = {"royale": {"squad_size": 2}}
CROSS = [((-99, 0, -1), (99, 6, 1)), ((-1, 0, -99), (1, 6, 99))]
ROOMS = [(20, 0, 20), (-20, 0, 20), (20, 0, -20), (-20, 0, -20)]
INFECTION = ROOT / "examples/mods/infection.py"


def two_squads(boxes=CROSS):
    """Ann and Bob play Cat and Dan, each in a room of their own."""
    game = MemoryGame(SQUADS, boxes=boxes, layout=flat_layout(spawns=ROOMS), min_players=4)
    clients = game.start(4)
    game.run(1.5)
    assert [game.state.team_of(each.player) for each in clients] == [0, 0, 1, 1]
    return game, *clients


def drawn_by(client):
    return client.view.avatars["player"].tolist()


def test_positions_and_health_go_to_the_new_team_alone():
    game, ann, bob, cat, dan = two_squads()
    assert drawn_by(ann) == list(ann.view.vitals) == [bob.player]
    game.state.set_team(bob.player, 1)
    game.run(0.5)
    assert not drawn_by(ann) and not ann.view.vitals
    assert drawn_by(bob) == sorted(bob.view.vitals) == [cat.player, dan.player]
    assert drawn_by(cat) == sorted(cat.view.vitals) == [bob.player, dan.player]


def test_a_former_teammate_in_plain_view_never_flickers_and_bots_see_the_right_enemies():
    game, ann, bob, cat, _ = two_squads(boxes=())
    seen = []
    ann.after_frame = lambda: seen.append(bob.player in drawn_by(ann))
    game.state.set_team(bob.player, 1)
    game.run(1.5)
    sees = game.host.replicator.sight.sees
    assert all(seen) and sees[ann.player, bob.player] and not sees[cat.player, bob.player]


def test_the_scoreboard_the_squad_and_the_jackets_change_on_the_next_tick():
    game, ann, bob, cat, dan = two_squads()
    for team in (1, 0, 1):  # Whenever the next summary is due.
        game.state.set_team(bob.player, team)
        game.run(0.07)
        assert ann.view.is_ally(bob.player) == (team == 0)
    assert standings.squad(bob.view) == [cat.player, dan.player] and not standings.squad(ann.view)
    jackets = outfits.dress(cat.view, False)[:, 0].tolist()
    assert jackets[bob.player] == jackets[dan.player] != jackets[ann.player]


def test_pings_chat_and_entities_follow_and_a_reconnection_brings_none_back():
    game, ann, bob, cat, _ = two_squads()
    for team, word in enumerate(("ours", "theirs")):
        game.state.entities[word] = Entity(word, team=team, audience="team")
    for client in (ann, bob):
        client.request(Mark((1, 0, 1)))
    game.run(0.2)
    assert len(ann.view.marks) == len(bob.view.marks) == 2
    game.state.set_team(bob.player, 1)
    for client in (ann, cat):
        client.request(Say(client.identity.name, team_only=True))
    game.run(0.2)
    assert list(ann.view.marks) == [ann.player] and not bob.view.marks
    assert [said.player for said in bob.events if isinstance(said, Said)] == [cat.player]
    assert [entity.kind for entity in bob.view.entities.values()] == ["theirs"]
    bob.cut(7.5)
    game.run_until(lambda: bob.story[-2:] == ["interrupted", "joined"], 11)
    game.run(0.1)
    assert not bob.view.marked and bob.view.is_ally(cat.player)


def test_the_dead_watch_their_new_team_and_win_with_it():
    game, ann, bob, cat, dan = two_squads()
    for _ in range(2):
        game.hit(bob, cat, 1000)
    game.run_until(lambda: bob.view.subject == ann.player, 4)
    game.state.set_team(bob.player, 1)
    game.run(0.3)
    assert bob.view.subject in (cat.player, dan.player) and ann.player not in drawn_by(bob)
    game.hit(ann, cat, 1000)
    assert bob.view.result.winners == (bob.player, cat.player, dan.player)


def test_an_onlooker_at_a_dead_player_s_address_watches_that_player_s_new_team():
    game = MemoryGame(SQUADS, min_players=4)
    ann, bob, cat, dan = (game.join(f"P{n}", address=f"127.0.0.{n + 1}") for n in range(4))
    game.run(1.5)
    for _ in range(2):
        game.hit(bob, cat, 1000)
    onlooker = game.join("Eve", address=bob.address)
    game.run(1)
    assert onlooker.view.subject == ann.player
    game.state.set_team(bob.player, 1)
    game.run(0.3)
    assert onlooker.view.subject in (cat.player, dan.player)


def test_a_corpse_goes_to_those_who_knew_of_the_player_though_the_death_changed_their_team():
    class Turncoats(Deathmatch):
        def on_death(self, state, death):
            state.set_team(death.player, state.team_of(death.by))

    rules, layout = {"deathmatch": {"teams": True}}, flat_layout(spawns=ROOMS)
    game = MemoryGame(
        rules, mode="deathmatch", mode_class=Turncoats, boxes=CROSS, layout=layout, min_players=4
    )
    victim, *others = game.start(4)
    game.run(1.5)
    (mate,) = (other for other in others if victim.player in drawn_by(other))
    game.hit(victim, next(other for other in others if other is not mate), 1000)
    assert [other for other in others if Corpse in map(type, other.events)] == [mate]


def teams_of_two(**options):
    rules = {"deathmatch": {"teams": True}}
    places = (0, 0, 0), (0, 0, -30), (50, 0, 0), (50, 0, 9)
    return Sandbox(*places, mode="deathmatch", rules=rules, parties="abab", **options)


def test_bullets_hit_by_the_teams_of_the_moment():
    game = teams_of_two()
    game.aim(0, (0, 1, -30))
    for team, hits in ((0, 0), (1, 1)):
        game.state.set_team(1, team)
        game.run(0.5)
        game.tap(0, FIRE)
        assert len(game.happened(Damaged)) == hits
    assert game.happened(TeamChanged) == [TeamChanged(1, 0), TeamChanged(1, 1)]


@pytest.mark.parametrize(("mover", "team"), [(None, None), (0, 1), (1, 0)])
def test_a_rocket_in_flight_hurts_no_new_teammate(mover, team):
    game = teams_of_two(loadout=("launcher",))
    game.aim(0, (0, 1, -30))
    game.tap(0, FIRE)
    assert game.state.projectiles
    if mover is not None:
        game.state.set_team(mover, team)
    game.step()
    is_shown = any(entity.kind == "projectile" for entity in game.state.entities.values())
    game.run(2)
    assert is_shown == (mover != 0) and bool(game.happened(Damaged)) == (mover is None)


@pytest.mark.parametrize(("mover", "team", "by"), [(0, 1, None), (1, 0, None), (1, 2, 0)])
def test_a_fall_is_not_credited_to_a_new_teammate(mover, team, by):
    game = teams_of_two()
    game.hurt(1, 10, by=0)
    game.state.set_team(mover, team)
    game.kill(1)
    assert game.happened(Casualty)[0].by == by


def test_infection_plays_out_over_a_bad_link_and_its_recording_verifies_and_seeks(tmp_path):
    modes, rules = load_modes([INFECTION]), {"modes": {"infection": {"head_start_s": 1}}}
    game = MemoryGame(
        rules, mode="infection", mode_class=modes["infection"], layout=flat_layout(15), bots=2
    )
    files, (client,), changes = record(game), game.start(1, link=BAD_LINK), []
    game.after_tick = lambda: changes.extend(
        (game.state.now_us, change.player) for change in game.logged(TeamChanged)[len(changes) :]
    )
    game.run_until(lambda: client.view.result, 60)
    assert client.view.result == game.logged(Ended)[0] and len(changes) == 2
    assert standings.ranked(client.view)[-1].player not in client.view.result.winners
    assert standings.triumph(client.view).startswith("Infection")
    assert len(game.logged(TraitsChanged)) == 2

    recording, layout = read(files[0].getvalue()), game.config.layout
    setting = recording, layout, game.config.world, pure_mechanics(), BUILD
    assert len(list(verify(*setting, modes))) == recording.blocks
    replay = ReplayPlayer(recording, layout)
    for time_us, player in reversed(changes):
        for moment_us, team in ((time_us, 1), (time_us - 1, 0)):
            replay.seek(moment_us)
            assert replay.view.team_of(player) == bool(replay.view.traits_of(player).tint) == team
    (other := tmp_path / "blue.py").write_text(
        INFECTION.read_text("utf-8").replace('GREEN = "#', 'GREEN = "#0000ff" or "#'), "utf-8"
    )
    with pytest.raises(Mismatch, match="in the traits"):
        list(verify(*setting, load_modes([other])))
