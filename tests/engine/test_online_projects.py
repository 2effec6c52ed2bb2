"""A project from `new` hosts and joins by code, through a real relay. So do docs/online.md's."""

import re

import pytest

from support.new_projects import free_port, launcher, shared_project
from support.processes import ROOT, Game
from support.starter import Puppet

INVITATION = "hud.invitation.line.text"
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://SCRIPT" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"""


@pytest.fixture
def project(tmp_path_factory):
    return shared_project(tmp_path_factory)


@pytest.fixture
def relay():
    with Game("relay", "--bind", "127.0.0.1", "--port", 0) as program:
        yield program.wait_for_output(r"^Listening on (\S+)")[1]


def test_a_host_is_shown_a_code_that_a_lagging_guest_joins_by(project, relay):
    with Puppet(project, "--port", free_port(), "--relay", relay, "--name", "Host") as host:
        host.ask("menu.host('127.0.0.1')")
        host.until(INVITATION)
        code = host.ask("hud.invitation.caption.text").split()[-1]
        assert host.ask(INVITATION).startswith(f"{code}@{relay}/")
        flags = "--join", code.lower(), "--relay", relay, "--name", "Ann", "--lag", 100
        with Puppet(project, *flags) as ann:
            ann.until("[*scores()] == ['Host', 'Ann'] and me() and me().is_aboard")
            assert ann.ask("connection.peer.route") == "direct"
            host.ask("hud.leave_pressed.emit()")
            ann.until("menu.notice.text == 'The host has left.'")
            assert host.ask(INVITATION) == ""
            ann.ask("menu.join()")
            ann.until("menu.visible and 'knows no game with that code' in menu.notice.text")


def test_a_hidden_server_relays_a_guest_who_has_only_its_invitation(project, relay):
    flags = "--headless", "--host", "--port", free_port(), "--relay", relay, "--relay-only"
    with Game(*flags, program=launcher(project)) as server:
        invitation = server.wait_for_output(r"^Invitation: (\S+)")[1]
        with Puppet(project, "--join", invitation, "--name", "Ann") as ann:
            ann.until("me() and me().is_aboard")
            assert ann.ask("connection.peer.route") == "relayed"
            ann.ask("Input.action_press('jump')")
            ann.until("me().is_on_floor() and debugger.get_ping() > 0")
            ann.ask("hud.leave_pressed.emit()")
            server.wait_for_output(r"^Ann left\.", timeout=4)


def test_a_missing_relay_is_explained_to_the_host_and_the_guest(project):
    relay = f"127.0.0.1:{free_port()}"
    with Puppet(project, "--port", free_port(), "--join", "BCD-FGH-JKM") as ann:
        ann.until("'does not name its relay' in menu.notice.text")
        ann.ask(f"menu.set_relay(' {relay} '), menu.join()")
        ann.until(f"{relay!r} in menu.notice.text")
        ann.ask("menu.host('127.0.0.1')")
        ann.until(f"me() and {relay!r} in hud.invitation.caption.text")


def example(project, index, relay=""):
    """Return a way to run one of the page's scripts. It is hidden, so that it causes no import."""
    page = (ROOT / "docs/online.md").read_text("utf-8").replace("27470", str(free_port()))
    script = re.findall("(?s)```gdscript\n(.*?)```", page)[index].replace("127.0.0.1:27450", relay)
    (project / ".online").mkdir(exist_ok=True)
    (project / f".online/{index}.gd").write_text(script)
    (project / f".online/{index}.tscn").write_text(SCENE.replace("SCRIPT", f".online/{index}.gd"))
    words = "godot", "--", "--headless", f".online/{index}.tscn", "--"
    return lambda *more: Game(*words, *more, program=launcher(project))


def test_the_manuals_guest_joins_by_code(project, relay):
    run = example(project, 0, relay)
    with run() as host, run(host.wait_for_output(r"^Code: (\S+)")[1]):
        host.wait_for_output(r"^A guest at 127\.0\.0\.1: direct$")


def test_the_manuals_websocket_guest_accepts_only_the_hosts_key(project):
    run = example(project, 1)
    with run() as host, run(host.wait_for_output(r"^Fingerprint: (\S+)")[1]) as guest:
        guest.wait_for_output("^Connected to 1$")
        with run("a" * 26) as misled:
            misled.wait_for_output("may be an impostor")
    assert host.output.count("Connected to") == 1
