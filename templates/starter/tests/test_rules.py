"""The rules need no engine, so `pytest` runs these before the project is set up."""

import pytest
from game import rules

ANN, BOB, CAT = 1, 22, 333


@pytest.fixture
def match() -> rules.Match:
    match = rules.Match()
    for peer, name in {ANN: "Ann", BOB: "Bob", CAT: "Cat"}.items():
        match.add_player(peer, name)
    return match


def kill(match: rules.Match, killer: int | None, victim: int, times: int = 1) -> None:
    for _ in range(times):
        match.count_death(victim, killer)


def test_the_last_place_can_be_taken_and_no_more() -> None:
    assert rules.has_room(rules.PLAYERS_MAX - 1)
    assert not rules.has_room(rules.PLAYERS_MAX)


@pytest.mark.parametrize(("damage", "left"), [(15, 25), (40, 0), (500, 0), (-15, 40)])
def test_damage_takes_health_down_to_zero_at_most(damage: float, left: float) -> None:
    assert rules.health_after(40, damage) == left


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Zoë 李", "Zoë 李"),
        ("  Ann \n\t Lee ", "Ann Lee"),
        ("A\x00n\x1bn\N{RIGHT-TO-LEFT OVERRIDE}\N{ZERO WIDTH SPACE}", "Ann"),
        ("\N{FULLWIDTH LATIN CAPITAL LETTER A}nn", "Ann"),
        ("x" * 1000, "x" * rules.NAME_LENGTH_MAX),
        (" \x07 ", rules.DEFAULT_NAME),
    ],
)
def test_a_name_is_one_short_plain_line(typed: str, shown: str) -> None:
    assert rules.Match().add_player(ANN, typed).name == shown


def test_a_namesake_gets_a_number(match: rules.Match) -> None:
    assert match.add_player(4, "Ann").name == "Ann 2"
    assert match.add_player(5, "ANN").name == "ANN 3"


def test_a_full_game_of_long_namesakes_is_told_apart() -> None:
    match = rules.Match()
    names = {match.add_player(peer, "x" * 99).name for peer in range(rules.PLAYERS_MAX)}
    assert len(names) == rules.PLAYERS_MAX
    assert max(map(len, names)) == rules.NAME_LENGTH_MAX


def test_a_newcomer_takes_the_slot_of_one_who_left(match: rules.Match) -> None:
    left = match.remove_player(BOB)
    assert match.add_player(4, "Dan").slot == left.slot


def test_enough_kills_win_the_round_and_later_ones_do_not_count(match: rules.Match) -> None:
    kill(match, BOB, ANN, times=rules.KILLS_TO_WIN - 1)
    assert not match.is_round_over
    kill(match, BOB, CAT)
    kill(match, ANN, BOB)
    assert (match.is_round_over, match.winner) == (True, "Bob")
    assert match.scores[ANN].kills == 0


@pytest.mark.parametrize("killer", [None, ANN, 999], ids=["the zone", "oneself", "one who left"])
def test_some_deaths_are_nobodys_kill(match: rules.Match, killer: int | None) -> None:
    kill(match, killer, ANN)
    assert match.scores[ANN].deaths == 1
    assert [score.kills for score in match.standings()] == [0, 0, 0]


@pytest.mark.parametrize(("anns", "bobs", "winner"), [(2, 1, "Ann"), (1, 1, None), (0, 0, None)])
def test_when_time_is_up_only_a_clear_leader_wins(
    match: rules.Match, anns: int, bobs: int, winner: str | None
) -> None:
    kill(match, ANN, CAT, times=anns)
    kill(match, BOB, CAT, times=bobs)
    match.end_round()
    assert match.winner == winner


def test_a_lone_player_wins_nothing() -> None:
    match = rules.Match()
    match.add_player(ANN, "Ann")
    match.end_round()
    assert match.winner is None


def test_the_standings_go_by_kills_and_then_by_fewest_deaths(match: rules.Match) -> None:
    kill(match, CAT, ANN)
    assert [score.name for score in match.standings()] == ["Cat", "Bob", "Ann"]


def test_the_next_round_starts_from_nothing(match: rules.Match) -> None:
    kill(match, BOB, ANN, times=rules.KILLS_TO_WIN)
    match.start_round()
    assert (match.is_round_over, match.winner) == (False, None)
    assert {(score.kills, score.deaths) for score in match.standings()} == {(0, 0)}
