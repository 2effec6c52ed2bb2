"""The exported game draws through the computer's own driver, and Play starts its own server."""

import os
import signal
from pathlib import Path

import pytest

from support.builds import EXPORT_TIMEOUT_S, shared_export
from support.desk import Desk, living_processes


@pytest.mark.timeout(EXPORT_TIMEOUT_S + 300)
def test_play_in_an_export_joins_a_server_that_the_export_starts(
    display, tmp_path, tmp_path_factory
):
    build = shared_export(tmp_path_factory) / "game"
    with Desk(display=display, home=tmp_path, program=[build / "constrictor"]) as desk:
        desk.take_focus()
        desk.do("mousemove", *desk.wait_for_title(), "click", 1)
        desk.wait_for_output("Joined as player")
        programs = [
            Path(os.readlink(f"/proc/{pid}/exe")) for pid in living_processes(desk.process.pid)
        ]
        assert [program.parent for program in programs] == [build, build]
        desk.process.send_signal(signal.SIGTERM)
        assert desk.wait() == 0
        assert living_processes(desk.process.pid) == []
