import tomllib
from pathlib import Path

import pytest

from constrictor.config.rules_file import RulesError, as_toml, make_rules, read_layer, stack_rules
from constrictor.core import schema
from constrictor.core.text import plain_line
from support.properties import given, st

TEXT = "# règles\n[weapons.rifle]\ndamage = 5\nmagazine = 20.0\n"


def load(tmp_path, data):
    path = tmp_path / "mine.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return stack_rules([read_layer(path)])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(tmp_path, encoding, ending):
    text = "\ufeff" * (encoding == "utf-16-be") + TEXT.replace("\n", ending)
    rifle = load(tmp_path, text.encode(encoding)).weapons["rifle"]
    assert (repr(rifle.damage), repr(rifle.magazine), rifle.reserve) == ("5.0", "20", 150)


def test_what_rules_prints_reads_back_the_same(tmp_path):
    rules = load(tmp_path, TEXT)
    assert load(tmp_path, as_toml(rules)) == rules != make_rules()


def test_the_quick_rules_close_within_thirty_seconds():
    zone = stack_rules([read_layer(Path(__file__).parents[2] / "rules/quick.toml")]).zone
    closing_s = sum(phase.wait_s + phase.shrink_s for phase in zone.phases)
    assert closing_s + 100 / zone.phases[-1].damage_per_s <= 30


PHASE = "[[zone.phases]]\nradius_share = {}\nwait_s = 1\nshrink_s = 1\ndamage_per_s = 5\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "[weapons.rifle]\ndamge = 5",
            "weapons.rifle.damge: is not a known key; did you mean damage?",
        ),
        ("[Zone]", "did you mean zone?"),
        ("[royale]\nplane = 'yes'", "royale.plane: must be true or false, not 'yes'"),
        ("[royale]\nsquad_size = 1.5", "royale.squad_size: must be a whole number"),
        ("[royale]\nsquad_size = true", "must be a whole number, not true"),
        ("[royale]\nloadout = 'rifle'", "royale.loadout: must be a list"),
        ("[royale]\nloadout = ['rifel']", "did you mean rifle?"),
        ("[zone]\nplacement = 'disk'", "did you mean disc?"),
        (
            "[server]\nsight_m = 1e9",
            "server.sight_m: 1000000000.0 is out of range; use a number from 20 to 1000",
        ),
        ("[server]\nsight_m = nan", "server.sight_m: nan is out of range"),
        ("[server]\nrewind_max_ms = 451", "from 0 to 450"),
        (
            PHASE.format(0.3) + PHASE.format(0.4),
            "zone.phases[2].radius_share: 0.4 does not shrink the circle; use less than 0.3",
        ),
        (PHASE.format(0.3), "zone.phases[1]: would let a match last for ever"),
        ("[weapons.bow]\ndamage = 9", "weapons.bow: lacks interval_s"),
        ("format = 2", "format: this version reads format 1"),
        ("zone = 5", "zone: must be a table"),
        ("[zone\n", "line 1"),
        ("[melee]\ndamage =\xa05", r"line 2, column 9) in 'damage =\xa05'"),
        ("a = " + "[" * 9999, "not valid TOML"),
        ("#" * 300_000, "over 256 KiB"),
        (b"\x89PNG\xff", "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_the_file_the_key_and_the_cure(tmp_path, text, words):
    with pytest.raises(RulesError, match=r"mine\.toml") as caught:
        load(tmp_path, text)
    assert words in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RulesError, match=r"gone\.toml: cannot be read"):
        stack_rules([read_layer(tmp_path / "gone.toml")])


DEFAULTS = tomllib.loads(as_toml(make_rules()))
KEYS = [(table, key) for table, keys in DEFAULTS.items() if table != "format" for key in keys]
SCALARS = st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates()
VALUES = (
    SCALARS
    | st.lists(SCALARS, max_size=3)
    | st.dictionaries(st.text(max_size=3), SCALARS, max_size=2)
)


@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_kept_or_refused_by_name(key, value):
    try:
        rules = make_rules({key[0]: {key[1]: value}})
    except schema.ValidationError as error:
        assert error.key.startswith(key[0])
    else:
        assert schema.build(type(rules), schema.flatten(rules, named=False)) == rules


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("[font_size=900]x", "[font_size=900]x"),
        ("{0}%s", "{0}%s"),
        ("a\nb\u2028c", "a b c"),
        ("\x1b[2Jx", "[2Jx"),
        ("\u202eevil\u2069", "evil"),
        ("x" * 10_000, "x" * 24),
        ("x" + "\u0335" * 50, "x" + "\u0335" * 4),
        ("蛇 ثعبان नाग 🐍", "蛇 ثعبان नाग 🐍"),
        ("\ud800", ""),
    ],
    ids=range(9),
)
def test_names_become_plain_text_on_one_line(typed, shown):
    assert plain_line(typed, 24) == shown
