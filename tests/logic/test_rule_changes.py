"""A rules file changes what it names, and nothing else."""

import functools
import tomllib
from dataclasses import dataclass, field

import pytest

from constrictor.config.print_rules import print_rules
from constrictor.config.rules import PROJECTILE_KEYS, WEAPONS_MAX, Rules
from constrictor.config.rules_file import make_rules
from constrictor.core import schema
from constrictor.modding import Mode
from constrictor.shared import body
from support.memory_game import MemoryGame
from support.sandbox import Sandbox

OWN = {"damage": 9, "interval_s": 1, "magazine": 1, "reserve": 0, "reload_s": 1}
OWN |= {"full_damage_m": 5, "range_m": 9}


def leaves(table, above=()):
    found = {}
    for name, value in table.items():
        key = (*above, name)
        found |= leaves(value, key) if isinstance(value, dict) else {key: value}
    return found


def leaves_of(rules):
    return leaves(schema.flatten(rules, named=True))


def setting(key, value):
    return functools.reduce(lambda inner, name: {name: inner}, reversed(key), value)


def another(key, value):
    if isinstance(value, bool):
        return not value
    if key == ("zone", "phases"):
        return value[1:]
    if isinstance(value, list):
        is_numbers = value and not isinstance(value[0], str)
        return [value[1], *value[1:]] if is_numbers else ["smg"]
    if isinstance(value, str):
        choices = ["bow"] if key[-1] == "model" else schema.limits_of(Rules, ".".join(key))
        return next(choice for choice in choices if choice != value)
    limits = schema.limits_of(Rules, ".".join(key))
    return limits.high if key[-1] == "range_m" or value == limits.low else limits.low


DEFAULTS = leaves_of(make_rules())


@pytest.mark.parametrize("table", sorted({key[0] for key in DEFAULTS} - {"format"}))
def test_each_key_changes_itself_alone(table):
    for key in (key for key in DEFAULTS if key[0] == table):
        same = leaves_of(make_rules(setting(key, DEFAULTS[key])))
        assert list(same.items()) == list(DEFAULTS.items()), key
        value = another(key, DEFAULTS[key])
        assert leaves_of(make_rules(setting(key, value))) == DEFAULTS | {key: value} != DEFAULTS


@pytest.mark.parametrize("name", PROJECTILE_KEYS)
def test_a_key_that_a_hitscan_weapon_ignores_is_kept_and_named(name, tmp_path, capsys):
    (path := tmp_path / "my.toml").write_text(
        f"[weapons]\nrifle.{name} = 7\n"
        f"smg = {{ {name} = 7, kind = 'projectile' }}\n"
        "launcher.kind = 'hitscan'\n"
    )
    assert print_rules(path) == 0
    printed, (note,) = (said := capsys.readouterr()).out, said.err.splitlines()
    assert tomllib.loads(printed)["weapons"]["rifle"][name] == 7
    assert note.startswith(f"weapons.rifle.{name}: does nothing on a hitscan weapon")


@pytest.mark.parametrize("name", ["bow", "marksman", "launcher", "machine_gun", "frag"])
def test_a_whole_weapon_under_any_name_plays_and_changes_nothing_else(name):
    changes = {"weapons": {name: OWN}}
    assert leaves_of(make_rules(changes)).items() >= (DEFAULTS | leaves(changes)).items()
    game = Sandbox((0, 0, 0), (90, 0, 90), rules=changes, loadout=(name,))
    assert game.bodies["loaded"][0, 0] == OWN["magazine"]


def test_a_files_own_weapons_crowd_out_none_and_players_see_the_last_of_them():
    built_in = list(make_rules().weapons)
    own = [f"bow_{number}" for number in range(WEAPONS_MAX - len(built_in))]
    assert len(own) >= 10  # Files have been written with that many.
    rules = {"weapons": dict.fromkeys(own, OWN), "royale": {"plane": False, "loadout": own[-1:]}}
    game = MemoryGame(rules, {"server": {"countdown_s": 0}}, min_players=2)
    ann, _ = game.join("Ann"), game.join("Bob")
    game.run(0.8)
    assert list(ann.view.rules.weapons) == built_in + own
    (bob,) = ann.view.avatars
    assert (ann.view.armoury.item_names[bob["weapon"]], bob["stance"]) == (own[-1], body.ON_FOOT)


def test_a_table_in_a_mods_settings_is_merged_key_by_key():
    @dataclass(frozen=True)
    class Settings:
        points: dict[str, int] = field(default_factory=lambda: {"kill": 1, "flag": 5})

    class Mine(Mode):
        name, settings = "mine", Settings()

    rules = make_rules({"modes": {"mine": {"points": {"kill": 2}}}})
    assert Mine(rules).settings.points == {"kill": 2, "flag": 5}
