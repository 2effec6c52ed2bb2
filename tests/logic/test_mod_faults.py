"""Whatever a mode answers, writes or fails to finish, its match ends and its line is named."""

import json
import re
import sys

import pytest

from benchmarks.forgery import read
from constrictor.config.rules_file import make_rules
from constrictor.match.mod_loading import choose_mode, load_mod, load_modes
from constrictor.mods import mod_calls
from constrictor.mods.faults import ModError
from constrictor.reporting import server_log
from constrictor.server.narration import Narrator
from constrictor.server.playable import Unplayable
from constrictor.shared.events import Casualty, Ended, ModFailed
from constrictor.testing import Sandbox
from support import recordings
from support.memory_game import MemoryGame

HEAD = """import numpy as np
from constrictor.modding import *
class Mine(ScoredMode):
    name = "mine"
"""
ONCE = """    is_done = False
    def score(self, state, deaths):
        if not self.is_done and state.tick > state.start_tick + 2:
            self.is_done, me = True, state.bodies[1]
            {}
            state.bodies["health"].max()
"""
PLACES = (0, 0, 0), (9, 0, 0)


@pytest.fixture
def mod(tmp_path):
    def write(source):
        (path := tmp_path / "mine.py").write_text(HEAD + source, "utf-8")
        return load_mod(path)[0]

    return write


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(mod_calls, "STEPS_MAX", 20_000)
    tracer = sys.gettrace()
    sys.settrace(None)  # Steps are not counted under a coverage tool.
    yield
    assert sys.gettrace() is None
    sys.settrace(tracer)


def failure_on_a_server(mode):
    """Play until a match has ended, and put it through all that a real server would."""
    game = MemoryGame({"server": {"countdown_s": 0}}, mode="mine", mode_class=mode, bots=1)
    files, client = recordings.record(game), game.join()
    game.run_until(lambda: any(isinstance(message, Ended) for message in client.events), 2)
    narrator = Narrator()
    for entry in game.journal:
        (narrator.line_for(entry, game.host) or "").encode()
        lines = list(server_log.server_lines(entry, game.host))
        json.dumps(lines, allow_nan=False)
    assert client.disconnect is None and read(files[0].getvalue()).is_complete
    assert game.logged(Ended)[0].winners == ()
    return game.logged(ModFailed)[0].reason


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("state.teams[1] = 300", r"state.teams\[1\] is 300"),
        ("state.teams[1] = 300; 1 / 0", r"state.teams\[1\] is 300"),
        ("me['tiers'][0] = 5", r'state.bodies\[1\]\["tiers"\] is \[5, '),
        ("state.item_tiers[0] = 5", r"state.item_tiers\[0\] is 5"),
        ("state.items['kind'][3] = 200", r'state.items\[3\]\["kind"\] is 200'),
        ("me['position'] = np.nan", r'.*\["position"\] is \[nan'),
        ("me['velocity'] = 9e5", r'.*\["velocity"\]'),
        ("me['health'] = np.inf", r'.*\["health"\] is inf'),
        ("me['loaded'] = 999", r'.*\["loaded"\]'),
        ("me['stance'] = 9", r'.*\["stance"\] is 9'),
        ("state.scores[0] = 2**62", r"state.scores\[0\]"),
        ("state.scores = [0] * 250", "state.scores must stay an array"),
        ("state.spawn_tick[1] = 2**59", r"state.spawn_tick\[1\]"),
        ("state.layout.spawns[0] = np.nan", "state.layout.spawns"),
        ("state.deadline_us = 1.5", "state.deadline_us is 1.5"),
        ("state.entities = {}", "state.entities cannot be replaced"),
        ("state.entities[1] = {'kind': 'flag'}", "TypeError: .* is not an Entity"),
        ("state.events.append(1)", "state.events cannot hold 1"),
        ("state.hills = None", "state.hills must stay a list"),
        ("state.zone = 4", "state.zone cannot be 4"),
        (r"state.announce('a\ud800')", "ValueError: .* lone surrogate"),
        (r"state.hurt(1, 500, 0, '\ud800')", "ValueError: .* lone surrogate"),
        ("state.hurt(1, np.nan)", "ValueError: nan is not an amount"),
        ("[state.hurt(1, 1) for _ in range(5000)]", "OverflowError: a tick can hold only"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("(again := lambda: again())()", "RecursionError"),
        ("raise type('Odd', (Exception,), {'__str__': None})", "Odd"),
    ],
)
def test_what_a_mode_cannot_do_ends_its_match_and_names_the_line(mod, line, words):
    reason = failure_on_a_server(mod(ONCE.format(line)))
    assert re.search(rf"mine\.py, line 9: {words}", reason)


def test_the_sandbox_raises_what_a_server_would_print(mod):
    with pytest.raises(ModError, match=r"mine\.py, line 9: state.teams\[1\] is 300"):
        Sandbox(*PLACES, mode=mod(ONCE.format("state.teams[1] = 300"))).step(5)


def test_the_line_is_found_though_the_hook_has_changed_the_mode_s_own_containers(mod):
    source = """    def start(self, state, players):
        self.seen, self.queue = set(), [300, 1]
    def on_death(self, state, death):
        if death.player not in self.seen:
            self.seen.add(death.player)
            state.teams[1] = self.queue.pop(0)
"""
    with pytest.raises(ModError, match=r"mine\.py, line 10: state.teams\[1\] is 300"):
        Sandbox(*PLACES, mode=mod(source)).kill(1)


def test_a_mode_may_keep_things_on_the_state_and_replace_a_list_there(mod):
    source = """    def score(self, state, deaths):
        state.beats, state.hills = getattr(state, "beats", 0) + 1, []
"""
    game = Sandbox(*PLACES, mode=mod(source))
    game.step(3)
    assert game.state.beats == 3


def test_a_mod_may_take_longer_to_set_up_than_over_a_tick(mod, impatient):
    source = """    def __init__(self, rules): super().__init__(rules); bake()
    def start(self, state, players): bake()
    def score(self, state, deaths): bake()
def bake():
    for _ in range(15_000):
        pass
bake()
"""
    game = Sandbox(*PLACES, mode=mod(source))
    with pytest.raises(ModError, match="score did not finish"):
        game.step()


def test_a_fault_that_only_the_bots_meet_ends_only_that_match(mod):
    line = "self._clear = state.entities.values = None"
    assert "mine.py: TypeError" in failure_on_a_server(mod(ONCE.format(line)))


@pytest.mark.parametrize(
    ("hook", "answer"),
    [
        *(("form_teams", answer) for answer in ("None", "[0, 1]", "{0: 0, 1: 300}")),
        *(("loadout", answer) for answer in ("None", "'rifle'", "[[]]", "iter(['rifle'])")),
        *(("on_damage", answer) for answer in ("None", "np.nan", "np.inf", "'1'")),
        ("returns", "np.ones(2)"),
        *(("advance", answer) for answer in ("False", "0.0", "250", "np.arange(2)")),
        *(("team_for_newcomer", answer) for answer in ("None", "NOBODY", "np.int64(300)")),
    ],
)
def test_an_answer_that_cannot_be_used_is_named(mod, hook, answer):
    mode = mod(f"    def {hook}(self, *_): return {answer}")
    with pytest.raises(ModError, match=rf"mine\.py, line 5: {hook}\(\) "):
        game = Sandbox(*PLACES, mode=mode)
        game.kill(1)
        game.join()


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while True: state.present()",
        "while True:\n try: spin()\n except Exception: pass",
        "while True:\n try: spin()\n except: pass",
        "while True:\n try:\n  while True:\n   try: spin()\n   except: pass\n except: continue",
        "try: spin()\nexcept: return",
    ],
)
def test_a_hook_that_never_returns_is_stopped_and_named(mod, impatient, loop):
    hook = ONCE.format(loop.replace("\n", "\n" + " " * 12))
    mode = mod(f"{hook}def spin():\n    while True: pass")
    line = len((HEAD + hook).splitlines()) + 2 if "spin" in loop else 9
    words = rf"mine\.py, line {line}: score did not finish, and was stopped"
    assert re.search(words, failure_on_a_server(mode))
    with pytest.raises(ModError, match=words):
        Sandbox(*PLACES, mode=mode).step(5)


def test_so_is_what_never_returns_before_a_match(mod, impatient, tmp_path):
    forever = "\n        while True: pass"
    with pytest.raises(ModError, match=r"mine\.py, line 5: <module> did not finish"):
        mod("while True: pass")
    mod(f"    def __init__(self, rules):{forever}")
    with pytest.raises(ModError, match="line 6: __init__ did not finish"):
        choose_mode(load_modes([tmp_path / "mine.py"]), None, make_rules())
    with pytest.raises(Unplayable, match="line 6: lacks did not finish"):
        MemoryGame(mode="mine", mode_class=mod(f"    def lacks(self, layout):{forever}"))
    reason = failure_on_a_server(mod(f"    def form_teams(self, parties):{forever}"))
    assert "line 6: form_teams did not finish" in reason


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("    async def on_death(self, *_): pass", "on_death would never run"),
        ("    def score(self, *_): yield", "score would never run"),
        (r"    title = '\ud800'", "lone surrogate"),
    ],
)
def test_what_could_never_work_is_refused_before_any_match(mod, source, words):
    with pytest.raises(ModError, match=words):
        mod(source)


def test_nothing_that_a_mode_does_to_the_rules_or_the_map_outlasts_its_match(mod):
    line = "del state.rules.weapons['smg']; state.layout.spawns[:] = 0"
    game = MemoryGame(mode="mine", mode_class=mod(ONCE.format(line)), bots=2, min_players=0)
    game.run_until(lambda: game.host.match and game.host.match.mode.is_done, 1)
    assert "smg" in game.config.rules.weapons and game.config.layout.spawns.any()


def test_a_body_that_nobody_plays_can_die_and_win_on_an_empty_server():
    game, narrator = MemoryGame(mode="practice", bots=1, min_players=0), Narrator()
    game.run_until(lambda: game.host.match and len(game.state.present()) > 1, 1)
    game.state.hurt(249, 1000, by=0)
    game.run_until(lambda: game.logged(Casualty), 1)
    game.host.match.end(game.state.team_of(249))
    journal = [*game.journal, *game.host.match.take_events()]
    lines = list(filter(None, (narrator.line_for(entry, game.host) for entry in journal)))
    assert lines[-2].startswith("Target was killed by") and lines[-1].startswith("Winner: Target")
