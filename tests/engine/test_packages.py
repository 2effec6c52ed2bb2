"""Adding a package is one step. The index is a folder of wheels that the test makes."""

import hashlib
import shutil
import subprocess
import tomllib
import zipfile

import pytest

from constrictor_launcher import environments, host, lock_file
from support.processes import run_game

PROJECT = '[project]\nname = "other"\nversion = "1"\n# Kept.\ndependencies = []\n'
WHEELS = {
    "adder-1.0": ["Requires-Dist: boa>=1", "Requires-Dist: cobra; sys_platform == 'sunos5'"],
    "boa-1.0": [],
    "boa-2.0": [],
    "cobra-1.0": [],
    "krait-1.0": ["Requires-Dist: boa>=3"],
}


def publish(index, wheels):
    for stem, requirements in wheels.items():
        name, version = stem.split("-")
        (index / name).mkdir(parents=True, exist_ok=True)
        about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *requirements]
        with zipfile.ZipFile(index / name / f"{stem}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n")
            wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(about) + "\n")
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{stem}.dist-info/RECORD", "")
        links = [
            f'<a href="{file.name}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}">'
            f"{file.name}</a>"
            for file in (index / name).glob("*.whl")
        ]
        (index / name / "index.html").write_text("<!DOCTYPE html>" + "".join(links))


@pytest.fixture
def other(tmp_path):
    """Another project, and a way to run the launcher on it."""
    environments.resolver()  # From the real index.
    root, index = tmp_path / "my gäme", tmp_path / "index"
    root.mkdir()
    (root / "project.godot").touch()
    (root / "pyproject.toml").write_text(PROJECT)
    publish(index, WHEELS)

    def launch(*arguments):
        pip = {"PIP_INDEX_URL": index.as_uri(), "UV_DEFAULT_INDEX": None, "UV_NO_CACHE": 1}
        return run_game(*arguments, "--project", root, env=pip, expected_errors=["is ignored"])

    return root, launch


def test_one_step_declares_resolves_locks_and_installs(other, tmp_path):
    root, launch = other
    added = launch("add", "Adder")
    assert added.wait() == 0, added.output
    text = (root / "pyproject.toml").read_text()
    assert "# Kept." in text and tomllib.loads(text)["project"]["dependencies"] == ["adder==1.0"]
    lock = lock_file.read(root)
    assert list(lock.hashes) == ["adder==1.0", "boa==2.0", "cobra==1.0"]
    assert tmp_path.name not in text + lock.as_text()
    entry = environments.entry(root, "game").path
    look = "import adder, boa, importlib.util as u; print(boa.VERSION, u.find_spec('cobra'))"
    seen = subprocess.check_output([host.environment_python(entry), "-c", look], text=True)
    shutil.rmtree(entry)
    assert seen.split() == ["2.0", "None"]

    publish(tmp_path / "index", {"boa-2.5": []})
    assert launch("add", "cobra", "--group", "checks").wait() == 0
    assert "boa==2.0" in lock_file.read(root).hashes, "a locked version moved unasked"
    assert "+ boa==2.5" in launch("lock", "--upgrade").output
    shutil.rmtree(environments.entry(root, "game").path)
    assert "Add --group checks" in launch("remove", "cobra").output
    assert launch("remove", "adder").wait() == 0
    assert list(lock_file.read(root).hashes) == ["cobra==1.0"]


@pytest.mark.parametrize(
    ("package", "cause"),
    [("mamba", "mamba"), ("krait", "boa>=3"), ("../adder", "not a package of an index")],
)
def test_a_package_that_cannot_be_had_changes_nothing(other, package, cause):
    root, launch = other
    refused = launch("add", package)
    assert (refused.wait(), cause in refused.output) == (1, True), refused.output
    assert (root / "pyproject.toml").read_text() == PROJECT
    assert not (root / lock_file.FILE_NAME).exists()


def test_a_file_that_is_not_the_locked_one_is_not_installed(other, tmp_path):
    root, launch = other
    assert launch("add", "boa==1.0").wait() == 0
    shutil.rmtree(environments.entry(root, "game").path)
    publish(tmp_path / "index", {"boa-1.0": ["Summary: Another file"]})
    refused = launch("lock")
    assert (refused.wait(), "HASHES" in refused.output) == (1, True), refused.output
