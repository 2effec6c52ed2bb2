"""A tournament's schedule, ratings and table, and its matches in a world of boxes."""

import itertools
import random
from collections import Counter

import pytest

from constrictor.bots.standard.levels import LEVELS
from constrictor.config import command_line
from constrictor.match.modes import Mode
from constrictor.mods.faults import ModError
from constrictor.shared.events import Ended, Standing
from constrictor.tournament import messages, table
from constrictor.tournament.contenders import Contender, StillBot, bot_of, enter
from constrictor.tournament.messages import PlayOrder
from constrictor.tournament.playing import play
from constrictor.tournament.ratings import rate
from constrictor.tournament.results import MatchResult, Showing, showings_of
from constrictor.tournament.schedule import schedule, usual_matches, usual_players
from support.memory_game import MemoryGame

MINE = "from constrictor.modding import Bot\nclass Mine(Bot):\n    def act(self, view): pass\n"
PAIR = [Contender("A", "hard"), Contender("B", "hard")]


def results_of(fixtures, merit):
    """Place each match's entrants by `merit(entrant, its first slot)`, the highest first."""
    results = []
    for number, round_, _, slots in fixtures:
        ranked = sorted(set(slots), key=lambda entrant: -merit(entrant, slots.index(entrant)))
        showings = [Showing(e, ranked.index(e) + 1, e == ranked[0], 0, 0) for e in sorted(ranked)]
        results.append(MatchResult(number, round_, showings, 1.0))
    return results


@pytest.mark.parametrize(("entrants", "players"), [(2, 6), (3, 8), (5, 5), (9, 2), (40, 16)])
def test_each_entrant_has_each_slot_once_on_each_seed(entrants, players):
    fixtures = schedule(entrants, players, 3 * entrants, seed=1)
    uses = Counter((f.secret, *use) for f in fixtures for use in enumerate(f.slots))
    assert set(uses.values()) == {1} and len(uses) == 3 * entrants * players
    assert not {f.secret for f in fixtures} & {f.secret for f in schedule(entrants, players, 9, 2)}


def test_all_meet_when_a_match_holds_only_two():
    met = {frozenset(fixture.slots) for fixture in schedule(6, 2, 120, seed=1)}
    assert met == set(map(frozenset, itertools.combinations(range(6), 2)))


@pytest.mark.parametrize("entrants", [2, 3, 7, 16])
def test_the_defaults_are_whole_rounds_with_as_many_copies_of_each(entrants):
    assert usual_matches(entrants) % entrants == usual_players(entrants) % entrants == 0


@pytest.mark.parametrize("entrants", [2, 3, 5])
def test_entrants_come_out_level_if_only_the_slot_decides(entrants):
    results = results_of(schedule(entrants, entrants, 6 * entrants, 1), lambda _, slot: slot)
    means = [rating.mean for rating in rate(entrants, results)]
    assert means == pytest.approx([means[0]] * entrants)


def test_ratings_follow_skill_whatever_order_the_results_came_in():
    dice = random.Random(1)
    results = results_of(schedule(4, 3, 200, 1), lambda entrant, _: dice.gauss(entrant, 1))
    ratings = rate(4, results)
    assert all(better.leads(worse) for worse, better in itertools.pairwise(ratings))
    assert rate(4, dice.sample(results, len(results))) == ratings


def rated_pair(winners):
    """`winners` has a letter for each match."""
    fixtures = schedule(2, 2, len(winners), 1)
    return rate(
        2,
        [
            results_of([fixture], lambda entrant, _, won=won: "AB"[entrant] == won)[0]
            for fixture, won in zip(fixtures, winners, strict=True)
        ],
    )


@pytest.mark.parametrize(("wins", "losses"), [(14, 6), (50, 50)])
def test_late_wins_count_no_more_than_early_ones(wins, losses):
    assert rated_pair("A" * wins + "B" * losses) == rated_pair("B" * losses + "A" * wins)


@pytest.mark.parametrize(
    ("wins", "losses", "is_enough"),
    [(6, 0, True), (5, 0, False), (15, 5, True), (14, 6, False), (61, 39, True), (59, 41, False)],
)
def test_two_entrants_need_the_lead_that_a_sign_test_asks_for(wins, losses, is_enough):
    one, other = rated_pair("A" * wins + "B" * losses)
    assert one.mean > other.mean and one.leads(other) == is_enough


def test_a_lead_of_four_is_odds_of_two_to_one():
    one, other = rated_pair("AAB" * 200)
    assert (one.mean, other.mean) == pytest.approx((27, 23), abs=0.01)


def test_places_a_fraction_apart_are_no_tie():
    showings = [Showing(entrant, at, False, 0, 0) for entrant, at in enumerate((2.25, 2.75, 5.5))]
    first, second, third = rate(3, [MatchResult(1, 1, showings, 1.0)])
    assert first.mean - 1 > second.mean > third.mean


@pytest.mark.parametrize(("entrants", "players"), [(3, 3), (8, 2), (16, 16)])
def test_a_strict_pecking_order_is_found(entrants, players):
    results = results_of(schedule(entrants, players, 20 * entrants, 1), lambda entrant, _: entrant)
    means = [rating.mean for rating in rate(entrants, results)]
    assert means == sorted(means)


@pytest.mark.parametrize(("gap", "least", "most"), [(0, 0, 0.05), (1.8, 0.8, 1)])
def test_a_lead_is_seldom_called_by_luck_and_usually_when_it_is_real(gap, least, most):
    """A gap of 1.8 wins nine matches in ten."""
    dice, fixtures, calls = random.Random(1), schedule(2, 2, 20, 1), 0
    for _ in range(300):
        one, other = rate(2, results_of(fixtures, lambda e, _: dice.gauss(gap * e, 1)))
        calls += one.leads(other) or other.leads(one)
    assert least <= calls / 300 <= most


@pytest.mark.parametrize(
    ("matches", "said"),
    [
        (2, ["B's lead over A is not yet significant."]),
        (20, ["B's lead over A is significant."]),
        (1, ["B's lead over A is not yet", "Not all had the same slots"]),
    ],
)
def test_the_table_says_how_far_to_trust_it(matches, said):
    results = results_of(schedule(2, 2, matches, 1), lambda entrant, _: entrant)
    rows = table.table_of(PAIR, results)
    assert [(row["name"], row["wins"]) for row in rows] == [("B", matches), ("A", 0)]
    remarks = table.remarks(rows, results)
    assert all(line.startswith(start) for line, start in zip(remarks, said, strict=True))


def test_an_entrant_that_never_played_is_listed_as_such():
    results = results_of(schedule(3, 2, 1, 1), lambda entrant, _: entrant)
    rows = table.table_of([*PAIR, Contender("C", "easy")], results)
    (absent,) = (row["name"] for row in rows if row["place"] is None)
    remarks = table.remarks(rows, results)
    assert f"These did not play: {absent}." in remarks and len(table.table_lines(rows)) == 4
    assert [line for line in remarks if absent in line.replace("'", " ").split()] == []


def test_an_entrant_is_placed_by_the_mean_of_its_copies():
    placements_and_kills = (1, 9), (2, 4), (2, 4), (4, 0)
    standings = [Standing(p, p, k, k, 1, 0, at) for p, (at, k) in enumerate(placements_and_kills)]
    assert showings_of([7, 3, 3, 7], Ended((0,), tuple(standings), b""), {3: "oops"}) == [
        Showing(3, 2.5, False, 8, 2, "oops"),
        Showing(7, 2.5, True, 9, 2),
    ]


def test_a_win_is_rated_above_a_better_mean_place():
    showings = [Showing(0, 3.0, False, 0, 0), Showing(1, 4.0, True, 0, 0)]
    steady, winner = rate(2, [MatchResult(1, 1, showings, 1.0)])
    assert winner.mean > steady.mean


def test_in_a_stopped_royale_the_living_are_ahead_of_the_dead():
    standings = [Standing(player, player, 0, 0, 0, 0, at) for player, at in enumerate((3, 0, 0))]
    showings = showings_of([0, 1, 2], Ended((), tuple(standings), b""), {})
    assert [showing.place for showing in showings] == [3, 1.5, 1.5]


def test_every_entrant_gets_its_own_name_in_any_order(tmp_path):
    for name in ("old", "new"):
        (tmp_path / f"{name}.py").write_text(MINE)
    old, new = tmp_path / "old.py", tmp_path / "new.py"
    named = {each.name: each.source for each in enter([old, "hard", new, "hard"])}
    assert named == {"Mine": str(old), "Mine#2": str(new), "hard": "hard", "hard#2": "hard"}
    assert enter([old, "easy"]) == enter(["easy", old])
    assert tuple(LEVELS) == command_line.BOT_LEVELS


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["hrad"], "neither a file nor one of easy, normal, hard"),
        (["easy"] * 101, "up to 100 entrants"),
        (["easy", "--mode", "practice"], "no winner"),
        (["easy", "--players", "1"], "from 2 to 250"),
        (["mine.py", "--json", "mine.py"], "would overwrite"),
    ],
)
def test_bad_flags_are_explained(arguments, said, capsys):
    with pytest.raises(SystemExit):
        command_line.parse(["tournament", *arguments])
    assert said in capsys.readouterr().err


def test_a_message_survives_what_a_bot_has_printed_before_it():
    result = MatchResult(1, 1, [Showing(0, 1.5, True, 2, 3, "é\n")], 4.0)
    order = PlayOrder(schedule(2, 2, 1, 1)[0], PAIR, "a.replay", 9.0, [])
    assert messages.decode(f"no newline{messages.encode(result)}") == ("no newline\n", result)
    assert messages.decode(messages.encode(order)) == ("", order)
    assert messages.decode(cut := messages.encode(result)[:30]) == (cut, None)


def played(config, fixture, bots, seconds=15.0):
    order = PlayOrder(fixture, PAIR, "", seconds, [])
    return play(config, order, dict(enumerate(bots)), None, lambda tick: None)


@pytest.mark.parametrize("teams", [False, True])
def test_two_of_one_bot_swap_results_with_their_slots(teams):
    config = MemoryGame({"deathmatch": {"teams": teams}}, mode="deathmatch").config
    first, second = (played(config, f, [bot_of("hard")] * 2) for f in schedule(2, 4, 2, 1))
    assert sum(showing.kills for showing in first.showings) > 0
    assert [each[1:] for each in first.showings] == [each[1:] for each in second.showings][::-1]


def test_an_entrant_s_copies_play_on_one_side():
    rules = {"deathmatch": {"teams": True, "score_limit": 2}}
    config, (fixture,) = MemoryGame(rules, mode="deathmatch").config, schedule(2, 4, 1, 1)
    result = played(config, fixture, [bot_of("hard"), StillBot], seconds=120)
    assert [(each.has_won, each.place) for each in result.showings] == [(True, 1.5), (False, 3.5)]
    assert not result.was_stopped


class Endless(Mode):
    name = "endless"

    def advance(self, state, deaths):
        return None if state.tick < 120 else 1 / 0


def test_a_match_that_never_ends_is_stopped_and_a_mode_that_fails_is_named():
    config, (fixture,) = MemoryGame(mode="endless", mode_class=Endless).config, schedule(2, 2, 1, 1)
    result = played(config, fixture, [StillBot] * 2, seconds=1)
    assert result.was_stopped and result.seconds == pytest.approx(1)
    with pytest.raises(ModError, match=r"match 1\. .*test_tournament.py, line \d+: ZeroDivision"):
        played(config, fixture, [StillBot] * 2)
