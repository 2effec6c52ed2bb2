"""NetworkDebugger and its wrapping peer, over loopback and on simulated time."""

from support.binding import engine
from support.kit import assert_each_passed, project_with_checks

CHECKS = "checks/debugger_situations.py"


def test_the_debugger_spoils_a_link_and_breaks_nothing(tmp_path_factory, subtests):
    project = project_with_checks(tmp_path_factory)
    with engine(project, "--fixed-fps", "60", "--script", f"res://{CHECKS}") as game:
        assert game.wait(250) == 0
    assert_each_passed(game, project / CHECKS, subtests)
