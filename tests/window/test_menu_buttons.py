"""Buttons that only a download, or the end of a match, brings to the screen."""

import hashlib
import os

import pytest

from constrictor_launcher import cache
from support.desk import GOLD, Desk
from support.gltf_levels import yard
from support.matches import LOOPBACK
from support.network import Network
from support.processes import Game, until

BRIEF = """
from constrictor.modding import NOBODY, Deathmatch


class Brief(Deathmatch):
    name = "brief"

    def advance(self, state, deaths):
        return NOBODY if state.tick > state.start_tick + 30 else None
"""
FAULTY = "from constrictor.modding import Bot\nclass Faulty(Bot):\n    def act(self, view): 1 / 0"
JOIN, START = (0.76, 0.745, 0.85, 0.82), (0.72, 0.66, 0.82, 0.73)
BAR_START, BAR_END = (0.3, 0.47, 0.36, 0.51), (0.66, 0.47, 0.7, 0.51)
CANCEL, PLAY_AGAIN = (415, 212), (0.8, 0.85, 1, 1)


def test_a_download_shows_its_progress_and_cancel_leaves_nothing(display, tmp_path):
    level = yard(noise_pixels=400)
    level.json["asset"]["copyright"] = os.urandom(8).hex()
    (tmp_path / "yard.glb").write_bytes(data := level.glb())
    (rules := tmp_path / "rules.toml").write_text("server.map_upload_kb_per_s = 6")
    flags = "--mode", "hill", "--map", tmp_path / "yard.glb", "--config", rules
    with Game("server", *LOOPBACK, *flags) as server, Desk(display=display, home=tmp_path) as desk:
        desk.take_focus()
        desk.wait_for_title()
        desk.press("Down", "Down", "Return")
        until(lambda: desk.find(GOLD, JOIN, 300), "the form")
        desk.do("type", server.wait_for_output(r"^Listening on (\S+)\n")[1] + "\n")
        # The bar of a wait that has no known length is a short block, and never fills this much.
        until(lambda: desk.find(GOLD, BAR_START, 110), "the bar to start")
        assert not desk.find(GOLD, BAR_END, 1)
        desk.do("mousemove", *CANCEL, "click", 1)
        until(lambda: desk.find(GOLD, JOIN, 300), "the form again")
        assert "Could not join" not in desk.output and " joined as " not in server.output
    assert not list(cache.folder().glob(f"maps/**/*{hashlib.sha256(data).hexdigest()}.glb"))


@pytest.mark.alone
def test_an_own_mod_and_bot_are_hosted_and_play_again_loads_nothing(
    display, on_the_range, tmp_path
):
    (mods := tmp_path / "constrictor/mods").mkdir(parents=True)
    (mods / "brief.py").write_text(BRIEF)
    (bots := mods.with_name("bots")).mkdir()
    (bots / "faulty.py").write_text(FAULTY)
    with (
        Network() as network,  # In case a lost key leaves the server open to the network.
        Desk(
            display=display, home=tmp_path, program=network.add_computer().inside(*on_the_range)
        ) as desk,
    ):
        desk.take_focus()
        desk.wait_for_title()
        desk.press("Down", "Return")
        until(lambda: desk.find(GOLD, START, 300), "the Host page")
        desk.press("Return", "Up", "Return")
        desk.press("Right", "Return", "Up", "Return")
        desk.press("Left", *["Down"] * 5, "Return", "Up", "Return", "Escape")
        desk.do("mousemove", *until(lambda: desk.find(GOLD, START, 300), "Start"), "click", 1)
        desk.wait_for_output(r"^Listening on 127\.0\.0\.1")
        desk.wait_for_output(r"The bot Faulty stands still.*faulty\.py, line 3")

        def play_again():
            """The results end by themselves, so a slow computer may need a second try."""
            if "Restarting." not in desk.output and (place := desk.find(GOLD, PLAY_AGAIN, 500)):
                desk.act("mousemove", *place, "click", 1)
            return "Restarting." in desk.output

        until(play_again, "Play Again")
        desk.wait_for_output(r"^Restarting\.\n(.*\n)*\S+ Match \d+: brief")
    assert (desk.output.count("Loading range"), desk.output.count("Joined as")) == (1, 1)
    assert "changing its game" not in desk.output
