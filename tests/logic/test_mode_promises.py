"""What the manual says of a mode's hooks and teams, and of those who rejoin."""

import numpy as np
import pytest

from benchmarks.forgery import read
from constrictor.match.mechanics import pure_mechanics
from constrictor.modding import Deathmatch, Entity, Royale, ScoredMode, ScoredSettings
from constrictor.replay.verification import verify
from constrictor.shared import body
from constrictor.shared.commands import USE
from constrictor.shared.timed import Airdrop
from constrictor.testing import BoxWorld, Sandbox
from constrictor.wire.lobby import PickTeam
from constrictor.wire.messages import Leave
from support import recordings
from support.memory_game import MemoryGame

PLACES = [(9 * number, 0, 0) for number in range(8)]
BARE = {"loot": {"filled_share": 0}, "respawn": {"delay_s": 0.1}}
TEAMS = {"deathmatch": {"teams": True}}


class Juggernaut(ScoredMode):
    name = "juggernaut"

    def form_teams(self, parties):
        return {player: int(player != min(parties)) for player in parties}


class TeamJuggernaut(Juggernaut):
    settings = ScoredSettings(teams=True)


class Plague(ScoredMode):
    settings = ScoredSettings(teams=True)

    def on_death(self, state, death):
        state.teams[death.player] = 1


def verified(game, files, mode):
    game.host.end_match()
    recording = read(files[0].getvalue())
    modes = {game.config.mode: mode}
    assert list(
        verify(
            recording,
            game.config.layout,
            BoxWorld(),
            pure_mechanics(),
            recordings.BUILD,
            modes=modes,
        )
    )
    return recording


@pytest.mark.parametrize("mode", [Juggernaut, TeamJuggernaut])
def test_a_mode_s_own_teams_stand_on_a_server_whoever_dies_or_leaves(mode):
    game = MemoryGame(BARE, mode="juggernaut", mode_class=mode, min_players=8)
    clients = game.start(8, fps=10)
    clients[7].request(Leave())
    for player in (1, 2, 3):
        game.state.hurt(player, 500, by=0)
    game.run(0.5)
    assert game.state.teams[:8].tolist() == [0, 1, 1, 1, 1, 1, 1, -1]


def test_players_whom_a_mode_has_moved_stay_moved_and_only_it_ends_the_match():
    game = Sandbox(*PLACES, mode=Plague, rules=BARE)
    game.kill(0)
    game.leave(1)
    game.kill(2)
    game.kill(3)
    game.run(5.2)
    assert game.state.teams[:8].tolist() == [1, -1, 1, 1, 1, 1, 1, 1] and game.winners is None


def test_the_sandbox_evens_sides_and_ends_an_unopposed_match_as_a_server_does():
    game = Sandbox(*PLACES, rules=[BARE, TEAMS])
    for player in (5, 6, 7):
        game.leave(player)
    game.kill(0)
    assert game.state.teams[:5].tolist() == [1, 0, 0, 0, 1]
    game.leave(0)
    game.leave(4)
    assert game.until(lambda: game.winners, 6) == pytest.approx(5, abs=0.1)
    assert game.winners == (1, 2, 3)


@pytest.mark.parametrize("delay_s", [0, 3])
def test_one_who_is_moved_as_they_die_has_scored_for_the_side_that_they_were_on(delay_s):
    game = Sandbox(*PLACES, rules=[BARE, TEAMS, {"respawn": {"delay_s": delay_s}}])
    for player in (5, 6, 7):
        game.leave(player)
    game.state.protected_until[:] = 0
    game.state.hurt(4, 500, by=0)
    game.kill(0, by=4)
    assert (game.state.team_of(0), game.state.scores[:2].tolist()) == (1, [1, 1])


def test_a_newcomer_who_came_alone_is_moved_before_one_of_a_party():
    game = Sandbox(*PLACES[:6], rules=[BARE, TEAMS], parties="aaabbb")
    loner = game.join()
    game.leave(4)
    game.step()
    game.leave(5)
    game.state.hurt(loner, 500)
    game.kill(2)
    assert (game.state.team_of(2), game.state.team_of(loner)) == (0, 1)


def test_the_sandbox_runs_on_with_nobody_in_it():
    game = Sandbox(PLACES[0], rules=BARE)
    game.leave(0)
    assert game.is_alive(0) is False and game.join() == 1


def test_a_rejoiner_has_their_score_back_though_their_slot_and_team_were_taken():
    class TwoKills(Deathmatch):
        def score(self, state, deaths):
            super().score(state, deaths)
            for victim in (1, 2) if state.tick == state.start_tick + 2 else ():
                state.hurt(victim, 500, by=0)

    rules = {"server": {"players_max": 3}}
    game = MemoryGame(BARE, rules, mode="deathmatch", mode_class=TwoKills, min_players=3)
    files = recordings.record(game)
    ann, *_ = game.start(3, fps=20)
    game.run(0.1)
    ann.request(Leave())
    game.run(0.2)
    bob = game.join("Bob", address="127.0.0.2")
    game.run(0.2)
    assert (bob.player, game.state.scores[game.state.team_of(0)]) == (0, 0)
    bob.request(Leave())
    game.run(0.2)
    back = game.join("Ann", tokens=(ann.token,))
    game.run(0.5)
    row = back.view.standings[back.player]
    assert (row.score, row.kills, row.deaths) == (2, 2, 1)
    verified(game, files, TwoKills)


def test_a_rejoiner_goes_back_to_their_side_unless_it_has_grown_too_big():
    game = Sandbox(*PLACES[:4], rules=[BARE, TEAMS])
    game.kill(0, by=3)
    game.leave(3)
    game.leave(1)
    back = game.join(returning=3)
    assert game.state.team_of(back) == 1
    game.leave(back)
    for _ in range(2):
        game.join(friends=[2])
    assert game.state.team_of(game.join(returning=back)) == 0
    assert game.state.scores[:2].tolist() == [0, 1]


def test_a_rejoiner_goes_back_to_the_team_that_a_mode_gave_them():
    game = Sandbox(*PLACES[:3], mode=Juggernaut, rules=BARE)
    game.state.scores[:2] = 7, 3
    game.leave(0)
    game.leave(2)
    assert [game.score_of(game.join(returning=player)) for player in (2, 0)] == [3, 7]
    assert game.state.teams[:5].tolist() == [-1, 1, -1, 1, 0]


def test_rejoining_gives_no_new_life_to_one_who_is_out():
    class OneLife(ScoredMode):
        def returns(self, state, player):
            if not state.deaths[player]:
                return True

    game = Sandbox(*PLACES[:3], mode=OneLife, rules=BARE)
    game.kill(0)
    game.leave(0)
    back, newcomer = game.join(returning=0), game.join()
    game.run(0.3)
    assert (game.is_alive(back), game.is_alive(newcomer)) == (False, True)


@pytest.mark.parametrize(
    ("answer", "left"), [(None, 0), (True, 0), (0, 0), (False, 1), (np.False_, 1)]
)
def test_only_false_refuses_an_item(answer, left):
    class Fussy(ScoredMode):
        def on_pickup(self, state, player, item):
            return answer

    game = Sandbox(*PLACES[:2], mode=Fussy, rules=BARE)
    game.lay("sniper", (0, 0, -1))
    game.tap(0, USE)
    assert len(game.lying()) == left


def test_on_damage_hears_of_bleeding_and_of_the_hits_that_it_deals_itself():
    causes = []

    class Thorny(Royale):
        def on_damage(self, state, damage):
            causes.append(damage.cause)
            if damage.cause == "melee":
                state.hurt(damage.by, 5, cause="thorns")
            return damage.amount if damage.cause == "melee" else 0

    rules = {"royale": {"plane": False, "squad_size": 2}}
    game = Sandbox(*PLACES[:4], mode=Thorny, rules=rules, parties="aabb")
    game.kill(0, by=2, cause="melee")
    game.run(0.5)
    assert causes == ["melee", "thorns", "bleeding"]
    assert game.bodies["health"][[0, 2]].tolist() == [100, 100]


def test_a_mode_without_items_has_no_airdrops():
    class Bare(Royale):
        has_items = False

    phase = {"radius_share": 0.5, "wait_s": 9, "shrink_s": 9, "damage_per_s": 1, "airdrop": True}
    rules = {"royale": {"plane": False}, "zone": {"phases": [phase, phase | {"radius_share": 0}]}}
    for mode, count in ((Royale, 1), (Bare, 0)):
        game = Sandbox(*PLACES[:2], mode=mode, rules=rules)
        game.step()
        assert len(game.happened(Airdrop)) == count


def test_numpy_s_values_serve_as_python_s_and_a_mode_s_prize_outlasts_a_restock():
    class Lucky(ScoredMode):
        settings = ScoredSettings(restock_s=1)

        def loadout(self, state, player):
            end_us = np.int64(state.now_us + 10**7)
            state.entities["prize", 0] = Entity(np.str_("prize"), end_us=end_us)
            state.announce(state.mode_random.choice(["Go"]), np.int64(player))
            return state.mode_random.choice(["smg"], 1)

    game = Sandbox(*PLACES[:2], mode=Lucky, rules=BARE)
    game.run(1.1)
    assert (game.weapon_of(0), game.labels_for(0)) == ("smg", ["Go"])
    assert type(game.state.entities["prize", 0].end_us) is int


def test_taking_away_what_a_player_is_using_only_stops_them():
    class Thief(ScoredMode):
        def score(self, state, deaths):
            state.bodies["medkits"] = 0

    game = Sandbox(*PLACES[:2], mode=Thief, rules=BARE)
    one = game.bodies[0]
    one["health"], one["medkits"], one["task"], one["task_ticks"] = 50, 1, body.HEALING, 99
    game.step()
    assert one["task"] == body.IDLE


def test_the_least_negative_score_wins_and_is_recorded():
    class Golf(ScoredMode):
        name, settings = "golf", ScoredSettings(time_limit_s=1)

        def score(self, state, deaths):
            state.scores[:2] = -5, -2
            state.scores[9] = 999  # Of no team that is playing.

    game = MemoryGame(mode="golf", mode_class=Golf, bots=2, min_players=0)
    files = recordings.record(game)
    game.run_until(lambda: game.host.match and game.host.match.result, 2)
    assert game.host.match.result.winners == (1,) and game.tick > 60
    assert verified(game, files, Golf).story["standings"]["score"][-2:].tolist() == [-5, -2]


def test_teams_by_party_word_verify_though_no_word_is_recorded():
    class Colours(ScoredMode):
        name = "colours"

        def form_teams(self, parties):
            return {player: int(word == "crimson") for player, word in parties.items()}

    game = MemoryGame(mode="colours", mode_class=Colours, min_players=2)
    files = recordings.record(game)
    game.join(party="crimson"), game.join(party="azure")
    game.run(0.4)
    assert "crimson" not in str(verified(game, files, Colours).header)


def test_teams_picked_in_the_lobby_verify():
    game = MemoryGame(TEAMS, mode="deathmatch", bots=2, min_players=2, waits_for_start=True)
    files, clients = recordings.record(game), [game.join(), game.join()]
    game.run(0.2)
    for team, client in enumerate(clients, 1):
        client.request(PickTeam(team))
    game.run(0.1)
    game.host.lobby.start(0)
    game.run(0.2)
    assert len({game.state.team_of(client.player) for client in clients}) == 2
    verified(game, files, Deathmatch)


def test_what_flies_for_ever_stays_in_the_range_that_clients_accept():
    comet = Entity("comet", (9e4, 0, 0), (9e4, 0, 0), gravity_m_per_s2=100).from_time(10**10)
    assert (comet.position, comet.velocity) == ((1e5, -1e5, 0), (9e4, -1e5, 0))
