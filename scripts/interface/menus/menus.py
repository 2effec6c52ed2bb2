"""Every menu, as a stack of pages of which the top one shows. It only reports what was chosen."""

import re

from constrictor.interface.career_file import CareerError, load_career
from constrictor.interface.invitation import Invitation
from godot import (
    BaseButton,
    Button,
    Control,
    InputEvent,
    Label,
    LineEdit,
    ProgressBar,
    exposed,
    signal,
)
from scripts.interface.menus.host_page import HostPage
from scripts.interface.menus.invitation_box import InvitationBox
from scripts.interface.menus.join_page import JoinPage
from scripts.interface.menus.lobby_page import LobbyPage
from scripts.interface.menus.settings_page import SettingsPage
from scripts.interface.menus.title_page import TitlePage
from scripts.interface.preferences import Preferences
from scripts.maps.node_search import find_all
from scripts.replay.replays_page import ReplaysPage

_FIRST_FOCUS = {"Join": ("Address",), "Lobby": ("Start", "Ready"), "Pause": ("Back",)}
"""The first that is on show gets it. On other pages, the topmost control does."""


@exposed
class Menus(Control):
    play_chosen = signal()
    practice_chosen = signal()
    again_chosen = signal()
    leave_chosen = signal()
    quit_chosen = signal()
    sounded = signal("name")

    def attach(self, preferences: Preferences) -> None:
        self._career_path = preferences.career_path
        self.host_page = self.get_node_as("Pages/Host", HostPage)
        self.join_page = self.get_node_as("Pages/Join", JoinPage)
        self.replays_page = self.get_node_as("Pages/Replays", ReplaysPage)
        self.title_page = self.get_node_as("Pages/Title", TitlePage)
        self.lobby_page = self.get_node_as("Pages/Lobby", LobbyPage)
        self._preferences = preferences
        self.title_page.attach(preferences)
        self.join_page.attach(preferences)
        self.get_node_as("Pages/Settings", SettingsPage).attach(preferences)
        self._stack, self._in_match, self._is_host = ["Title"], False, False
        self._focus_of: dict[str, Control] = {}
        self._wire_buttons()
        self._show_top()

    @property
    def page(self) -> str:
        """The name of the one on show, if any."""
        return self._stack[-1] if self._stack else ""

    def open(self, page: str) -> None:
        if page != self.page:
            if self.page and (focused := self.get_viewport().gui_get_focus_owner()):
                self._focus_of[self.page] = focused
            self._stack.append(page)
            self._show_top()

    def back(self) -> None:
        if self.page == "Loading":
            self.leave_chosen.emit()
        elif self.page == "Lobby":
            self.open("Pause")
        elif self.page not in ("Title", ""):
            self._stack.pop()
            self._show_top()

    def begin_loading(self, text: str) -> None:
        self.show_progress(text)
        self._button("Loading", "Back").text = "STOP THE SERVER" if self._is_host else "CANCEL"
        if "Loading" not in self._stack:
            self._open_under_notice("Loading")

    def _open_under_notice(self, page: str) -> None:
        """A notice stays on top until it has been read."""
        unread = self._stack.pop() if self.page == "Notice" else page
        self.open(page)
        self.open(unread)

    def show_progress(self, text: str) -> None:
        self._label("Loading", "Progress").text = text
        bar = self._label("Loading", "Progress").get_node_as("../Busy", ProgressBar)
        percent = re.search(r" (\d+)%", text)
        bar.indeterminate, bar.value = percent is None, int(percent[1]) if percent else 0

    def enter_match(self, note: str, *, can_restart: bool = False, is_host: bool = False) -> None:
        """Someone who can restart is alone, and a host has friends to send back to the lobby."""
        again = self._button("Pause", "Again")
        again.disabled, self._is_host = False, is_host
        again.visible, again.text = (
            can_restart or is_host,
            "END THE MATCH" if is_host else "PLAY AGAIN",
        )
        self._label("Pause", "Heading").text = "Paused" if can_restart else "Menu"
        self._label("Pause", "Note").text = f"The match goes on. {note}".strip()
        self._label("Pause", "Note").visible = not can_restart
        self._stack, self._in_match = [page for page in self._stack if page == "Notice"], True
        self._show_top()

    def show_lobby(self, is_shown: bool) -> None:
        """It lies under any other page. Its form for the next match goes with it."""
        if is_shown != ("Lobby" in self._stack):
            others = [page for page in self._stack if page not in ("Lobby", "Host")]
            self._stack = ["Lobby"] * is_shown + others
            self._button("Pause", "Again").disabled = is_shown
            self._show_top()

    def show_invitation(self, invitation: Invitation | None) -> None:
        for page in ("Lobby", "Pause"):
            self.get_node_as(f"Pages/{page}/%Invitation", InvitationBox).present(invitation)

    def interrupt_match(self, text: str) -> None:
        self._stack, self._in_match = ["Title", *["Notice"] * (self.page == "Notice")], False
        self.begin_loading(text)

    def pause(self) -> None:
        self._open_under_notice("Pause")

    def come_back(self) -> None:
        """Return to the title; or, if no match was reached, to the form that was filled in."""
        self._stack = ["Title"] if self._in_match else [p for p in self._stack if p != "Loading"]
        self._in_match = self._is_host = False
        self._show_top()

    def tell(self, title: str, text: str) -> None:
        self._label("Notice", "Heading").text = title
        self._label("Notice", "Text").text = text
        if self.is_inside_tree():
            self.open("Notice")
            self.sounded.emit("error")

    def _unhandled_input(self, event: InputEvent) -> None:
        if self.page and (event.is_action_pressed("ui_cancel") or event.is_action_pressed("menu")):
            self.accept_event()
            if not (self._is_host and self.page == "Loading"):  # That would send everyone home.
                self.back()

    def _wire_buttons(self) -> None:
        for page in ("Title", "Pause"):
            self._button(page, "Settings").pressed.connect(lambda: self.open("Settings"))
            self._button(page, "Quit").pressed.connect(self.quit_chosen.emit)
        for page in ("Host", "Join", "Replays", "Settings", "Loading", "Notice", "Pause"):
            self._button(page, "Back").pressed.connect(self.back)
        self._button("Title", "Play").pressed.connect(self.play_chosen.emit)
        self._button("Title", "Practice").pressed.connect(self.practice_chosen.emit)
        self._button("Title", "Host").pressed.connect(lambda: self._open_host(is_change=False))
        self.lobby_page.change_chosen.connect(lambda: self._open_host(is_change=True))
        self._button("Lobby", "Leave").pressed.connect(self.leave_chosen.emit)
        name = self.get_node_as("Pages/Name/%Name", LineEdit)
        name.text_submitted.connect(self._take_name)
        self._button("Name", "Confirm").pressed.connect(lambda: self._take_name(name.text))
        self._button("Title", "Join").pressed.connect(lambda: self.open("Join"))
        self._button("Title", "Replays").pressed.connect(lambda: self.open("Replays"))
        self._button("Pause", "Again").pressed.connect(self.again_chosen.emit)
        self._button("Pause", "Leave").pressed.connect(self.leave_chosen.emit)
        for button in find_all(self, BaseButton):
            button.pressed.connect(lambda: self.sounded.emit("click"))
            button.mouse_entered.connect(lambda: self.sounded.emit("hover"))

    def _show_career(self) -> None:
        try:
            career = load_career(self._career_path)
            text = f"Career: {career}" if career.matches else ""
        except CareerError as error:
            text = f"Your career is not being kept. {error}."
        label = self._label("Title", "Career")
        label.text, label.visible = text, bool(text)

    def _open_host(self, *, is_change: bool) -> None:
        self.host_page.set_purpose(self._preferences.settings.relay_address, is_change=is_change)
        self._focus_of.pop("Host", None)
        self.open("Host")

    def _take_name(self, name: str) -> None:
        self.back()
        self._preferences.introduce(name)

    def _show_top(self) -> None:
        if self.page == "Title":
            self._show_career()
        self.get_node_as("Backdrop", Control).visible = not self._in_match
        self.get_node_as("Shade", Control).visible = self.page != "Title"
        for page in self.get_node("Pages").get_children():
            assert isinstance(page, Control)
            page.visible = page.name == self.page
        self.visible = bool(self.page)
        if self.page:
            self._give_focus(self.get_node_as(f"Pages/{self.page}", Control))

    def _give_focus(self, page: Control) -> None:
        """Something always has it, or a gamepad would have nowhere to start from."""
        former = self._focus_of.pop(self.page, None)
        firsts = [page.get_node_as(f"%{name}", Control) for name in _FIRST_FOCUS.get(self.page, ())]
        shown = (each for each in (former, *firsts) if each and each.is_visible_in_tree())
        (next(shown, None) or page.find_next_valid_focus()).grab_focus()

    def _button(self, page: str, name: str) -> Button:
        return self.get_node_as(f"Pages/{page}/%{name}", Button)

    def _label(self, page: str, name: str) -> Label:
        return self.get_node_as(f"Pages/{page}/%{name}", Label)
