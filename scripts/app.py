"""The game with a window: from the menus into a server, and back with the reason."""

import sys
from argparse import Namespace
from pathlib import Path

from constrictor.client.handshake import Identity
from constrictor.command_line import Address
from constrictor.interface.hosting import HostPlan
from godot import DisplayServer, Node, exposed
from scripts.client.client import Client, JoinRequest
from scripts.client.join_options import visit_from
from scripts.interface.local_server import LocalServer
from scripts.interface.match_screen import MatchScreen
from scripts.interface.menus.look_tab import LookTab
from scripts.interface.menus.menus import Menus
from scripts.interface.preferences import Preferences
from scripts.log_file import LogFile
from scripts.process import fail, on_stop_signal
from scripts.replay.viewer import Viewer


@exposed
class App(Node):
    options = Namespace(command=None)

    def _ready(self) -> None:
        self.client = self.get_node_as("Client", Client)
        self.menus = self.get_node_as("%Menus", Menus)
        self.screen = self.get_node_as("MatchScreen", MatchScreen)
        self.viewer = self.get_node_as("Viewer", Viewer)
        self.preferences = self.get_node_as("Preferences", Preferences)
        self._server: LocalServer | None = None
        self._visit: JoinRequest | None = None
        self._log = LogFile(None)
        self._quitting = self._must_get_in = self._has_joined = False
        on_stop_signal(self.quit)
        self.get_tree().auto_accept_quit = False
        DisplayServer.window_set_title(self.get_window().title)  # Without the engine's "(DEBUG)".
        self.get_window().close_requested.connect(self.quit)
        self._connect_parts()
        is_joining = self.options.command == "join"
        self.preferences.start(frame_cap=self.options.fps if is_joining else None)
        if is_joining:
            self._join_as_told()
        elif self.options.command == "replay":
            self._must_get_in = True
            self.watch(self.options.file)

    def _connect_parts(self) -> None:
        client, menus, screen = self.client, self.menus, self.screen
        screen.attach(client, self.preferences)
        menus.attach(self.preferences)
        menus.get_node_as("Pages/Settings/%Look", LookTab).attach(self.preferences, screen.stage)
        client.progressed.connect(menus.show_progress)
        client.joined.connect(self._joined)
        client.interrupted.connect(self._interrupted)
        client.changing.connect(self._interrupted)
        client.left.connect(self._left)
        menus.play_chosen.connect(lambda: self.host(HostPlan()))
        menus.practice_chosen.connect(lambda: self.host(HostPlan("practice", bots=0)))
        menus.host_page.confirmed.connect(lambda: self.host(menus.host_page.plan()))
        menus.join_page.confirmed.connect(lambda: self.join(*menus.join_page.entry()))
        menus.again_chosen.connect(self._play_again)
        menus.leave_chosen.connect(self.leave)
        menus.quit_chosen.connect(self.quit)
        menus.sounded.connect(screen.stage.play_interface_sound)
        menus.visibility_changed.connect(lambda: screen.set_covered(menus.visible))
        screen.menu_requested.connect(menus.pause)
        self.preferences.failed.connect(self._report)
        self.viewer.attach(client.world, screen.stage, self.preferences)
        self.viewer.began.connect(self._began_watching)
        self.viewer.failed.connect(self._could_not_watch)
        self.viewer.close_chosen.connect(self._stop_watching)
        menus.replays_page.chosen.connect(lambda path: self.watch(Path(path)))

    def host(self, plan: HostPlan) -> None:
        """Start a server of the player's own, and join it once it listens."""
        self.menus.begin_loading("Starting the server")
        self._has_joined = False
        if self._server:
            self._server.wait()  # The last one may still hold the port.
        try:
            self._server = LocalServer(plan)
        except OSError as error:
            self._fall_back("The server did not start", str(error))

    def join(self, address: Address, party: str, password: str) -> None:
        identity = Identity(
            self.preferences.player_name, party, password, look=self.preferences.settings.look
        )
        self._begin(JoinRequest(address, identity, self.screen.controls.sampler, drawn=True))

    def watch(self, recording: Path) -> None:
        self.menus.begin_loading("")
        self.viewer.open(recording)

    def leave(self) -> None:
        """Leave the match, or give up on the way to one."""
        self._visit, self._must_get_in = None, False
        self.viewer.close()
        self.client.leave()
        self._stop_server()
        self.menus.come_back()

    def quit(self) -> None:
        self._quitting = True

    def _process(self, delta: float) -> None:
        if self._quitting:
            self.leave()
            self.set_process(False)
            self.get_tree().quit()
        elif self._server and self._server.is_wanted:
            self._follow(self._server)

    def _exit_tree(self) -> None:
        self._log.close()
        if self._server:
            self._server.wait()

    def _follow(self, server: LocalServer) -> None:
        lines = server.take_lines()
        if server.failure:
            was_playing = self._has_joined
            self._visit = None
            self.client.leave()
            title = "Disconnected" if was_playing else "The server did not start"
            self._fall_back(title, server.failure)
        elif self._visit is None and server.address:
            self.join(server.address, "", server.plan.password)
        elif self._visit is None and lines:
            self.menus.show_progress(lines[-1])

    def _join_as_told(self) -> None:
        try:
            sampler = self.screen.controls.sampler
            visit = visit_from(
                self.options, sampler, self.preferences.player_name, self.preferences.settings.look
            )
        except OSError as error:
            fail(self, f"cannot write {error.filename}: {error.strerror}")
            return
        self._log, self._must_get_in = visit.log, True
        self._begin(visit)

    def _begin(self, visit: JoinRequest) -> None:
        self.menus.begin_loading("")
        self.client.join(visit)
        self._visit, self._has_joined = visit, False

    def _joined(self) -> None:
        assert self._visit is not None
        self._must_get_in, self._has_joined = False, True
        print(f"Joined as player {self.client.view.player}")
        is_alone = False
        if self._server and self._server.is_wanted:
            note, is_alone = self._server.invitation(), not self._server.plan.is_public
        else:
            note = f"Playing on {self._visit.address}."
            self.preferences.replace(self.preferences.settings.having_visited(self._visit.address))
        self.screen.begin(has_controls=self._visit.pilot is not None)
        self.menus.enter_match(note, can_restart=is_alone)

    def _interrupted(self, text: str) -> None:
        print(text)
        self.screen.end()
        self.menus.interrupt_match(text)

    def _play_again(self) -> None:
        """Spare a player who is out from watching the bots finish."""
        assert self._server is not None
        self.leave()
        self.host(self._server.plan)

    def _left(self, reason: str, is_error: bool) -> None:
        was_playing, visit, self._visit = self._has_joined, self._visit, None
        self.screen.end()
        self._log.close()
        if self._must_get_in:
            fail(self, reason)
        elif visit is not None:  # Else it was the player's own doing.
            self._fall_back("Disconnected" if was_playing else "Could not join", reason)

    def _began_watching(self) -> None:
        self._must_get_in = False
        self.menus.enter_match("")

    def _could_not_watch(self, reason: str) -> None:
        if self._must_get_in:
            fail(self, reason, 2)
        else:
            self._fall_back("Could not play the recording", reason)

    def _stop_watching(self) -> None:
        self.leave()
        self.menus.open("Replays")

    def _fall_back(self, title: str, reason: str) -> None:
        self._stop_server()
        self.menus.come_back()
        self._report(title, reason)

    def _report(self, title: str, reason: str) -> None:
        print(f"{title}: {reason}", file=sys.stderr)
        self.menus.tell(title, reason)

    def _stop_server(self) -> None:
        if self._server:
            self._server.stop()
