"""NetworkDebugger and its wrapping peer, over loopback and on simulated time."""

import json
import re

from support.binding import engine
from support.kit import project_with_checks

CHECKS = "checks/debugger_situations.py"


def test_the_debugger_spoils_a_link_and_breaks_nothing(tmp_path_factory, subtests):
    project = project_with_checks(tmp_path_factory)
    with engine(project, "--fixed-fps", "60", "--script", f"res://{CHECKS}") as game:
        assert game.wait(250) == 0
        verdicts = dict(map(json.loads, re.findall(r"^verdict (.*)", game.output, re.MULTILINE)))
        for name, failure in verdicts.items():
            with subtests.test(name):
                assert not failure, failure
    assert len(verdicts) == (project / CHECKS).read_text("utf-8").count("def check_")
