"""A name is one visible player's."""

import pytest

from constrictor.core.text import NAME_CHARS_MAX
from constrictor.server import admin
from constrictor.server.names import skeleton, unique_name
from support.memory_game import MemoryGame
from support.properties import given, st


@pytest.mark.parametrize(
    "wished",
    ["0", "198.51.100.9", "10.0.0.1:27460", "#3", "\uff17", "Server", "[SERVER]", "S\u0435rver:"],
)
def test_a_name_cannot_pass_for_a_number_an_address_or_the_server(wished):
    assert unique_name(wished, []) == f"Player {wished}"


@pytest.mark.parametrize("wished", ["", "\u3164", "\u2800\u2800", "\u200d", "\u0301", "\ufe0f"])
def test_a_name_is_visible(wished):
    assert unique_name(wished, []) == "Player"


@pytest.mark.parametrize(
    "wished",
    ["BILL O", "BiII O", "Bill 0", "\u0412ill \u039f", "Bi\u200dll O", "\uff22ill O", "BillO"],
)
def test_a_look_alike_is_numbered(wished):
    assert unique_name(wished, ["Bill O"]) == f"{wished} 2"


@pytest.mark.parametrize(
    "wished", ["Zoë", "雪", "سلام", "R2D2", "Servers", "Teamwork", "🐍", "Иван"]
)
def test_an_honest_name_is_kept(wished):
    assert unique_name(wished, ["Zoe", "Ivan"]) == wished


@given(st.text(), st.integers(1, 12))
def test_any_number_of_namesakes_are_told_apart(wished, count):
    names = []
    for _ in range(count):
        names.append(unique_name(wished, names))
    assert len(set(map(skeleton, names))) == count
    assert all(0 < len(name) <= NAME_CHARS_MAX for name in names)


def test_the_console_removes_whom_it_is_told_to():
    game = MemoryGame(min_players=9)
    names = {"Ann": "192.0.2.1", "0": "192.0.2.2", "198.51.100.9": "192.0.2.3", "O": "192.0.2.4"}
    for name, address in {**names, "Bob": "198.51.100.9"}.items():
        game.join(name, address=address)
    game.run(0.2)
    for line in ("kick 0", "kick 0", "ban 198.51.100.9"):
        admin.run(line, game.host)
    assert [slot.name for slot in game.host.slots] == ["Player 0", "Player 198.51.100.9", "O"]
