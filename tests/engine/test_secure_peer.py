"""The kit's SecurePeer and OnlinePeer, in a new project."""

from support.kit import assert_tests_pass, project_with_checks


def test_a_secure_peer_carries_everything_and_admits_no_stranger(tmp_path_factory):
    assert_tests_pass(project_with_checks(tmp_path_factory), "secure_situations.py")
