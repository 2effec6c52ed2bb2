"""Exports made by the real editor: the sound ones play anywhere, and the rest fail loudly."""

import importlib.metadata
import json
import re
import shutil
import sys
import tarfile
import tomllib
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.lossy_proxy import LossyProxy
from benchmarks.processes import read_log
from constrictor.presentation.outfits import SKINS
from constrictor.replay import report
from constrictor_kit.bad_link import BAD_LINK
from constrictor_launcher import cache, engine, exporting, lock_file, pythons, targets
from support.builds import (
    BUILDS_THERE,
    EXPORT_TIMEOUT_S,
    BareComputer,
    own_templates,
    shared_export,
)
from support.gltf_levels import yard
from support.processes import ROOT, Game, run_game, until

pytestmark = pytest.mark.timeout(EXPORT_TIMEOUT_S + 300)
COMPRESSED_BYTES_MAX = 120 * 10**6
SMALL_PRESETS = """
[preset.0]
name="Game"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter="left_out.py"
[preset.0.options]
binary_format/embed_pck=false
"""
SMALL_PROJECT = """
config_version=5
[python]
search_paths=PackedStringArray("res://library")
"""


def events(log: Path) -> dict[str, dict]:
    return {event["event"]: event for event in map(json.loads, log.read_text().splitlines())}


def test_the_builds_work_on_a_computer_with_nothing_else(tmp_path, tmp_path_factory, subtests):
    """One test, so that no other worker sits waiting for the export."""
    builds = shared_export(tmp_path_factory)
    computer = BareComputer(tmp_path / "computer", builds)
    for check in (
        hides_everything,
        play_a_match,
        play_a_mod,
        hold_a_tournament,
        draw_a_report,
        write_tables,
        answer_commands,
        serve_on_a_double_click,
        list_what_source_does,
        fetch_a_map,  # Last, since it leaves a bake.
    ):
        with subtests.test(check.__name__):
            check(computer)
    for check in (carry_every_notice, are_small_enough, start_through_a_link):
        with subtests.test(check.__name__):
            check(builds, tmp_path)


def fetch_a_map(computer):
    """The server is the checkout's, and the client's computer can see none of its files."""
    (folder := computer.home.parents[2] / "host").mkdir()
    (folder / "yard.glb").write_bytes(data := yard(noise_pixels=500).glb())
    serve = "server", "--map", "yard.glb", "--mode", "deathmatch", "--bots", 2, "--port", 0
    with Game(*serve, "--bind", "127.0.0.1", cwd=folder) as server:
        port = int(server.wait_for_output(r"^Listening on \S+:(\d+)\n")[1])
        join = "--headless", "--autopilot", "--log", (log := computer.home / "yard.jsonl").name
        with (
            LossyProxy(port, BAD_LINK) as proxy,
            Game("join", proxy.address, *join, program=computer.program("game")) as client,
        ):
            client.wait_for_output(r"^Downloading yard\.glb: 100%(?s:.*)^Joined as player")
            until(lambda: read_log(log, "match_start"), "the match")
            until(lambda: any(line["known"] for line in read_log(log, "sample")), "an enemy")
            assert until(lambda: read_log(log, "match_start"), "the match")[0]["map"] == "yard.glb"
    assert [path.read_bytes() for path in computer.home.rglob("downloads/*")] == [data]


def hides_everything(computer):
    places = [
        sys.executable,
        sys.base_prefix + "/bin",
        engine.find().executable,
        ROOT,
        cache.folder(),
    ]
    look = 'for path; do [ -e "$path" ] && echo "$path"; done; echo >"$0/x"; echo /bin/*'
    seen = run_game(look, BUILDS_THERE, *places, program=computer.shell())
    refusal, *rest = seen.output.splitlines()
    assert "Read-only file system" in refusal and rest == ["/bin/sh"]


def play_a_match(computer):
    shutil.copy(ROOT / "rules/quick.toml", computer.home)
    where = ("--bind", "127.0.0.1", "--port", 0, "--map", "arena", "--config", "quick.toml")
    match = ("--bots", 3, "--matches", 1, "--password", "adder", "--log", "server.jsonl")
    with Game("server", *where, *match, program=computer.program("server")) as server:
        address = server.wait_for_output(r"Listening on (\S+)")[1]
        script = "--headless", "--script", ROOT / "tests/engine/rogue/stranger.gd"
        stranger = run_game("godot", "--", *script, "--", address.partition(":")[2])
        assert stranger.output.count("Called as") == 2
        player = ("--headless", "--autopilot", "--password", "adder", "--log", "client.jsonl")
        client = run_game("join", address, *player, program=computer.program("game"))
        assert (server.wait(), client.wait()) == (0, 0), client.output
    assert "The loops run as Python" not in server.output
    served, seen = (events(computer.home / f"{side}.jsonl") for side in ("server", "client"))
    assert "death" in served and seen["match_end"]["winners"] == served["match_end"]["winners"]
    assert not list(computer.home.rglob("*.bake")), "the bakes were not shipped"


def play_a_mod(computer):
    shutil.copy(ROOT / "examples/mods/gun_game.py", computer.home)
    rules = 'server.results_s = 0\nmodes.gun_game = { ladder = ["rifle"], kills_per_weapon = 1 }'
    (computer.home / "mod.toml").write_text(rules)
    mod = ("--mod", "gun_game.py", "--config", "mod.toml", "--bind", "127.0.0.1", "--port", 0)
    match = ("--bots", 8, "--min-players", 0, "--matches", 1, "--fast")
    server = run_game("server", *mod, *match, program=computer.program("server"))
    assert server.wait() == 0 and "gun_game on arena" in server.output and "Winner" in server.output


def hold_a_tournament(computer):
    bot = "from constrictor.modding import Bot\nclass Mine(Bot):\n    def act(self, view): 1 / 0"
    (computer.home / "mine.py").write_text(bot)
    (computer.home / "short.toml").write_text("deathmatch = { time_limit_s = 5, overtime_s = 0 }")
    flags = "--matches", 2, "--config", "short.toml", "--json", "table.json"
    run = run_game("tournament", "mine.py", "hard", *flags, program=computer.program("game"))
    assert run.wait() == 0 and "mine.py, line 3: ZeroDivisionError" in run.output, run.output
    rows = json.loads((computer.home / "table.json").read_text())
    assert {row["name"]: row["matches"] for row in rows} == {"Mine": 2, "hard": 2}
    assert not list(computer.home.rglob("*.bake"))


def write_tables(computer):
    shutil.copy(ROOT / "tests/recordings/format_3.replay", computer.home)
    asked = "replay", "format_3.replay", "--csv", "tables"
    server = run_game(*asked, program=computer.program("server"))
    assert server.wait() == 0, server.output
    assert ",Ann," in (computer.home / "tables/players.csv").read_text("utf-8-sig")


def draw_a_report(computer):
    shutil.copy(ROOT / "tests/recordings/format_1.replay", computer.home)
    asked = "replay", "format_1.replay", "--report", "match.png"
    server = run_game(*asked, program=computer.program("server"))
    assert server.wait() == 0, server.output
    picture = np.array(Image.open(computer.home / "match.png")) / 255
    is_gold = np.abs(picture - report.GOLD).max(axis=2) < 0.06
    assert is_gold[:, : report.MAP_PX].sum() > 200, "the winners' routes"
    assert is_gold[150:185, report.MAP_PX :].sum() > 300, "the winners' names"


def answer_commands(computer):
    for build, arguments, code, said in (
        ("game", ["--help"], 0, "run a dedicated server"),
        ("game", ["server", "--port", "x"], 2, "not a whole number"),
        ("game", ["join", "127.0.0.1"], 1, "no display"),
        ("game", ["rules", "--config", "absent.toml"], 2, "/home/a player/absent.toml"),
        ("server", [], 2, "this is the server build"),
    ):
        answer = run_game(*arguments, program=computer.program(build))
        assert (answer.wait(), said in answer.output) == (code, True), answer.output


def serve_on_a_double_click(computer):
    """On macOS that starts the engine, with no arguments. This computer has no network at all."""
    engine_file = f"constrictor.{targets.own().architecture}"
    start = f'cd "$0/runtime/system"; LD_LIBRARY_PATH=$1 exec ../../{engine_file}'
    libraries = "$ORIGIN/runtime/libraries:$ORIGIN/runtime/system"
    offline = ["unshare", "--map-root-user", "--net", *computer.shell()]
    how = {"program": offline, "expected_errors": ["as `root`", "Fontconfig"]}
    with Game(start, f"{BUILDS_THERE}/server", libraries, **how) as server:
        server.wait_for_output(r"^Listening on \S+:27460")


def list_what_source_does(computer):
    """Exports rename resources, so a listing of a folder can come out differently."""
    built = {"program": computer.program("game")}
    weapons = [tomllib.loads(run_game("rules", **how).output)["weapons"] for how in ({}, built)]
    assert weapons[0] and weapons[0] == weapons[1]
    listing = "from constrictor.presentation import outfits; print(*outfits.SKINS)"
    assert run_game("-c", listing, program=computer.python("game")).output.split() == [*SKINS]
    refusal = run_game("bake", "--map", "absent", **built).output
    maps = re.search(r"Known maps: (.*)", refusal)[1].split(", ")
    assert maps == sorted(path.stem for path in ROOT.glob("scenes/maps/*.tscn"))
    assert run_game("bake", **built).wait() == 0
    assert not list(computer.home.rglob("*.bake")), "a map is not the one that was baked"


def carry_every_notice(builds, tmp_path):
    locked = set(map(lock_file.name_of, lock_file.read(ROOT).pins([lock_file.SHIPPED])))
    here = {lock_file.name_of(package.name) for package in importlib.metadata.distributions()}
    python = pythons.pinned()[targets.own().conda]
    for build in builds.iterdir():
        index = (build / "licences/README.txt").read_text().split("\n\n")[-1]
        places = {
            re.split(r"[ ,]", what)[0].lower().replace("_", "-"): build / "licences" / place
            for what, place in (line.rsplit(": ", 1) for line in index.splitlines())
        }
        libraries = [*build.glob("runtime/system/*.so*"), *build.glob("runtime/libraries/lib*")]
        carried = {path.name for path in libraries} | {"godot", "this", *(locked & here)}
        carried |= {path.split("/")[1].rsplit("-", 2)[0] for path in python.packages}
        if build.name == "game":
            carried.discard("embreex")
        assert {name.lower().replace("_", "-") for name in carried} == set(places)
        assert [place for place in places.values() if not place.exists()] == []


def are_small_enough(builds, tmp_path):
    """At the level that `tar -czf` uses."""
    with tarfile.open(tmp_path / "game.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(builds / "game", "game")
    assert (tmp_path / "game.tar.gz").stat().st_size < COMPRESSED_BYTES_MAX
    numpy = builds / "game/runtime/packages/numpy"
    assert not (numpy / "_core/include").exists(), "the preset leaves those files out"
    assert all((numpy / name).is_dir() for name in ("testing", "f2py")), "`import *` needs them"
    with_sboms = {path.parent.name.split("-")[0] for path in numpy.parent.glob("*/sboms")}
    assert with_sboms == {"cryptography"}, "NOTICE refers to that one"


def start_through_a_link(builds, tmp_path):
    (tmp_path / "link").symlink_to(builds / "server/constrictor")
    unhelpful = {"PYTHONHOME": "/absent", "PYTHONPATH": "/absent", "LC_ALL": "C"}
    assert run_game("rules", program=["./link"], cwd=tmp_path, env=unhelpful).wait() == 0


@pytest.fixture
def project(tmp_path):
    """The least that can be exported, since the game's own export takes much longer."""
    folder = tmp_path / "project"
    leftovers = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "addons/python", folder / "addons/python", ignore=leftovers)
    for name, text in {
        "project.godot": SMALL_PROJECT,
        "export_presets.cfg": SMALL_PRESETS,
        ".godot/extension_list.cfg": "res://addons/python/python.gdextension\n",
        "library/.gdignore": "",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_the_editor_names_each_fault_fails_and_leaves_no_build(project):
    (project / "library/unparsable.py").write_text("x = 1\ndef (\n")
    (project / "lazy.py").write_text(
        "def late():\n    import absent, tkinter, left_out, numpy, msgpack\n"
        "    from . import left_out\n"
    )
    (project / "left_out.py").touch()
    (project / "level.tscn").write_text(
        '[gd_scene format=3]\n[ext_resource type="Script" path="res://left_out.py" id="1"]\n'
        '[node name="Level" type="Node"]\nscript = ExtResource("1")\n'
    )
    arguments = ("--headless", "--path", project, "--export-release", "Game", "out/game.x86_64")
    expected = ["Python: ", "with warnings"]
    export = run_game("godot", "--", *arguments, expected_errors=expected, env=own_templates())
    assert export.wait() == 1
    assert sorted(re.findall(r"ERROR: Python: (.*?)(?:,|: |$)", export.output, re.M)) == [
        "If the game does not use a file",
        "res://lazy.py:2 imports absent",
        "res://lazy.py:2 imports left_out",
        "res://lazy.py:2 imports msgpack",
        "res://lazy.py:2 imports tkinter",
        "res://lazy.py:3 imports .",
        "res://lazy.py:3 imports left_out",
        "res://level.tscn uses res://left_out.py",
        "res://library/unparsable.py:2 does not compile",
    ]
    assert list((project / "out").iterdir()) == []


def test_another_project_ships_what_it_declares_and_no_more(project):
    """It has no launcher, so it carries the editor's Python, which has the game's packages."""
    (project / "pyproject.toml").write_text('[project]\ndependencies = ["Tomli_W>=1"]\n')
    (project / "saver.py").write_text("import tomli_w\n")
    arguments = ("--headless", "--path", project, "--export-release", "Game", "out/game.x86_64")
    export = run_game("godot", "--", *arguments, timeout=EXPORT_TIMEOUT_S, env=own_templates())
    assert export.wait() == 0, export.output
    shipped = {path.name.partition("-")[0] for path in project.glob("out/runtime/packages/*")}
    assert shipped == {"godot", "godot_bridge", "numpy", "numpy.libs", "tomli_w"}


def test_a_build_as_other_systems_make_it_starts_its_engine(tmp_path, monkeypatch):
    """They cannot run Linux's loader, so they carry no libraries. A macOS build starts alike."""
    monkeypatch.syspath_prepend(ROOT / "addons/python")
    from godot_export import build, carrying, runtime

    engine_path = tmp_path / "a gäme/game.x86_64"
    engine_path.parent.mkdir()
    engine_path.write_text('#!/bin/sh\nprintf "%s|" "$@"\n')
    engine_path.chmod(0o755)
    (tmp_path / "hook.py").write_text(
        "import ctypes, lzma, sqlite3, ssl\n"
        "def start(given, caller, is_server): return [*given, caller, ssl.OPENSSL_VERSION[:7]]\n"
    )
    made = build.Build.around(engine_path, "linux", "x86_64")
    made.claim()
    pinned = runtime.obtain(ROOT, str(engine.find().executable), "linux", "x86_64")
    contents = carrying.Contents({}, tmp_path / "hook.py", False, {}, {})
    pinned = replace(pinned, bytecode_compiler=None)
    assert carrying.carry_runtime(made, pinned, contents, runs_here=False) == []
    started = run_game("two words", program=[made.starter], cwd=tmp_path)
    assert started.output == f"two words|{tmp_path}|OpenSSL|"


@pytest.mark.parametrize("error", ["Unable to load fontconfig, system font", "No loader found"])
def test_a_trial_forgives_only_a_lack_of_fontconfig(tmp_path, monkeypatch, error):
    monkeypatch.syspath_prepend(ROOT / "addons/python")
    from godot_export.build import Build, ExportError

    made = Build.around(tmp_path / "game.x86_64", "linux", "x86_64")
    made.starter.write_text(f"#!/bin/sh\necho 'ERROR: {error}'\n")
    made.starter.chmod(0o755)
    with nullcontext() if "fontconfig" in error else pytest.raises(ExportError, match=error):
        made.try_out([])


def test_a_folder_that_is_not_an_export_is_left_alone(tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "server/constrictor").write_text("mine")
    export = run_game("export", "--out", ".", cwd=tmp_path)
    assert export.wait() == 1
    assert f"{tmp_path}/server is not an earlier export" in export.output
    assert [path.name for path in tmp_path.rglob("*")] == ["server", "constrictor"]
    assert (tmp_path / "server/constrictor").read_text() == "mine"


def test_a_build_for_another_system_is_not_written_over(tmp_path):
    earlier = tmp_path / "game" / exporting.MARKER
    earlier.parent.mkdir(parents=True)
    earlier.touch()  # Before it named a system, it was always Linux's.
    export = run_game("export", "--platform", "windows", "--out", ".", cwd=tmp_path)
    assert (export.wait(), "game is a build for linux" in export.output) == (1, True)


@pytest.mark.only_on("linux")
def test_a_library_with_something_appended_is_not_stripped(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "addons/python")
    from godot_export import elf

    whole = Path(np._core._multiarray_umath.__file__).read_bytes()
    for data, is_cut in ((whole, True), (whole + b"signature", False)):
        (path := tmp_path / "library.so").write_bytes(data)
        elf.drop_debugging_data(path)
        assert (path.read_bytes() != data) == is_cut
