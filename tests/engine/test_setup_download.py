"""Finding and fetching the engine, into an empty cache, from a server on loopback."""

import hashlib
import io
import os
import shutil
import signal
import socket
import sys
import threading
import zipfile

import pytest

from constrictor_launcher import engine, environments, host, official, pythons, targets, templates
from constrictor_launcher.steps import SetupError
from support.processes import ROOT, Game, run_game
from support.release_server import ReleaseServer

# The engine's step alone: the ones after it would need the real network.
FETCH = (
    *(sys.executable, "-c"),
    f"import sys; sys.path.insert(0, {str(ROOT / 'launcher')!r})\n"
    "from constrictor_launcher import engine; print(engine.ensure().origin)",
)


@pytest.fixture(scope="module")
def godot(prepared_project):
    return engine.find().executable


@pytest.fixture
def server(godot):
    with ReleaseServer(godot) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()


@pytest.fixture(scope="module")
def cache_with_packages(tmp_path_factory):
    """`setup` installs them before it fetches the engine, which is slow to repeat."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONSTRICTOR_CACHE", str(folder))
        environments.ensure(ROOT, "game")
    return folder


@pytest.fixture
def bare(tmp_path, server, cache_with_packages):
    """The environment of a computer that has no engine."""
    for path in cache_with_packages.glob("*godot-*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return {
        "CONSTRICTOR_CACHE": cache_with_packages,
        "CONSTRICTOR_GODOT_URL": server.url,
        "GODOT": None,
        "PATH": tmp_path,
        "no_proxy": "127.0.0.1",
    }


@pytest.fixture
def closed_url():
    """An address that is ours, and refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


def refusal(env) -> str:
    with Game("setup", env=env) as game:
        assert game.wait() == 1
    assert game.output.count("constrictor: ") == 1
    return game.output


def fetched_from(env) -> str:
    game = run_game(program=FETCH, env=env)
    assert game.wait() == 0, game.output
    return game.output.splitlines()[-1]


def entries(env) -> list[str]:
    return [path.name for path in env["CONSTRICTOR_CACHE"].glob("godot-*") if path.is_dir()]


def put_on_path(env, version: str):
    path = env["PATH"] / "godot"
    path.write_text(f"#!/bin/sh\necho {version}\n")
    path.chmod(0o755)
    return path


def test_the_official_release_is_downloaded_once(bare, server):
    assert fetched_from(bare) == fetched_from(bare) == "the official release"
    assert server.archive_requests == 1
    assert "from the official release" in run_game("doctor", env=bare).output


def test_an_altered_archive_is_thrown_away(bare, server):
    server.files[server.archive_name] += b"\0"
    assert "does not match its published checksum" in refusal(bare)
    assert entries(bare) == []


def test_an_archive_without_a_published_checksum_is_not_fetched(bare, server):
    server.files[official.CHECKSUMS] = b"<html>Log in to use this network</html>"
    assert "lists no checksum" in refusal(bare)
    assert server.archive_requests == 0


def test_a_missing_archive_names_its_address_and_the_way_round(bare, server):
    del server.files[server.archive_name]
    message = refusal(bare)
    assert f"{server.url}/{server.archive_name}: HTTP Error 404" in message
    assert "set GODOT" in message


def test_a_download_that_breaks_off_can_be_tried_again(bare, server):
    server.breaks_off = True
    assert "broke off" in refusal(bare)
    server.breaks_off = False
    assert fetched_from(bare) == "the official release"


def test_ctrl_c_leaves_nothing_half_made(bare, server):
    server.flowing.clear()
    with Game("setup", env=bare) as game:
        assert server.stalled.wait(60)
        game.signal_group(signal.SIGINT)
        assert game.wait() == 130
    assert "interrupted" in game.output
    assert entries(bare) == []


@pytest.mark.parametrize(("first_is_killed", "downloads"), [(False, 1), (True, 2)])
def test_a_second_setup_waits_for_the_first(bare, server, first_is_killed, downloads):
    server.flowing.clear()
    with Game(program=FETCH, env=bare) as first:
        assert server.stalled.wait(60)
        with Game(program=FETCH, env=bare) as second:
            second.wait_for_output("waiting for another set-up")
            if first_is_killed:
                first.signal_group(signal.SIGKILL)
            server.flowing.set()
            assert second.wait() == 0
        assert first.wait() == (-signal.SIGKILL if first_is_killed else 0)
    assert server.archive_requests == downloads


def test_no_network_for_the_engine_names_the_cure(bare, closed_url):
    assert "Check your connection" in refusal({**bare, "CONSTRICTOR_GODOT_URL": closed_url})


def test_no_network_for_packages_names_the_cure(bare, closed_url, godot):
    pip = {"INDEX_URL": closed_url, "CONFIG_FILE": "/dev/null", "RETRIES": 1}
    pip |= dict.fromkeys(("EXTRA_INDEX_URL", "FIND_LINKS", "NO_INDEX"))
    bare["CONSTRICTOR_CACHE"] = bare["PATH"] / "empty cache"
    bare |= {"GODOT": godot, "PATH": os.environ["PATH"]}  # Debian's Python may need apt for pip.
    message = refusal(bare | {f"PIP_{name}": value for name, value in pip.items()})
    assert "could not install Python packages" in message
    assert "Check your connection" in message


def test_a_cache_that_cannot_be_written_names_the_cure(bare):
    bare["CONSTRICTOR_CACHE"] = bare["PATH"] / "a file"
    bare["CONSTRICTOR_CACHE"].touch()
    assert "Set CONSTRICTOR_CACHE" in refusal(bare)


def test_an_engine_on_path_is_used(bare, server, godot):
    (bare["PATH"] / "godot4").symlink_to(godot)
    assert fetched_from(bare) == "PATH"
    assert server.archive_requests == 0


def test_an_old_engine_on_path_is_passed_over(bare):
    put_on_path(bare, "3.5.stable.official")
    assert fetched_from(bare) == "the official release"


@pytest.mark.parametrize(
    ("version", "reason"),
    [("4.5.1.stable", "is Godot 4.5.1"), ("hello", "does not report"), (None, "No such file")],
)
def test_a_wrong_choice_of_engine_is_refused_not_replaced(bare, server, version, reason):
    bare["GODOT"] = put_on_path(bare, version) if version else bare["PATH"] / "absent"
    message = refusal(bare)
    assert reason in message
    assert "Set GODOT to Godot 4.6" in message
    assert server.archive_requests == 0
    doctor = run_game("doctor", env=bare)
    assert doctor.wait() == 1
    assert reason in doctor.output


def test_the_tested_version_is_preferred_to_a_later_one_on_path(bare, server):
    put_on_path(bare, "4.7.stable.official")
    assert fetched_from(bare) == "the official release"


def test_a_later_version_serves_if_the_tested_one_cannot_be_had_and_is_named(bare, server):
    put_on_path(bare, "4.7.stable.official")
    server.breaks_off = True
    assert fetched_from(bare) == fetched_from(bare) == "PATH"
    assert server.archive_requests == 1
    caveat = "Godot 4.7.stable.official is in use, and this has been tested only with 4.6.3"
    assert caveat in run_game("doctor", env=bare).output


def test_missing_templates_are_fetched_once_to_where_the_editor_looks(
    server, tmp_path, monkeypatch
):
    variables = {"XDG_DATA_HOME": tmp_path, "HOME": tmp_path, "CONSTRICTOR_CACHE": tmp_path / "c"}
    for name, value in {**variables, engine.MIRROR: server.url, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    godot = engine.Engine(tmp_path / "godot", "4.6.3.stable.official.35e80b3a8", "PATH")
    with pytest.raises(SetupError, match=r"(?s)is missing.*no checksum.*--template"):
        templates.ensure(godot, targets.named("windows"))

    name, packed = "Godot_v4.6.3-stable_export_templates.tpz", io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for target in targets.TARGETS:
            archive.writestr(f"templates/{target.template}", target.system)
        archive.writestr(f"templates/linux_debug.{targets.named('linux').architecture}", "debug")
    server.files[name] = packed.getvalue()
    checksum = hashlib.sha512(server.files[name]).hexdigest()
    server.files[official.CHECKSUMS] = f"{checksum}  {name}\n".encode()
    for system in targets.SYSTEMS:
        template = templates.ensure(godot, targets.named(system))
        assert template.parent == host.godot_data_folder() / "export_templates/4.6.3.stable"
        server.files.clear()
    games = [templates.ensure(godot, targets.named(system)) for system in targets.SYSTEMS]
    assert [path.read_text() for path in games] == ["debug", "windows", "macos"], "godot#89657"


def test_a_python_that_is_not_the_pinned_one_is_thrown_away(server, tmp_path, monkeypatch):
    environments.ensure(environments.TOOLS, "export")
    monkeypatch.setenv("CONSTRICTOR_CONDA_URL", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.files["python-3-0.conda"] = b"altered"
    with pytest.raises(SetupError, match="does not match its published checksum"):
        pythons.unpack({"python-3-0.conda": hashlib.sha256(b"pinned").hexdigest()}, tmp_path)
    assert list(tmp_path.iterdir()) == []
