import pytest

from constrictor.server import admin
from constrictor.shared import body
from constrictor.shared.events import Ended
from constrictor.wire.messages import Leave, PlayerLeft
from support.memory_game import MemoryGame

GRACE = {"server": {"reconnect_s": 4}}


def test_when_one_of_the_last_two_quits_the_other_wins():
    game = MemoryGame(min_players=2)
    stayer, leaver = game.start(2)
    leaver.request(Leave())
    game.run(0.2)
    assert stayer.view.result.winners == (stayer.player,)
    assert game.logged(PlayerLeft) == [PlayerLeft(leaver.player, "quit")]


def test_a_silent_player_s_body_waits_and_then_the_other_wins():
    game = MemoryGame(GRACE, min_players=2)
    stayer, silent = game.start(2, fps=10)
    silent.frozen = True
    game.run(11.5)
    assert silent.body["stance"] == body.ON_FOOT
    game.run_until(lambda: stayer.view.result, 1)
    assert stayer.view.result.winners == (stayer.player,)


@pytest.mark.parametrize("bots", [0, 2])
def test_an_emptied_server_returns_to_its_lobby(bots):
    game = MemoryGame(min_players=2, bots=bots)
    for client in game.start(2):
        client.request(Leave())
    game.run(1)
    assert [result.winners for result in game.logged(Ended)] == [()]
    assert game.host.is_idle
    assert len(game.start(2)) == 2


@pytest.mark.parametrize("noticed", [False, True])
def test_a_restarted_game_gets_its_body_back(noticed):
    game = MemoryGame(GRACE, min_players=2)
    _, killed = game.start(2, fps=10)
    killed.body["health"], killed.body["loaded"][0], killed.frozen = 42, 7, True
    if noticed:
        game.host.connection_handler.disconnected(killed.peer, game.now_us)
    game.run(3)
    again = game.join("P1", tokens=(b"stale" * 3, killed.token))
    game.run(2)
    assert (again.player, len(game.host.slots), game.host.alive) == (killed.player, 2, 2)
    assert (again.view.body["health"], again.view.body["loaded"][0]) == (42, 7)
    assert again.view.zone == game.state.zone


def test_a_token_does_not_take_the_body_of_a_game_that_is_running():
    game = MemoryGame(min_players=2)
    first, _ = game.start(2)
    twin = game.join("P0", tokens=(first.token,))
    game.run(0.3)
    assert (twin.player, twin.view.name_of(2), first.disconnect) == (2, "P0 2", None)


def test_a_late_joiner_watches_a_royale_and_plays_a_deathmatch():
    for mode, watches in (("royale", True), ("deathmatch", False)):
        game = MemoryGame(mode=mode, min_players=2)
        game.start(2)
        late = game.join("Late")
        game.run(0.5)
        assert (late.view.is_watching, late.body["stance"] == body.DEAD) == (watches, watches)


def test_a_dead_server_is_noticed_within_ten_seconds():
    game = MemoryGame(mode="deathmatch")
    (client,) = game.start(1, fps=5)
    game.host.is_finished = True
    game.run_until(lambda: "interrupted" in client.story, 10)
    assert client.interruption == "The server stopped answering."


def test_the_console_lists_kicks_and_bans():
    game = MemoryGame(min_players=9, bots=1)
    ann, bob = game.join("Ann"), game.join("Bob", address="192.0.2.7")
    game.run(0.2)
    assert [line.split()[-1] for line in admin.run("list", game.host).splitlines()] == [
        "Adder",
        "Ann",
        "Bob",
    ]
    replies = [admin.run(line, game.host) for line in ("kick ann", "ban 2", "kick 77", "ban x")]
    assert [reply.split()[0] for reply in replies] == ["Kicked", "Banned", "No", "x"]
    back = game.join("Bob", address="192.0.2.7")
    game.run(0.2)
    assert [c.disconnect.reason for c in (ann, bob)] == [
        "You were kicked.",
        "You were banned.",
    ]
    assert "banned" in back.refusal
    admin.run("unban 192.0.2.7", game.host)
    forgiven = game.join("Bob", address="192.0.2.7")
    game.run(0.2)
    assert forgiven.session


def test_a_match_that_needs_nobody_still_ends_once_the_server_is_empty():
    game = MemoryGame(mode="deathmatch", min_players=0)
    for client in game.start(2):
        client.request(Leave())
    game.run_until(lambda: game.host.matches_played == 1, 2)
