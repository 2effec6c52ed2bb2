"""The game with a window: from the menus into a server, and back with the reason."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from constrictor.client.handshake import Identity
from constrictor.interface.hosting import HostPlan, solo_plan
from constrictor.interface.invitation import invitation
from constrictor.interface.lobby_words import ROUTES
from constrictor.mods.faults import ModError
from constrictor.reporting.network_advice import firewall_advice
from constrictor.reporting.server_status import ServerStatus
from constrictor_kit.address import Address
from godot import OS, Button, DisplayServer, Node, exposed
from scripts.client.client import Client, JoinRequest
from scripts.client.join_options import visit_from
from scripts.interface.display import size_first_window
from scripts.interface.local_server import LocalServer
from scripts.interface.match_screen import MatchScreen
from scripts.interface.menus.look_tab import LookTab
from scripts.interface.menus.menus import Menus
from scripts.interface.preferences import Preferences
from scripts.net.local_network import own_addresses
from scripts.replay.viewer import Viewer
from scripts.system.log_file import LogFile
from scripts.system.process import fail, on_stop_signal


@exposed
class App(Node):
    options = Namespace(command=None)

    def _ready(self) -> None:
        self.client = self.get_node_as("Client", Client)
        self.menus = self.get_node_as("%Menus", Menus)
        self.screen = self.get_node_as("MatchScreen", MatchScreen)
        self.viewer = self.get_node_as("Viewer", Viewer)
        self.preferences = self.get_node_as("Preferences", Preferences)
        self._again = self.get_node_as("%PlayAgain", Button)
        self._server: LocalServer | None = None
        self._status = ServerStatus()
        """The own server's, as last acted on."""
        self._visit: JoinRequest | None = None
        self._log = LogFile(None)
        self._quitting = self._must_get_in = self._has_joined = self._is_paused = False
        on_stop_signal(self.quit)
        self.get_tree().auto_accept_quit = False
        DisplayServer.window_set_title(self.get_window().title)  # Without the engine's "(DEBUG)".
        self.get_window().close_requested.connect(self.quit)
        size_first_window(self.get_window())
        self._connect_parts()
        is_joining = self.options.command == "join"
        self.preferences.start(frame_cap=self.options.fps if is_joining else None)
        if is_joining:
            self._join_as_told()
        elif self.options.command == "replay":
            self._must_get_in = True
            self.watch(self.options.file)
        elif self.preferences.is_first_start:
            self.menus.open("Name")

    def _connect_parts(self) -> None:
        client, menus, screen = self.client, self.menus, self.screen
        screen.attach(client, self.preferences)
        menus.attach(self.preferences)
        menus.get_node_as("Pages/Settings/%Look", LookTab).attach(
            self.preferences, screen.presentation
        )
        client.progressed.connect(menus.show_progress)
        client.joined.connect(self._joined)
        client.interrupted.connect(self._interrupted)
        client.changing.connect(self._interrupted)
        client.framed.connect(self._follow_session)
        client.left.connect(self._left)
        menus.play_chosen.connect(lambda: self.host(menus.title_page.plan()))
        menus.practice_chosen.connect(lambda: self.host(solo_plan("practice", "mixed")))
        menus.host_page.confirmed.connect(self._take_host_form)
        menus.lobby_page.attach(client)
        menus.lobby_page.start_chosen.connect(lambda: self._order("start"))
        self._again.pressed.connect(self._play_again)
        menus.join_page.confirmed.connect(lambda: self.join(*menus.join_page.entry()))
        menus.again_chosen.connect(self._play_again)
        menus.leave_chosen.connect(self.leave)
        menus.quit_chosen.connect(self.quit)
        menus.sounded.connect(screen.presentation.play_interface_sound)
        menus.visibility_changed.connect(lambda: screen.set_covered(menus.visible))
        screen.menu_requested.connect(menus.pause)
        self.preferences.failed.connect(self._report)
        self.viewer.attach(client.world, screen.presentation, self.preferences)
        self.viewer.began.connect(self._began_watching)
        self.viewer.failed.connect(self._could_not_watch)
        self.viewer.close_chosen.connect(self._stop_watching)
        menus.replays_page.chosen.connect(lambda path: self.watch(Path(path)))

    def host(self, plan: HostPlan) -> None:
        """Start a server of the player's own, and join it once it listens."""
        self.menus.begin_loading("Starting the server")
        self._has_joined, self._status = False, ServerStatus()
        if self._server:
            self._server.wait()  # The last one may still hold the port.
        try:
            self._server = LocalServer(replace(plan, name=f"{self.preferences.player_name}'s game"))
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
        self._follow_session()

    def _exit_tree(self) -> None:
        self._log.close()
        if self._server:
            self._server.wait()

    def _follow(self, server: LocalServer) -> None:
        status, before = server.status, self._status
        self._status = status
        if server.failure:
            was_playing = self._has_joined
            self._visit = None
            self.client.leave()
            title = "Disconnected" if was_playing else "The server did not start"
            self._fall_back(title, server.failure)
        elif self._visit is None and server.address:
            self.join(server.address, "", server.plan.password)
        elif status.problems > before.problems and self._has_joined and status.stage != "failed":
            self._report("The game was not changed", status.problem)
        elif status.progress != before.progress and status.progress:
            self.menus.show_progress(status.progress)
        if status != before and server.plan.is_public:
            firewall = firewall_advice(
                sys.platform, status.port, Path(OS.get_executable_path()).name
            )
            self.menus.show_invitation(invitation(server.plan, status, own_addresses(), firewall))

    def _follow_session(self) -> None:
        """Show the lobby between matches. Alone, there is none, and any menu pauses the match."""
        session, is_alone = self.client.session if self._visit else None, self._is_alone
        phase = session.view.phase if session else None
        self._again.visible = is_alone and phase == "results" and not self.menus.visible
        self.screen.set_frozen(session is not None and session.is_paused)
        if session and not is_alone:
            self.menus.show_lobby(phase == "lobby" and bool(session.view.roster.members))
        elif session and self.menus.visible != self._is_paused:
            self._is_paused = self.menus.visible
            self._order("pause" if self._is_paused else "resume")

    @property
    def _is_hosting(self) -> bool:
        return self._server is not None and self._server.is_wanted

    @property
    def _is_alone(self) -> bool:
        return self._server is not None and self._is_hosting and not self._server.plan.is_public

    def _order(self, command: str) -> None:
        if self._server:
            self._server.order(command)

    def _take_host_form(self) -> None:
        plan = self.menus.host_page.plan()
        if not (self._server and self._is_hosting):
            self.host(plan)
            return
        self.menus.back()
        try:
            self._server.change(plan)
        except OSError as error:
            self._report("The game was not changed", f"{error.filename}: {error.strerror}.")

    def _join_as_told(self) -> None:
        try:
            sampler = self.screen.controls.sampler
            visit = visit_from(
                self.options, sampler, self.preferences.player_name, self.preferences.settings.look
            )
        except OSError as error:
            fail(self, f"cannot write {error.filename}: {error.strerror}")
            return
        except (ValueError, ModError) as error:
            fail(self, str(error), 2)
            return
        self._log, self._must_get_in = visit.log, True
        self._begin(visit)

    def _begin(self, visit: JoinRequest) -> None:
        self.menus.begin_loading("")
        self.client.join(visit)
        self._visit, self._has_joined, self._is_paused = visit, False, False
        self.menus.lobby_page.begin(is_host=self._is_hosting)

    def _joined(self) -> None:
        assert self._visit is not None
        self._must_get_in, self._has_joined = False, True
        print(self.client.arrival())
        is_alone, is_host = self._is_alone, self._is_hosting and not self._is_alone
        if not is_host:
            self.menus.show_invitation(None)
        note = "The server stops when you leave."
        if not self._is_hosting:
            note = f"Playing on {self._visit.address}. {ROUTES[self.client.route]}."
            self.preferences.replace(self.preferences.settings.having_visited(self._visit.address))
        self.screen.begin(has_controls=self._visit.pilot is not None)
        self.menus.enter_match(note, can_restart=is_alone, is_host=is_host)
        self.screen.set_covered(self.menus.visible)  # By a notice that has not been read.
        if self._is_paused:  # It was so when the connection was lost, as when a laptop sleeps.
            self.menus.pause()

    def _interrupted(self, text: str) -> None:
        print(text)
        self.screen.end()
        self.menus.interrupt_match(text)

    def _play_again(self) -> None:
        """The map stays loaded, on both sides."""
        self._order("restart" if self._is_alone else "end")
        if self.menus.page == "Pause":
            self.menus.back()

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
        self.menus.show_invitation(None)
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
