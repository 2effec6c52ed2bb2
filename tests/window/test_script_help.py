"""What the editor builds only when it has a window: scripts' help pages and Add Node's list."""

from support.binding import EDITOR_CHECKS, assert_all_passed, copy_project
from support.processes import Game


def test_the_checks_that_need_the_editors_window_pass(display, tmp_path, subtests):
    project = copy_project(tmp_path / "project")
    arguments = ["--path", project, "--rendering-method", "gl_compatibility", *EDITOR_CHECKS]
    with Game("godot", "--", *arguments, "window_checks", env={"DISPLAY": display}) as editor:
        assert editor.wait(250) == 0
    assert_all_passed("window_checks", editor.output, subtests)
