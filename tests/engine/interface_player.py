"""Runs in the engine, with no screen: a gamepad and a French keyboard that play the real app.

Each step waits for what it should cause, so a step that fails ends the run by the time limit.
"""

import math
import socket
import time

from constrictor.shared import body
from constrictor.wire.messages import Said
from godot import (
    JOY_AXIS_LEFT_Y,
    JOY_AXIS_RIGHT_X,
    JOY_AXIS_TRIGGER_RIGHT,
    JOY_BUTTON_A,
    JOY_BUTTON_B,
    JOY_BUTTON_DPAD_DOWN,
    JOY_BUTTON_DPAD_RIGHT,
    JOY_BUTTON_START,
    KEY_A,
    KEY_J,
    KEY_Q,
    KEY_W,
    KEY_Z,
    Input,
    InputEventJoypadButton,
    InputEventJoypadMotion,
    InputEventKey,
    Node,
    exposed,
)

WAIT_S = 60
DOWN, RIGHT = JOY_BUTTON_DPAD_DOWN, JOY_BUTTON_DPAD_RIGHT


def send(kind, **properties):
    event = kind()
    for name, value in properties.items():
        setattr(event, name, value)
    Input.parse_input_event(event)


def tilt(axis, value):
    send(InputEventJoypadMotion, device=1, axis=axis, axis_value=value)


def key(physical, printed, pressed):
    send(InputEventKey, physical_keycode=physical, keycode=printed, pressed=pressed)


def push(*buttons):
    for button in buttons:
        for pressed in (True, False):
            send(InputEventJoypadButton, device=1, button_index=button, pressed=pressed)
            yield
            yield


def until(condition):
    deadline = time.monotonic() + WAIT_S
    while not condition():
        assert time.monotonic() < deadline, "that never happened"
        yield


@exposed
class InterfacePlayer(Node):
    def _ready(self):
        self.app = self.get_node("App")
        self.menus, self.sampler = self.app.menus, self.app.screen.controls.sampler
        self.steps = self.play()

    def _process(self, delta):
        try:
            next(self.steps)
        except StopIteration:
            self.set_process(False)
        except Exception:
            self.get_tree().quit(1)
            raise

    def play(self):
        menus = self.notice, self.settings, self.bad_address, self.relay, self.hosting
        for step in (*menus, self.match, self.favourite, self.new_match, self.broken_map):
            yield from step()
            print(f"Done: {step.__name__}")

    def notice(self):
        assert self.menus.page == "Notice"
        yield from push(JOY_BUTTON_A)
        assert self.menus.page == "Title"

    def settings(self):
        for _ in self.part("Title", "Buttons").get_children():
            if not self.part("Title", "Settings").has_focus():
                yield from push(DOWN)
        yield from push(JOY_BUTTON_A)
        assert self.menus.page == "Settings"
        yield from push(DOWN, DOWN, RIGHT, DOWN, DOWN, JOY_BUTTON_A)
        settings = self.app.preferences.settings
        assert (settings.sensitivity, settings.invert_look) == (1.05, True)
        self.part("Settings", "Tabs").current_tab = self.part("Settings", "Controls").get_index()
        self.part("Settings", "Bindings").get_node("Rows/jump/Key").grab_focus()
        yield from push(JOY_BUTTON_A)
        for pressed in (True, False):
            key(KEY_J, KEY_J, pressed)
        yield from push(RIGHT, JOY_BUTTON_A, JOY_BUTTON_B)
        assert self.menus.page == "Settings", "the button that was bound also went back"
        yield from push(JOY_BUTTON_B)

    def bad_address(self):
        self.menus.open("Join")
        self.part("Join", "Address").text = "two words"
        yield from self.choose("Join", "Connect")
        assert "is not HOST" in self.part("Join", "Problem").text
        self.part("Join", "Address").text = "bcd fgh jkm"
        yield from self.choose("Join", "Connect")
        assert "BCD-FGH-JKM does not name its relay" in self.part("Join", "Problem").text
        yield from push(JOY_BUTTON_B)
        assert self.menus.page == "Title"

    def relay(self):
        field = self.part("Settings", "Relay")
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            relay = f"127.0.0.1:{deaf.getsockname()[1]}"
            field.text_changed.emit(relay)
            self.menus.open("Join")
            yield from until(lambda: relay in self.part("Join", "Problem").text)
            self.menus.back()
        field.text = f"{relay}x"
        field.text_changed.emit(field.text)
        assert (self.app.preferences.settings.relay, field.text) == ("", f"{relay}x")
        assert "is not a whole number" in self.part("Settings", "Problem").text

    def hosting(self):
        self.menus.open("Host")
        assert "opens UDP port 27460" in self.part("Host", "Exposure").text
        modes = self.part("Host", "Mode")
        last_two = [modes.get_item_text(modes.item_count - back) for back in (2, 1)]
        assert last_two == ["Gun Game (mod)", "Infection (mod)"]
        for name, index in (("Reach", 0), ("Mode", 2)):
            self.part("Host", name).select(index)
            self.part("Host", name).item_selected.emit(index)
        self.part("Host", "Bots").value = 0
        assert not self.menus.host_page.plan().is_public
        yield from self.choose("Host", "Start")
        assert self.menus.page == "Loading"
        yield from push(JOY_BUTTON_B)
        assert self.menus.page == "Host"
        yield from self.choose("Host", "Start")
        yield from until(lambda: self.app.client.session)
        yield from until(lambda: self.app.client.view.body["stance"] == body.ON_FOOT)

    def match(self):
        view, sampler = self.app.client.view, self.sampler
        facing = sampler.yaw_rad
        assert math.isclose(facing, view.way_to_go_rad(), abs_tol=0.05)
        tilt(JOY_AXIS_RIGHT_X, 1)
        tilt(JOY_AXIS_LEFT_Y, -1)
        tilt(JOY_AXIS_TRIGGER_RIGHT, 1)
        start = view.position.copy()
        yield from until(lambda: math.dist(start, view.position) > 0.5 and view.body["shots"])
        assert sampler.yaw_rad != facing
        yield from push(JOY_BUTTON_START)
        assert self.menus.page == "Pause"
        yield from until(lambda: not view.body["buttons"])
        for axis in (JOY_AXIS_RIGHT_X, JOY_AXIS_LEFT_Y, JOY_AXIS_TRIGGER_RIGHT):
            tilt(axis, 0)
        yield from push(JOY_BUTTON_START)
        assert not self.menus.visible

        key(KEY_W, KEY_Z, True)
        key(KEY_A, KEY_Q, True)
        key(KEY_J, KEY_J, True)
        yield from until(lambda: all(map(sampler.is_held, ("forward", "left", "jump"))))
        assert not sampler.is_held("ping")
        self.get_tree().root.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_OUT)
        assert not any(map(sampler.is_held, ("forward", "left", "jump")))

        view.hear(Said(view.player, "[b]{0}%s\n\x1b[0m", team_only=False))
        line = self.app.screen.hud.chat.get_node("Lines/Line1")
        yield from until(lambda: line.text.endswith("\u2068[b]{0}%s [0m\u2069"))

    def favourite(self):
        """The game's own server stands in for someone else's."""
        self.menus.open("Join")
        self.part(
            "Join", "Address"
        ).text = f"Join my game of Constrictor at {self.app._server.address}"
        yield from self.choose("Join", "Favourite")
        browser = self.menus.join_page.browser
        yield from until(lambda: browser.rows and browser.rows[0].ping)
        (row,) = browser.rows
        assert (row.source, row.mode, row.map, row.players) == (
            "Favourite",
            "Deathmatch",
            "arena",
            "1/250",
        )
        yield from push(JOY_BUTTON_B)
        yield from until(lambda: not self.app.client.session.is_paused)

    def new_match(self):
        session, first = self.app.client.session, self.app.client.view.started
        yield from push(JOY_BUTTON_START, DOWN, DOWN, JOY_BUTTON_A)
        assert not self.menus.visible
        yield from until(lambda: session.view.started not in (first, None))
        assert (self.app.client.session, session.view.mode) == (session, "deathmatch")

    def broken_map(self):
        """The server goes back to its map, and the reason is still on show afterwards."""
        client, session = self.app.client, self.app.client.session
        self.app._server.order("play deathmatch:broken.glb", "end")
        yield from until(lambda: client.session not in (session, None))
        yield from until(lambda: self.menus.page == "Notice")
        assert "it is not glTF" in self.part("Notice", "Text").text
        assert not self.app.screen.hud.visible
        self.menus.interrupt_match("Changing")  # Which may come before the notice, or after it.
        assert (self.menus.page, client.view.layout.name) == ("Notice", "arena")

    def part(self, page, name):
        return self.menus.get_node(f"Pages/{page}").find_child(name)

    def choose(self, page, name):
        self.part(page, name).grab_focus()
        yield from push(JOY_BUTTON_A)
