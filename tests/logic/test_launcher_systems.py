"""What the launcher decides differently for each system, tried on any of them."""

import sys
import sysconfig

import pytest

from constrictor_launcher import host, presets, pythons, targets
from constrictor_launcher.steps import SetupError
from support.processes import ROOT


@pytest.mark.parametrize(("python", "archive"), [("amd64", "win64"), ("arm64", "windows_arm64")])
def test_on_arm_windows_the_engine_matches_python_not_the_processor(monkeypatch, python, archive):
    monkeypatch.setattr("platform.machine", lambda: "ARM64")
    monkeypatch.setattr(sysconfig, "get_platform", lambda: f"win-{python}")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        build = host.official_build("4.6-stable")
    assert build.executable == f"Godot_v4.6-stable_{archive}.exe"


@pytest.mark.parametrize("wrapper", ["Godot_win64_console.exe", "Godot_win64.console.exe"])
def test_the_console_wrapper_gives_way_to_the_engine_beside_it(tmp_path, wrapper):
    assert host.without_console_wrapper(tmp_path / wrapper) == tmp_path / wrapper
    (tmp_path / "Godot_win64.exe").touch()
    assert host.without_console_wrapper(tmp_path / wrapper) == tmp_path / "Godot_win64.exe"


@pytest.mark.parametrize("target", targets.TARGETS, ids=lambda target: target.conda)
def test_every_target_has_presets_and_a_pinned_python(target):
    name = "constrictor" + {"windows": ".exe", "macos": ".app"}.get(target.system, "")
    found = presets.for_target(ROOT, target)
    assert {kind: each.file_name for kind, each in found.items()} == {"game": name, "server": name}
    assert list(presets.for_target(ROOT / "templates/starter", target)) == ["game"]
    python = pythons.pinned()[target.conda]
    assert {len(checksum) for checksum in python.packages.values()} == {64}
    assert set(python.places.values()) <= set(python.parts)
    # One of them writes the bytecode for all.
    assert {each.short_version for each in pythons.pinned().values()} == {python.short_version}


def test_presets_saved_on_windows_are_read_and_a_missing_one_is_named(tmp_path):
    text = '[preset.0]\nname="Zoë\'s \\"best\\""\nplatform="macOS"\nexport_path="out/My Game.app"\n'
    text += '[preset.0.options]\ncustom_template/release="mine.zip"\n'
    (tmp_path / presets.FILE_NAME).write_text(text, "utf-8-sig", newline="\r\n")
    expected = presets.Preset('Zoë\'s "best"', "My Game.app", has_template=True)
    assert presets.for_target(tmp_path, targets.named("macos")) == {"game": expected}
    with pytest.raises(SetupError, match="no preset for Windows Desktop"):
        presets.for_target(tmp_path, targets.named("windows"))
