"""Runs in the engine, with no screen: a first start, a look at every menu, and a solo match."""

import time

from godot import Node, exposed

WAIT_S = 100


def until(condition):
    deadline = time.monotonic() + WAIT_S
    while not condition():
        assert time.monotonic() < deadline, "that never happened"
        yield


def linger(seconds):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


@exposed
class SoloPlayer(Node):
    def _ready(self):
        self.app = self.get_node("App")
        self.menus, self.steps = self.app.menus, self.play()

    def _process(self, delta):
        try:
            next(self.steps, None)
        except Exception:
            self.get_tree().quit(1)
            raise

    def part(self, page, name):
        return self.menus.get_node(f"Pages/{page}/%{name}")

    def play(self):
        menus, client = self.menus, self.app.client
        assert menus.page == "Name"
        self.part("Name", "Name").text_submitted.emit(" Zoë\n")
        for page in ("Host", "Join", "Replays", "Settings"):
            self.part("Title", page).pressed.emit()
            yield from linger(1.2 if page == "Join" else 0.1)
            menus.back()
        self.part("Title", "Mode").item_selected.emit(2)
        self.part("Title", "Skill").item_selected.emit(1)
        self.part("Title", "Play").pressed.emit()
        yield from until(lambda: client.session and client.view.body["stance"])
        session, view = client.session, client.view
        assert (view.mode, view.rules.server.bot_skill, menus.page) == ("deathmatch", "easy", "")

        offset_us = session.clock.now_us(0)
        menus.pause()
        yield from until(lambda: session.is_paused)
        yield from linger(9)  # Longer than either side bears a silence.
        menus.back()
        yield from until(lambda: not session.is_paused and session.clock.is_synced)
        lost_s = (offset_us - session.clock.now_us(0)) / 1e6
        assert lost_s > 7, f"the server's clock stood still for only {lost_s} s"

        first = view.started
        menus.pause()
        yield from until(lambda: session.is_paused)
        asked_s = time.monotonic()
        self.part("Pause", "Again").pressed.emit()
        yield from until(lambda: view.started not in (first, None) and view.body["stance"])
        assert client.session is session
        print(f"Played again after {time.monotonic() - asked_s:.1f} s")
