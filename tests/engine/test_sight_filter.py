"""SightFilter, between a host and its guests in one process and on simulated time."""

import json
import re

import pytest

from support.binding import engine
from support.kit import project_with_checks

CHECKS = "checks/netcode_sight.py"


@pytest.mark.parametrize(
    ("physics", "is_threaded"),
    [("Jolt Physics", False), ("Jolt Physics", True), ("GodotPhysics3D", True)],
)
def test_a_peer_is_sent_only_what_it_could_see(tmp_path_factory, subtests, physics, is_threaded):
    project = project_with_checks(tmp_path_factory)
    settings = {"3d/physics_engine": physics, "3d/run_on_separate_thread": is_threaded}
    lines = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
    (project / "override.cfg").write_text("\n".join(["[physics]", *lines]))
    with engine(project, "--fixed-fps", "144", "--script", f"res://{CHECKS}") as game:
        assert game.wait(250) == 0
        verdicts = dict(map(json.loads, re.findall(r"^verdict (.*)", game.output, re.MULTILINE)))
        for name, failure in verdicts.items():
            with subtests.test(name):
                assert not failure, failure
    assert len(verdicts) == (project / CHECKS).read_text("utf-8").count("def check_")
