"""The netcode nodes in a new project: a host and its guests in one process, on simulated time."""

import pytest

from support.kit import assert_tests_pass, physics_settings, project_with_checks

PROJECTS = {
    "usual": (144, {}),
    "slow frames": (24, {"common/physics_interpolation": True}),
    "threaded": (60, {"3d/run_on_separate_thread": True, "common/physics_ticks_per_second": 120}),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return project_with_checks(tmp_path_factory)


@pytest.mark.parametrize(
    "script", ["netcode_prediction.py", "netcode_world.py", "netcode_mishaps.py"]
)
@pytest.mark.parametrize("name", PROJECTS)
def test_the_nodes_do_what_real_games_need(project, name, script):
    fps, settings = PROJECTS[name]
    with physics_settings(project, settings):
        assert_tests_pass(project, script, pace=("--fixed-fps", fps))
