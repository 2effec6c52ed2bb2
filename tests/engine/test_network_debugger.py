"""NetworkDebugger and its wrapping peer, over loopback and on simulated time."""

from support.kit import assert_tests_pass, project_with_checks


def test_the_debugger_spoils_a_link_and_breaks_nothing(tmp_path_factory):
    assert_tests_pass(project_with_checks(tmp_path_factory), "debugger_situations.py")
