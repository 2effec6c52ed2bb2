"""The committed locks are whole and current, and a damaged declaration is named."""

import pytest

from constrictor_launcher import environments, lock_file
from constrictor_launcher.steps import SetupError
from support.processes import ROOT


@pytest.mark.parametrize("root", [ROOT, environments.TOOLS], ids=["game", "tools"])
def test_every_package_is_locked_with_its_hashes(root):
    lock = lock_file.read(root)
    assert lock.declared == lock_file.declared(root), "run `python3 run.py lock`"
    lines = lock.with_hashes(lock.pins(lock.declared))
    assert lines and [line for line in lines if "==" not in line or "=sha256:" not in line] == []
    assert "://" not in (root / lock_file.FILE_NAME).read_text()


def test_a_file_saved_on_windows_declares_the_same(tmp_path):
    text = (ROOT / "pyproject.toml").read_text("utf-8")
    (tmp_path / "pyproject.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert lock_file.declared(tmp_path) == lock_file.declared(ROOT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[project\n", "line 1"),
        ("[project]".encode("utf-16"), "not saved as UTF-8"),
        (b'[project]\ndependencies = "numpy"', "as lists"),
        (b'[dependency-groups]\na = [{include-group = "a"}]', "as lists"),
    ],
)
def test_a_damaged_declaration_is_named(tmp_path, content, cause):
    (tmp_path / "pyproject.toml").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        lock_file.declared(tmp_path)


def test_a_project_with_the_binding_gets_numpy_and_the_editors_tools_unasked(tmp_path):
    (tmp_path / "addons/python").mkdir(parents=True)
    tools = {"editor": ["debugpy", "jedi", "pyflakes"]}
    assert lock_file.declared(tmp_path) == {"dependencies": ["numpy"], **tools}
    (tmp_path / "pyproject.toml").write_text('[project]\ndependencies = ["NumPy<3"]')
    assert lock_file.declared(tmp_path) == {"dependencies": ["NumPy<3"], **tools}
