"""Two friends, each behind a router that forwards nothing, finish a match by a code."""

import socket

import pytest

from support.desk import GOLD, sit_down
from support.internet import KEEPS_PORTS, RANDOMISES_PORTS, Internet, capturing
from support.processes import until

JUMP_OFF = '''
from constrictor.modding import Deathmatch
from constrictor.shared.commands import JUMP


class JumpOff(Deathmatch):
    """The guest wins by jumping, so that a test need not aim."""

    name, title = "jump_off", "Jump-off"

    def advance(self, state, deaths):
        return int(state.teams[1]) if state.bodies["buttons"][1] & JUMP else None
'''
FORM_BUTTON, LOBBY_BUTTON = (0.72, 0.73, 0.82, 0.8), (0.76, 0.745, 0.85, 0.83)
RELAY_FIELD, LISTED, COPY, CHAT = (400, 252), (508, 191), (500, 248), (455, 222)
GUESTS_CHAT, PEOPLE = (455, 237), (0.15, 0.41, 0.55, 0.46)
FIRST_ROW, SELECTED = (0.2, 0.27, 0.8, 0.32), (43, 60, 98)


@pytest.mark.alone
@pytest.mark.parametrize("route", ["punched", "relayed"])
def test_two_friends_behind_routers_finish_a_match(
    route, display, second_display, on_the_range, tmp_path
):
    """In one, Bob has Ann's relay, and types her code. In the other he has only her invitation."""
    is_punched = route == "punched"
    (mods := tmp_path / "Annabelle/constrictor/mods").mkdir(parents=True)
    (mods / "jump_off.py").write_text(JUMP_OFF)
    with Internet() as internet:
        internet.start_relay()
        anns = internet.add_home(KEEPS_PORTS)
        bobs = internet.add_home(KEEPS_PORTS if is_punched else RANDOMISES_PORTS).add_computer()
        capture = internet.enter_context(capturing(bobs, tmp_path / "packets"))
        game, bobs_relay = (on_the_range, tmp_path), internet.relay * is_punched
        ann = internet.enter_context(sit_down("Annabelle", anns.add_computer(), display, *game))
        bob = internet.enter_context(
            sit_down("Bobbington", bobs, second_display, *game, bobs_relay)
        )
        for desk in (ann, bob):
            desk.take_focus()
            desk.wait_for_title()

        ann.press(*["Down"] * 5, "Return")
        ann.act("mousemove", *RELAY_FIELD, "click", 1)
        ann.act("type", internet.relay)
        ann.press("Escape", "Escape", *["Up"] * 4, "Return")
        until(lambda: ann.find(GOLD, FORM_BUTTON, 300), "the Host page")
        ann.press("Return", "Up", "Return", *["Down"] * 3, "Home")
        ann.act("mousemove", *LISTED, "click", 1)
        ann.click_main_button(FORM_BUTTON, "Start")
        ann.wait_for_output("^Joined as player 0")
        until(lambda: ann.find(GOLD, LOBBY_BUTTON, 300), "the lobby")
        for place in (COPY, CHAT):
            ann.act("mousemove", *place, "click", 1)
        ann.press("ctrl+v", "Return")
        line, code = ann.wait_for_output(r"<Annabelle> (Join .* (\S+)@\S+)\n").groups()

        bob.press("Down", "Down", "Return")
        if is_punched:
            until(lambda: bob.find(SELECTED, FIRST_ROW, 2000), "Ann's game in the public list")
        else:
            bob.act("type", code + "\n")  # It is refused, and he can go on typing.
            bob.press("ctrl+a")
        bob.act("type", code.lower().replace("-", "") if is_punched else line)
        bob.click_main_button(LOBBY_BUTTON, "Join")
        bob.wait_for_output(rf"^Joined as player 1 \({route}\)")
        until(lambda: bob.find(SELECTED, PEOPLE, 1000), "Bob's name in the lobby")
        bob.act("mousemove", *GUESTS_CHAT, "click", 1)
        bob.do("type", "Ready when you are\n")
        ann.wait_for_output("<Bobbington> Ready when you are")
        ann.click_main_button(LOBBY_BUTTON, "the lobby's Start")
        ann.wait_for_output(r"Match \d+: jump_off")
        until(lambda: bob.do("key", "space") or "Result: Bobbington won" in bob.output, "a jump")
        ann.wait_for_output("^Result: Bobbington won")

        words = [b"Annabelle", b"Bobbington", b"Ready when you are"]
        match, control = capture.split_at_control(anns.public_address, b" ".join(words))
        assert [(word in control, word in match) for word in words] == [(True, False)] * 3
        source_and_destination = b"".join(
            map(socket.inet_aton, (anns.public_address, bobs.address))
        )
        assert (source_and_destination in match) == is_punched
        assert "reconnect" not in bob.output
