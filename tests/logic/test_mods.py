"""Loading mods, containing their faults, and playing them with a client that has no copy."""

import ast
import re
import sys
import tomllib

import msgpack
import pytest

from benchmarks.forgery import read
from constrictor.client.view import View
from constrictor.config import command_line
from constrictor.config.print_rules import print_rules
from constrictor.config.rules_file import make_rules
from constrictor.interface import advice, feed, standings
from constrictor.interface.hosting import HostPlan
from constrictor.interface.landmarks import landmarks
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.mod_listing import list_mods, listing_of
from constrictor.match.mod_loading import choose_mode, load_modes
from constrictor.match.modes import MODES
from constrictor.modding import Deathmatch, Entity, ScoredMode, ScoredSettings
from constrictor.mods.faults import ModError
from constrictor.replay import retention, wording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.verification import Unverifiable, verify
from constrictor.reporting import server_log
from constrictor.server.playable import Unplayable
from constrictor.shared.commands import USE
from constrictor.shared.events import Ended, ModFailed
from constrictor.shared.mode_info import BUILT_IN_MODES
from constrictor.testing import BoxWorld, Sandbox, flat_layout
from constrictor.wire.messages import SERVER_MESSAGES, Said, Started, Welcome
from support import recordings
from support.memory_game import MemoryGame
from support.processes import ROOT

EXAMPLES = ROOT / "examples/mods"
HEAD = 'from constrictor.modding import *\nclass Mine(Deathmatch):\n    name = "mine"\n'


def mod_of(folder, source):
    (path := folder / "my mod é.py").write_bytes(
        source.encode() if isinstance(source, str) else source
    )
    return path


def game_of(path, *rules, **options):
    mode = choose_mode(load_modes([path]), None, make_rules(*rules))
    return MemoryGame(*rules, mode=mode.name, mode_class=mode, **options)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (HEAD + "    def score(self:\n", r", line 4: SyntaxError"),
        ("\nimport nonesuch", r", line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)", r", line 2: SystemExit"),
        ("", ": has no mode"),
        (HEAD.encode("utf-16"), ": is not UTF-8 text"),
        ((HEAD + "    title = 'é'").encode("cp1252"), r", line 4: SyntaxError: .*(utf|UTF)-8"),
        (HEAD.replace("mine", "My Mode"), r": Mine\.name must be"),
        (HEAD.replace("mine", "hill"), ": there is already a mode called hill"),
        (HEAD + "    settings = {}", r": Mine\.settings must be an instance of a dataclass"),
        (HEAD + "    def on_deaht(self, *_): pass", r": Mine\.on_deaht is never used.* on_death\?"),
        (HEAD + "    def on_join(self, *_): pass", r": Mine\.on_join is never used.* on_pickup"),
        (HEAD + "    has_zones = True", r": Mine\.has_zones is never used; did you mean has_zone"),
    ],
)
def test_a_mod_that_does_not_load_is_named(tmp_path, source, words):
    path = mod_of(tmp_path, source)
    with pytest.raises(ModError, match=re.escape(str(path)) + words):
        load_modes([path])


def test_a_mod_loads_as_notepad_saves_it_and_a_missing_one_is_named(tmp_path):
    path = mod_of(tmp_path, HEAD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_modes([path, path])["mine"].title == "Mine"
    with pytest.raises(ModError, match=r"absent\.py: cannot be read"):
        load_modes([tmp_path / "absent.py"])


def test_the_examples_and_the_manual_import_only_the_two_public_modules():
    manual = (ROOT / "docs/modding.md").read_text("utf-8")
    sources = [path.read_text("utf-8") for path in EXAMPLES.glob("*.py")]
    sources += re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    mods = {"headhunter", "conscription", *(path.stem for path in EXAMPLES.glob("*.py"))}
    allowed = {"pytest", *mods, *sys.stdlib_module_names}
    others = {module for module in modules if module.partition(".")[0] not in allowed}
    assert others == {"constrictor.modding", "constrictor.testing"}
    assert set(re.findall(r"`(constrictor\.\w+)", manual)) == others


def test_a_mod_may_call_its_own_methods_anything(tmp_path):
    own = "    def on_goal(self): self.scores()\n    def scores(self): self.on_goal()\n"
    assert "mine" in load_modes([mod_of(tmp_path, f"{HEAD}{own}    def _on_death(self): pass")])


def test_a_package_may_import_its_own_files_and_is_blamed_for_them(tmp_path):
    (folder := tmp_path / "pack").mkdir()
    (folder / "__init__.py").write_text("from .mode import Mine")
    (folder / "mode.py").write_text(HEAD + "    def lacks(self, layout):\n        return 1 / 0")
    assert "mine" in load_modes([folder]) and "mine" in load_modes([tmp_path])
    with pytest.raises(Unplayable, match=r"mode\.py, line 5: ZeroDivisionError"):
        game_of(folder)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("start(self, state, players): 1 / 0", "ZeroDivisionError"),
        ("form_teams(self, parties): return {}", r"form_teams\(\) gave None"),
        ("score(self, state, deaths): raise SystemExit", "SystemExit"),
        ("score(self, state, deaths): state.announce('x' * 99)", "ValidationError: label"),
        ("score(self, state, deaths): state.give(0, ('ammo',))", "ValueError: .* not a loadout"),
        ("score(self, state, deaths): state.hurt(0, 5, NOBODY)", "ValueError: -1 is not a player"),
        ("score(self, state, deaths): state.set_traits(0, speed=9)", "ValidationError: speed: 9"),
        ("score(self, state, deaths): state.set_team(7, 0)", "ValueError: 7 is not a player"),
        ("loadout(self, state, player): return ('bow',)", r"loadout\(\) returned \('bow',\)"),
        ("advance(self, state, deaths): return 'red'", r"advance\(\) gave 'red'"),
    ],
)
def test_a_fault_in_a_match_is_named_and_ends_only_that_match(tmp_path, method, words):
    path = mod_of(tmp_path, f"{HEAD}    def {method}")
    game = game_of(path, bots=1)
    files, client = recordings.record(game), game.join()
    game.run_until(lambda: len(game.logged(Ended)) == 2, 5)
    failure = game.logged(ModFailed)[0]
    assert re.match(f"{re.escape(str(path))}, line 4: {words}", failure.reason)
    assert next(server_log.server_lines(failure, game.host))["event"] == "mod_error"
    told = [message.text for message in client.events if isinstance(message, Said)]
    assert "The mod has failed, so the match is over." in told and client.disconnect is None
    assert not any(b"my mod" in data for _, data in client.received)
    assert read(files[0].getvalue()).is_complete


def test_a_fault_as_a_newcomer_joins_ends_only_that_match(tmp_path):
    game = game_of(mod_of(tmp_path, HEAD + "    def team_for_newcomer(self, *_): 1 / 0"), bots=1)
    (client,) = game.start(1)
    game.join("Late")
    game.run_until(lambda: sum(isinstance(n, Started) for n in client.events) == 2, 5)
    assert len(game.logged(ModFailed)) == 1


def test_settings_are_checked_and_printed(tmp_path, capsys):
    modes = load_modes([EXAMPLES])
    for table, words in (
        ({"gun_game": {"kills_per_weapon": 0}}, r"modes\.gun_game\.kills_per_weapon: 0 is out of"),
        ({"gun_game": {"lader": []}}, "did you mean ladder"),
        ({"gun_game": {"loadout": ["rifel"]}}, "loadout: 'rifel' is unknown; did you mean rifle"),
        ({"gungame": {}}, r"did you mean \[modes\.gun_game\]"),
    ):
        with pytest.raises(ModError, match=words):
            choose_mode(modes, "gun_game", make_rules({"modes": table}))
    with pytest.raises(ModError, match="did you mean gun_game"):
        choose_mode(modes, "gungame", make_rules())
    assert print_rules(None, [EXAMPLES]) == 0
    printed = tomllib.loads(capsys.readouterr().out)
    assert set(printed["modes"]) == {"gun_game", "capture_the_flag", "infection"}
    assert choose_mode(modes, "gun_game", make_rules(printed)).name == "gun_game"


@pytest.mark.parametrize(
    ("decorator", "field", "words"),
    [
        ("", "fuse_s: float = 9", r"put @dataclass\(frozen=True\) above class Own"),
        ("@dataclass(frozen=True)", "score_limit = 3", "as in `score_limit: int = 3`"),
    ],
)
def test_a_setting_that_would_be_ignored_is_named(tmp_path, decorator, field, words):
    settings = f"{decorator}\nclass Own(ScoredSettings):\n    {field}\nMine.settings = Own()\n"
    with pytest.raises(ModError, match=words):
        load_modes([mod_of(tmp_path, f"from dataclasses import dataclass\n{HEAD}{settings}")])


@pytest.mark.parametrize(
    "options",
    [
        {"settings": {"score_limit": 3}},
        {"settings": ScoredSettings(score_limit=3)},
        {"rules": {"modes": {"mine": {"score_limit": 3}}}},
        {"rules": "[modes.mine]\nscore_limit = 3"},
    ],
)
def test_the_sandbox_takes_settings_in_each_form(options):
    class Mine(ScoredMode):
        name = "mine"

    assert Sandbox((0, 0, 0), mode=Mine, **options).mode.settings.score_limit == 3


def test_hooks_decide_damage_and_pickups():
    class Fussy(Deathmatch):
        def on_damage(self, state, damage):
            return damage.amount * damage.headshot

        def on_pickup(self, state, player, item):
            return player == 1

    game = Sandbox((0, 0, 0), (2, 0, 0), mode=Fussy, rules={"loot": {"filled_share": 0}})
    game.hurt(0, 30, by=1)
    game.hurt(1, 30, by=0, headshot=True)
    assert game.bodies["health"][:2].tolist() == [100, 70]
    game.lay("shotgun", (1, 0, 0))
    game.tap(0, USE)
    assert len(game.lying()) == 1
    game.tap(1, USE)
    assert len(game.lying()) == 0


def test_a_stock_client_plays_capture_the_flag_and_its_recording_needs_no_mod():
    layout = flat_layout(spawns=[(-10, 0, 0), (10, 0, 0)])
    rules = {"modes": {"capture_the_flag": {"score_limit": 1, "loadout": []}}}
    game = game_of(EXAMPLES / "capture_the_flag.py", rules, layout=layout)
    files, client = recordings.record(game), game.join(pilot="auto")
    game.run_until(lambda: client.session and client.view.entities and client.view.standings, 5)
    view = client.view
    assert standings.match_title(view) == "Capture the Flag on Flat"
    assert (
        standings.contest_of(view).score_limit == 1
        and standings.rivals(view)[0].name == "Your team"
    )
    assert advice.mode_lines(view) == ["Your flag is safe"]
    assert "own_objective" in [mark.kind for mark in landmarks(view)]
    game.run_until(lambda: view.result, 15)
    assert view.result.winners == (client.player,)
    assert any("You have the flag" in (feed.announcement(n, view) or "") for n in client.events)

    recording = read(files[0].getvalue())
    player = ReplayPlayer(recording, layout)
    player.seek(recording.end_us - 500_000)
    assert wording.title(recording.header) == "Capture the Flag on Flat"
    assert [flag.carried for flag in player.view.shown("marker") if flag.kind == "flag"] == [
        False,
        True,
    ]
    with pytest.raises(Unverifiable, match="name the mod with --mod"):
        list(verify(recording, layout, BoxWorld(), pure_mechanics(), recordings.BUILD))
    assert list(
        verify(
            recording,
            layout,
            BoxWorld(),
            pure_mechanics(),
            recordings.BUILD,
            modes=load_modes([EXAMPLES]),
        )
    )


def test_a_stock_client_is_handed_gun_game_s_next_weapon():
    game = game_of(
        EXAMPLES / "gun_game.py", {"modes": {"gun_game": {"kills_per_weapon": 1}}}, min_players=2
    )
    ann, bob = game.start(2)
    game.state.hurt(game.state.members(game.state.team_of(bob.player))[0], 1000, ann.player, "smg")
    game.run(0.5)
    assert ann.view.armoury.item_names[ann.view.body["weapons"][0]] == "rifle"
    assert [advice.mode_lines(c.view) for c in (ann, bob)] == [["Weapon 2 of 5"], ["Weapon 1 of 5"]]
    assert len((EXAMPLES / "gun_game.py").read_text().splitlines()) <= 80


def test_the_menu_lists_the_built_in_modes_as_they_are():
    assert list(BUILT_IN_MODES.items()) == [(name, listing_of(MODES[name])) for name in MODES]


def test_the_menu_offers_sound_mods_and_names_the_rest(tmp_path):
    mod_of(tmp_path, "1 / 0")
    offers, complaints = list_mods([EXAMPLES, tmp_path, tmp_path / "absent"])
    assert [offer.name for offer in offers] == ["capture_the_flag", "gun_game", "infection"]
    assert len(complaints) == 1 and "line 1: ZeroDivisionError" in complaints[0]
    plan = HostPlan(offers[1].name, listing=offers[1])
    options = command_line.parse(plan.arguments())
    rules = make_rules(tomllib.loads(plan.rules_toml()))
    assert choose_mode(load_modes(options.mod), options.mode, rules).title == "Gun Game"


def test_a_mod_s_recordings_are_tidied_like_any_other(tmp_path):
    assert retention.is_automatic(
        tmp_path / retention.automatic_name("2030-01-02_03-04-05", "mine")
    )


def test_the_manual_s_modes_pass_the_manual_s_tests(tmp_path, monkeypatch):
    manual = (ROOT / "docs/modding.md").read_text("utf-8")
    mode, test, team_mode, team_test, markers = re.findall(r"```python\n(.*?)```", manual, re.S)
    settings = tomllib.loads(re.findall(r"```toml\n(.*?)```", manual, re.S)[1])
    headhunter = choose_mode(load_modes([mod_of(tmp_path, mode)]), None, make_rules(settings))
    monkeypatch.setitem(sys.modules, "headhunter", sys.modules[headhunter.__module__])
    exec(test, names := {})
    names["test_only_headshots_score"]()
    (path := tmp_path / "conscription.py").write_text(team_mode, "utf-8")
    conscription = load_modes([path])["conscription"]
    monkeypatch.setitem(sys.modules, "conscription", sys.modules[conscription.__module__])
    exec(team_test, names)
    names["test_the_killed_join_their_killer"]()
    game = Sandbox((0, 0, 0), (9, 0, 0), mode=headhunter)
    exec(markers, {"state": game.state, "place": (1, 0, 1), "Entity": Entity})
    assert game.labels_for(1) == ["Reach the goal"] and game.state.entities["goal"].pursuers == (
        0,
        1,
    )


def test_a_client_skips_settings_and_choices_that_it_has_never_heard_of():
    data = SERVER_MESSAGES.encode(Welcome(0, b"", "unheard_of", make_rules()))
    fields = msgpack.unpackb(data[1:])
    rules = fields[3]
    rules["weather"], rules["movement"]["glide_m_per_s"] = {"rain": True}, 9
    rules["weapons"]["rifle"] |= {"kind": "beam", "heat": 1, "damage": 33}
    welcome = SERVER_MESSAGES.decode(data[:1] + msgpack.packb(fields))
    assert welcome.rules == make_rules({"weapons": {"rifle": {"damage": 33}}})
    view = View(flat_layout(), welcome.mode, welcome.rules, 0, welcome.info)
    assert standings.match_title(view) == "unheard_of on Flat"
