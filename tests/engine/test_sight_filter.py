"""SightFilter, between a host and its guests in one process and on simulated time."""

import pytest

from support.binding import engine
from support.kit import assert_each_passed, physics_settings, project_with_checks

CHECKS = "checks/netcode_sight.py"


@pytest.mark.parametrize(
    ("physics", "is_threaded"),
    [("Jolt Physics", False), ("Jolt Physics", True), ("GodotPhysics3D", True)],
)
def test_a_peer_is_sent_only_what_it_could_see(tmp_path_factory, subtests, physics, is_threaded):
    project = project_with_checks(tmp_path_factory)
    settings = {"3d/physics_engine": physics, "3d/run_on_separate_thread": is_threaded}
    arguments = "--fixed-fps", "144", "--script", f"res://{CHECKS}"
    with physics_settings(project, settings), engine(project, *arguments) as game:
        assert game.wait(250) == 0
    assert_each_passed(game, project / CHECKS, subtests)
