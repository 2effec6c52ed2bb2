"""SightFilter, between a host and its guests in one process and on simulated time."""

import pytest

from support.kit import assert_tests_pass, physics_settings, project_with_checks


@pytest.mark.parametrize(
    ("physics", "is_threaded"),
    [("Jolt Physics", False), ("Jolt Physics", True), ("GodotPhysics3D", True)],
)
def test_a_peer_is_sent_only_what_it_could_see(tmp_path_factory, physics, is_threaded):
    project = project_with_checks(tmp_path_factory)
    settings = {"3d/physics_engine": physics, "3d/run_on_separate_thread": is_threaded}
    with physics_settings(project, settings):
        assert_tests_pass(project, "netcode_sight.py", pace=("--fixed-fps", 144))
