"""The sample unit, as systemd and the game's own parser read it."""

import re
import shlex
import shutil
import subprocess

from constrictor.config.command_line import parse
from support.processes import ROOT

UNIT = (ROOT / "deploy/constrictor.service").read_text()


def verify(text, folder):
    """systemd wants the program to exist, so another stands in for it."""
    unit = folder / "constrictor.service"
    unit.write_text(text.replace("/opt/constrictor/constrictor", shutil.which("true")))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if "constrictor" in line]


def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    assert verify(UNIT, tmp_path) == (0, [])
    assert verify(UNIT.replace("Restart=always", "Restart=often"), tmp_path)[1]


def test_the_units_command_is_one_that_the_server_takes(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSTRICTOR_RCON_PASSWORD", "secret")
    preparation = re.search(r"^ExecStartPre=(.*)", UNIT, re.MULTILINE)[1]
    for _ in range(2):  # A first start, and one that finds the recordings there.
        words = shlex.split(preparation.replace("/var/lib/constrictor", str(tmp_path)))
        subprocess.run(words, check=True, timeout=30)
    command = re.search(r"^ExecStart=(.*)", UNIT.replace("\\\n", " "), re.MULTILINE)[1]
    options = parse(shlex.split(command.replace("/var/lib/constrictor", str(tmp_path)))[1:])
    assert (options.name, options.state, len(options.rotation)) == ("My server", tmp_path, 2)
    assert options.record == tmp_path / "replays"


def test_the_state_has_one_folder_since_older_systemds_fail_on_a_nested_one():
    assert re.findall(r"^StateDirectory=(.*)", UNIT, re.MULTILINE) == ["constrictor"]
