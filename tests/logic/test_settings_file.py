"""Settings survive being saved, edited by hand and damaged."""

import dataclasses
import os
from contextlib import suppress

import pytest

from constrictor.interface.settings import RECENT_SERVERS_MAX, Settings
from constrictor.interface.settings_file import FILE_BYTES_MAX, load_settings, save_settings
from constrictor_kit.address import Address
from support.properties import HealthCheck, given, settings, st

CHANGED = Settings(
    name='سلام "雪" \\',
    sensitivity=2.5,
    invert_look=True,
    quality="low",
    frame_cap=144,
    recent_servers=("example.org:27460",),
    relay="relay.example.org",
    keys={"jump": "Right Click", "aim": ""},
    pad={"fire": "RB"},
)
TYPED = 'version = 1\nname = "Zoë"\nsensitivity = 2\nframe_cap = 60.0\n[keys]\njump = "J"\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.toml"


def change(path, **values):
    before = load_settings(path).settings
    save_settings(path, dataclasses.replace(before, **values), before)


def test_what_is_saved_comes_back(tmp_path):
    path = tmp_path / "new folder/settings.toml"
    save_settings(path, CHANGED, Settings())
    assert load_settings(path) == (CHANGED, "")
    assert path.read_text("utf-8").startswith("version = 1\n")
    assert list(path.parent.iterdir()) == [path]


def test_no_file_is_no_problem(path):
    assert load_settings(path) == (Settings(), "")
    assert not path.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_an_editor_saved_it(path, encoding, line_end):
    path.write_bytes(TYPED.replace("\n", line_end).encode(encoding))
    expected = Settings(name="Zoë", sensitivity=2.0, frame_cap=60, keys={"jump": "J"})
    assert load_settings(path) == (expected, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sensitivity = 1e9", "sensitivity: 1000000000.0 is out of range"),
        ("sensitivity = nan", "sensitivity: nan is out of range"),
        ("sensitivty = 2", "did you mean sensitivity?"),
        ('quality = "ultra"', "quality: 'ultra' is unknown"),
        ("vsync = 1", "must be true or false"),
        ('recent_servers = ["a b"]', "is not HOST or HOST:PORT"),
        ('favourite_servers = ["BCD-FGH-JKM"]', "does not name its relay"),
        ('relay = "https://example.org"', "relay: 'https://example.org' is not HOST or HOST:PORT"),
        ('relay = "example.org:0"', "relay: '0' is not a whole number from 1 to 65535"),
        ("relay = 27450", "relay: must be"),
        ('keys.jmup = "J"', "did you mean jump?"),
        ('pad.jump = "Z"', "pad.jump: 'Z' is not on a gamepad"),
        ('version = "1"', "this game reads version = 1"),
        ("pad = 3", "must be a table"),
    ],
)
def test_one_bad_value_costs_only_itself(path, line, cause):
    text = f'name = "Ann"\n{line}\nkeys.fire = "K"\n'
    path.write_bytes(text.encode())
    loaded, problem = load_settings(path)
    assert loaded == Settings(name="Ann", keys={"fire": "K"})
    assert cause in problem
    change(path, frame_cap=30)
    assert path.read_text().replace("frame_cap = 30\n", "") == text
    assert load_settings(path).settings == dataclasses.replace(loaded, frame_cap=30)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'name = "An', "Unterminated string"),
        (b'name = "Zo\xeb"', "save it as UTF-8"),
        (b"\0" * 100, "line 1"),
        (b'version = 2\nname = "Ann"', "it says version = 2"),
        (b"#" * (FILE_BYTES_MAX + 1), "over 64 KiB"),
        (b"a = " + b"[" * 5000, "recursion"),
    ],
    ids=range(6),
)
def test_a_damaged_file_outlives_a_save(path, data, cause):
    path.write_bytes(data)
    loaded, problem = load_settings(path)
    assert loaded == Settings()
    assert cause in problem
    with suppress(OSError, ValueError):
        change(path, frame_cap=30)
    assert data in path.read_bytes()


def test_a_later_versions_file_is_not_written_to(path):
    path.write_text("version = 2\n")
    with pytest.raises(ValueError, match="version = 2"):
        change(path, frame_cap=30)
    assert path.read_text() == "version = 2\n"


@pytest.mark.parametrize(
    "line",
    [
        "sensitivity = 1,5",
        "sensitivity = 99  # fast",
        "colour = 'red'",
        "# My own note",
        'recent_servers = ["a:1", "b c"]',
        'recent_servers = [\n  "a:1"\n  "b:2"\n]',
        "has_played = True",
    ],
)
def test_playing_on_a_server_wipes_no_line(path, line):
    path.write_text(text := f'name = "Ann"\n{line}\n')
    before = load_settings(path).settings
    after = dataclasses.replace(before.having_visited(Address("host", 1)), has_played=True)
    save_settings(path, after, before)
    kept = [row for row in path.read_text().splitlines() if row in text.splitlines()]
    assert kept == text.splitlines()
    saved = load_settings(path).settings
    assert saved.has_played == ("has_played" not in line)
    assert saved.recent_servers == (() if "recent" in line else ("host:1",))


@pytest.mark.parametrize("line", ["sensitivity = 1,5", "sensitivity = 99"])
def test_a_choice_in_the_menu_mends_a_line_and_keeps_it_as_a_comment(path, line):
    path.write_text(f"{line}\n")
    change(path, sensitivity=2.0)
    assert load_settings(path) == (Settings(sensitivity=2.0), "")
    assert f"# {line}\n" in path.read_text()


def test_two_open_games_keep_each_others_changes(path):
    start = Settings(keys={"aim": "Q"}, favourite_servers=("old:1",), recent_servers=("old:1",))
    save_settings(path, start, Settings())
    first = dataclasses.replace(start, sensitivity=3.0, keys={"jump": "J"}, favourite_servers=())
    second = dataclasses.replace(start, quality="low", keys={"aim": "Q", "use": "U"})
    save_settings(path, first.having_visited(Address("a", 1)), start)
    second = second.having_visited(Address("b", 1)).with_favourite_toggled(Address("b", 1))
    save_settings(path, second, start)
    assert load_settings(path).settings == Settings(
        sensitivity=3.0,
        quality="low",
        keys={"jump": "J", "use": "U"},
        recent_servers=("b:1", "a:1", "old:1"),
        favourite_servers=("b:1",),
    )


def test_a_save_that_fails_leaves_the_old_file(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    save_settings(path, CHANGED, Settings())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_settings(path, Settings(), CHANGED)
    assert load_settings(path) == (CHANGED, "")
    assert list(path.parent.iterdir()) == [path]


VALUES = ["1", "-1", "inf", "true", '"x"', "[]", "[[1]]", "{}", "{a={}}", "1979-05-27", "9" * 400]


@settings(suppress_health_check=list(HealthCheck))
@given(
    st.dictionaries(
        st.sampled_from(["version", *(field.name for field in dataclasses.fields(Settings))]),
        st.sampled_from(VALUES),
    )
)
def test_no_value_under_any_key_stops_the_game(path, table):
    path.write_text("".join(f"{key} = {value}\n" for key, value in table.items()))
    loaded, _ = load_settings(path)
    if table.get("version") != VALUES[-1]:
        save_settings(path, wanted := dataclasses.replace(loaded, look=1, pad={"use": "A"}), loaded)
        assert load_settings(path).settings == wanted


def test_recent_servers_are_few_and_the_latest_comes_first():
    current = Settings()
    for port in (1, 2, 3, 4, 5, 3):
        current = current.having_visited(Address("host", port))
    assert current.recent_servers == ("host:3", "host:5", "host:4", "host:2")[:RECENT_SERVERS_MAX]


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("sensitivity = 1,5", "sensitivity = 1.5"),
        ("quality = low", 'quality = "low"'),
        ("quality = “low”", 'quality = "low"'),
        ("vsync = False", "vsync = false"),
        ('recent_servers = ["a:1",', 'recent_servers = ["a:1"]'),
        ('name = "Ann"', "invert_look = true"),
    ],
)
def test_a_line_that_is_not_toml_is_named_and_left_to_be_mended(path, bad, good):
    text = 'name = "Ann"\n{}\nframe_cap = 60\n\n[keys]\njump = "J"\n'
    path.write_text(text.format(bad), "utf-8")
    loaded, problem = load_settings(path)
    assert loaded == Settings(name="Ann", frame_cap=60, keys={"jump": "J"})
    assert "line 2: " in problem
    assert path.read_text("utf-8") == text.format(bad)
    path.write_text(text.format(good))
    mended, problem = load_settings(path)
    assert (mended != loaded, mended.name, mended.keys, problem) == (True, "Ann", loaded.keys, "")


def test_a_broken_header_and_a_bad_value_are_each_given_their_line(path):
    path.write_text('recent_servers = [\n  "a:1",\n]\n[keys\njump = "J"\n')
    loaded, problem = load_settings(path)
    assert (loaded.recent_servers, loaded.keys) == (("a:1",), {"jump": "J"})
    assert "line 4: " in problem
    path.write_text("\n\nsensitivity = 99\n")
    assert "line 3: sensitivity" in load_settings(path).problem
