"""Two friends at two computers, with keys and clicks alone. Neither types an address."""

import pytest

from support.desk import GOLD, sit_down
from support.gltf_levels import yard
from support.network import Network
from support.processes import until

SKIRMISH = '''
from constrictor.match.modes import Royale


class Skirmish(Royale):
    """A battle royale that the first jump wins, so that a test need not aim."""

    name, title = "skirmish", "Skirmish"

    def lacks(self, layout):
        return None

    def form_teams(self, parties):
        if any(parties.values()):
            print("Picked:", [party for party in parties.values() if party])
        return super().form_teams(parties)

    def advance(self, state, deaths):
        for player in (3, 4):
            if state.bodies["stance"][player] > 1:
                return int(state.teams[player])
        return super().advance(state, deaths)
'''
FORM_BUTTON, LOBBY_BUTTON = (0.72, 0.66, 0.82, 0.73), (0.76, 0.745, 0.85, 0.82)
COPY, CHAT, CHANGE = (500, 248), (455, 225), (425, 278)
FIRST_ROW, SELECTED = (0.2, 0.27, 0.8, 0.32), (43, 60, 98)


@pytest.mark.alone
def test_a_host_and_a_friend_find_each_other_and_win_as_one_squad(
    display, second_display, on_the_range, tmp_path
):
    (mods := tmp_path / "Ann/constrictor/mods").mkdir(parents=True)
    (mods / "skirmish.py").write_text(SKIRMISH)
    (maps := mods.with_name("maps")).mkdir()
    (maps / "the yard: 2.glb").write_bytes(yard().glb())
    with (
        Network() as network,
        sit_down("Ann", network.add_computer(), display, on_the_range, tmp_path) as ann,
        sit_down("Bob", network.add_computer(), second_display, on_the_range, tmp_path) as bob,
    ):
        for desk in (ann, bob):
            desk.take_focus()
            desk.wait_for_title()
        ann.press("Down", "Return")
        until(lambda: ann.find(GOLD, FORM_BUTTON, 300), "the Host page")
        mode, duos = ("Return", "Up", "Return"), ("Return", "Down", "Return")
        ann.press(*mode, "Down", "Down", *duos, "Down", "Home", *["Right"] * 3)
        ann.click_main_button(FORM_BUTTON, "Start")
        ann.wait_for_output("^Joined as player 3")

        bob.press("Down", "Down", "Return")
        until(lambda: bob.find(SELECTED, FIRST_ROW, 2000), "Ann's game in the list")
        bob.click_main_button(LOBBY_BUTTON, "Join")
        bob.wait_for_output("^Joined as player 4")
        until(lambda: bob.find((34, 48, 82), (0.3, 0.62, 0.47, 0.69), 400), "the squads")
        bob.press(*["shift+Tab"] * 4, "space", "Tab", "Tab")
        bob.do("type", "Squad 2?\n")
        ann.wait_for_output(r"<Bob> Squad 2\?")
        ann.press(*["shift+Tab"] * 7, "space")
        ann.click_main_button(LOBBY_BUTTON, "the lobby's Start")

        ann.wait_for_output(r"^Picked: \['Team 2', 'Team 2'\]")
        until(lambda: bob.do("key", "space") or "Result: Ann, Bob won" in bob.output, "a jump")
        ann.wait_for_output("^Result: Ann, Bob won")

        until(lambda: ann.find(GOLD, LOBBY_BUTTON, 300), "the lobby again")
        for place in (COPY, CHAT):
            ann.act("mousemove", *place, "click", 1)
        ann.press("ctrl+v", "Return")
        ann.wait_for_output(r"<Ann> Join my game of Constrictor at 192\.168\.77\.2:27460/\w{26}$")

        ann.do("mousemove", *CHANGE, "click", 1)
        until(lambda: not ann.find(GOLD, LOBBY_BUTTON, 300), "the form for the next match")
        own_map, deathmatch = ("Return", "Down", "Return"), ("Return", *["Down"] * 3, "Return")
        ann.press("Down", *own_map, "Up", *deathmatch)
        ann.click_main_button(FORM_BUTTON, "Apply")
        bob.wait_for_output(r"^Now playing Deathmatch on the yard: 2\.glb")
        assert (" left: " in ann.output, "reconnect" in bob.output) == (False, False)
        ann.close_window()
        assert ann.wait() == 0
        bob.wait_for_output("^Disconnected: The server was stopped")
