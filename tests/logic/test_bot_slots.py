"""A user's own bots on a server, and in the Host menu."""

from pathlib import Path

import pytest

from constrictor.bots.bot import Action, Bot
from constrictor.config import command_line
from constrictor.interface.hosting import HostPlan
from constrictor.match.mod_listing import list_bots
from constrictor.reporting.server_log import server_lines
from constrictor.server import admin
from constrictor.server.outbox import BotFailed
from constrictor.server.playable import Unplayable
from constrictor.server.player_slots import OwnBot
from constrictor.wire.messages import Said
from support.memory_game import MemoryGame

MINE = "from constrictor.modding import Bot\nclass Mine(Bot):\n    def act(self, view): pass\n"


class Walker(Bot):
    def act(self, view):
        return Action(move_to=(0, 0, 0))


class Broken(Bot):
    def act(self, view):
        return 1 / 0


def own(*bots):
    return tuple(OwnBot(bot, bot.__name__) for bot in bots)


def names(game):
    return sorted(slot.name for slot in game.host.slots)


def test_they_are_besides_the_built_in_ones_and_outlast_the_bots_command():
    game = MemoryGame({"server": {"players_max": 6}}, bots=2, own_bots=own(Walker, Walker))
    assert names(game) == ["Adder", "Asp", "Walker", "Walker 2"]
    assert admin.run("bots 4", game.host) == "There is room for 3 bots at most."
    admin.run("bots 0", game.host)
    game.run(0.1)
    assert names(game) == ["Walker", "Walker 2"]
    admin.run("bots 1", game.host)
    game.run(0.1)
    assert names(game) == ["Adder", "Walker", "Walker 2"]


def test_they_count_towards_the_most_players():
    with pytest.raises(Unplayable, match="leave no room"):
        MemoryGame({"server": {"players_max": 3}}, bots=1, own_bots=own(Walker, Walker))


def test_they_are_the_last_to_give_a_slot_up_and_the_first_to_get_one_back():
    rules = {"server": {"players_max": 3}}
    game = MemoryGame(rules, bots=1, own_bots=own(Walker), waits_for_start=True)
    for name in ("P1", "P2"):
        game.join(name)
        game.run(1)
    assert names(game) == ["P1", "P2", "Walker"]
    game.join("P3")
    game.run(1)
    assert names(game) == ["P1", "P2", "P3"]
    admin.run("kick P1", game.host)
    game.run(0.2)
    assert game.host.slots.find("Walker").own_bot.bot is Walker


def test_one_that_raises_is_named_once_a_match_and_players_are_not_told_where():
    game = MemoryGame(mode="deathmatch", own_bots=own(Walker, Broken))
    (ann,) = game.start(1)
    game.run(2)
    (failure,) = game.logged(BotFailed)
    (line,) = server_lines(failure, game.host)
    assert (line["event"], line["player"], line["name"]) == ("bot_error", 1, "Broken")
    assert "test_bot_slots.py, line" in line["error"] and "ZeroDivisionError" in line["error"]
    (said,) = (event.text for event in ann.events if isinstance(event, Said))
    assert "Broken" in said and ".py" not in said
    assert game.host.phase == "playing"
    admin.run("restart", game.host)
    game.run(2)
    assert len(game.logged(BotFailed)) == 2


def test_one_whose_slot_goes_to_a_person_in_mid_match_is_run_no_more():
    calls = []

    class Counting(Bot):
        def act(self, view):
            calls.append(view.tick)

    rules = {"server": {"players_max": 2}}
    game = MemoryGame(rules, mode="deathmatch", own_bots=own(Counting))
    game.start(1)
    game.run(1)
    game.join("Late")
    game.run(1)
    assert game.host.slots.find("Late").player == 0 and calls
    calls.clear()
    game.run(8)
    assert game.host.phase == "playing" and not calls
    assert 0 not in game.host.running.bots.drivers, "teammates would take the person for a bot"


def test_the_flags_count_them_as_bots(capsys):
    fast = ["server", "--fast", "--min-players", "0", "--bot", "a.py"]
    assert len(command_line.parse([*fast, "--bot", "a.py"]).bot) == 2
    for arguments, said in ((fast, "--fast needs"), ([*fast, "--bots", "250"], "more than 250")):
        with pytest.raises(SystemExit):
            command_line.parse(arguments)
        assert said in capsys.readouterr().err


def test_the_menu_offers_sound_bots_and_names_the_rest(tmp_path):
    for name, source in (("mine", MINE), ("broken", "1 / 0"), ("test_mine", "1 / 0")):
        (tmp_path / f"{name}.py").write_text(source)
    bots, (complaint,) = list_bots([tmp_path, tmp_path / "absent"])
    assert bots == {tmp_path / "mine.py": "Mine"}
    assert "broken.py, line 1: ZeroDivisionError" in complaint
    options = command_line.parse(HostPlan(own_bots=tuple(bots)).arguments())
    assert options.bot == [Path(tmp_path, "mine.py")]
