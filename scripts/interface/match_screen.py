"""A match on screen: each frame from the client to the 3D scene and the HUD, and requests back."""

import numpy as np

from constrictor.client.view import Respawned, View
from constrictor.interface.career import UNCOUNTED_MODES, Report, Tally
from constrictor.interface.career_file import CareerError, record_match
from constrictor.interface.net_graph import Sample
from constrictor.interface.pings import ping_along
from constrictor.presentation.director import PLANE_PITCH_RAD
from constrictor.shared import body
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor.shared.events import Ended
from constrictor.wire.messages import Mark, Say, Started, WatchNext
from constrictor_kit.timed import SECOND_US
from godot import Node, exposed, signal
from scripts.client.client import Client
from scripts.interface import input_map
from scripts.interface.controls import Controls
from scripts.interface.hud.hud import Hud
from scripts.interface.hud.net_graph import NetGraph
from scripts.interface.preferences import Preferences
from scripts.interface.warm_up import warm_up
from scripts.presentation.presentation import Presentation
from scripts.system.process import monotonic_us

REQUEST_GAP_US = SECOND_US * 2 // 5
"""Slower than the server allows, so that eager clicking is never taken for flooding."""
HELP_SHOWN_US = 25 * SECOND_US


@exposed
class MatchScreen(Node):
    menu_requested = signal()

    is_showing = _is_frozen = False
    _is_covered = True

    def attach(self, client: Client, preferences: Preferences) -> None:
        self._client, self._preferences, self._tally = client, preferences, Tally()
        self.controls = self.get_node_as("Controls", Controls)
        self.presentation = self.get_node_as("Presentation", Presentation)
        self.hud = self.get_node_as("%Hud", Hud)
        self._net_graph = self.get_node_as("%NetGraph", NetGraph)
        self.presentation.library.lend_icons(self.hud.theme)
        client.loaded.connect(lambda: warm_up(self.presentation, self.hud, client.world))
        client.framed.connect(self._draw_frame)
        preferences.changed.connect(self._configure)
        self.controls.pressed.connect(self._act)
        self.controls.device_changed.connect(self._name_controls)
        self.hud.chat.submitted.connect(lambda text, team: client.request(Say(text, team)))
        self.hud.chat.closed.connect(self._engage)
        self.hud.full_map.marked.connect(self._mark_on_map)
        self.hud.sounded.connect(self.presentation.play_interface_sound)

    def begin(self, *, has_controls: bool) -> None:
        view, world = self._client.view, self._client.world
        self.is_showing, self._has_controls, self._requested_us = True, has_controls, 0
        self._help_until_us: int | None = None
        self.presentation.begin(view, world)
        self.hud.begin(view, world.minimap, world)
        self.hud.help.visible = has_controls and not self._preferences.settings.has_played
        self._net_graph.restart(self._client.route)
        self._configure()

    def end(self) -> None:
        if self.is_showing:
            self.is_showing = False
            self.presentation.end()
            self.hud.end()
            self._net_graph.hide()
            self._engage()

    def set_covered(self, is_covered: bool) -> None:
        """Say whether a menu is in front."""
        self._is_covered = is_covered
        self.hud.visible = self.is_showing and not is_covered
        self._engage()

    def set_frozen(self, is_frozen: bool) -> None:
        """Hold the sounds and the ragdolls, which go on by themselves, during a pause."""
        if is_frozen != self._is_frozen:
            self._is_frozen = is_frozen
            mode = Node.PROCESS_MODE_DISABLED if is_frozen else Node.PROCESS_MODE_INHERIT
            self.presentation.process_mode = mode

    def _configure(self) -> None:
        settings = self.controls.sampler.settings = self._preferences.settings
        self.presentation.configure(settings)
        self.hud.configure(settings)
        self._net_graph.visible = self.is_showing and settings.net_graph
        self._name_controls()

    def _name_controls(self) -> None:
        captions = input_map.captions(pad=self.controls.uses_pad)
        if self.controls.uses_pad:
            captions |= input_map.chord_captions(captions)
        self.hud.name_controls(captions)

    def _engage(self) -> None:
        listens = self.is_showing and not (self._is_covered or self.hud.chat.is_typing)
        looks = listens and self._has_controls and not self.hud.wants_pointer
        self.controls.engage(listens=listens, looks=looks)

    def _draw_frame(self) -> None:
        view, sampler, delta = (
            self._client.view,
            self.controls.sampler,
            self.get_process_delta_time(),
        )
        for event in view.events:
            if isinstance(event, Respawned):
                sampler.face(
                    event.yaw_rad,
                    PLANE_PITCH_RAD if view.body["stance"] == body.IN_PLANE else 0,
                )
            elif isinstance(event, Started):
                self.hud.show_report(None)
            elif isinstance(event, Ended):
                winners = ", ".join(map(view.name_of, event.winners))
                print(f"Result: {winners or 'nobody'} won")
        if not self._has_controls:
            sampler.yaw_rad = int(view.body["yaw"]) / UNITS_PER_RADIAN
            sampler.pitch_rad = int(view.body["pitch"]) / UNITS_PER_RADIAN
        self.presentation.draw(view, sampler.yaw_rad, sampler.pitch_rad, delta)
        sampler.zoom = self.presentation.zoom
        self._sum_up(view)
        self.hud.shows_scores = sampler.is_held("scores")
        self.hud.present(view, self.presentation.camera, self.presentation.zoom, delta)
        self._engage()
        self._retire_help(view)
        self._sample_traffic()

    def _sum_up(self, view: View) -> None:
        if (summary := self._tally.watch(view)) is None:
            return
        report = Report(summary)
        if self._has_controls and view.mode not in UNCOUNTED_MODES:
            try:
                report = record_match(self._preferences.career_path, summary)
            except CareerError as error:
                self._preferences.failed.emit(
                    "This match was not added to your career", f"{error}."
                )
        self.hud.show_report(report)

    def _retire_help(self, view: View) -> None:
        """A newcomer keeps the list of controls until they have had some time on foot."""
        if self._preferences.settings.has_played or not self._has_controls:
            return
        if self._help_until_us is None and view.body["stance"] == body.ON_FOOT:
            self._help_until_us = view.now_us + HELP_SHOWN_US
        elif self._help_until_us is not None and view.now_us > self._help_until_us:
            self._act("help")

    def _sample_traffic(self) -> None:
        session, transport, local_us = self._client.session, self._client.transport, monotonic_us()
        if session and transport and self._net_graph.traffic.is_due(local_us):
            link = session.clock.round_trip_us, session.loss
            totals = transport.bytes_received, transport.bytes_sent, session.prediction.corrections
            self._net_graph.add(Sample(local_us, *link, *totals, session.clock.error_us))

    def _act(self, action: str) -> None:
        view, hud, preferences = self._client.view, self.hud, self._preferences
        match action:
            case "menu" if not hud.full_map.visible:
                self.menu_requested.emit()
            case "map" | "menu":
                hud.full_map.visible = not hud.full_map.visible
            case "chat" | "team_chat":
                hud.chat.open(team_only=action == "team_chat")
            case "help":
                hud.help.visible = not hud.help.visible
                preferences.change(has_played=True)
            case "net_graph":
                preferences.change(net_graph=not preferences.settings.net_graph)
            case "ping" if view.phase == "playing":
                self._mark_ahead()
            case "fire" | "aim" if view.is_watching:
                self._request(WatchNext(1 if action == "fire" else -1))
        self._engage()

    def _mark_ahead(self) -> None:
        pose = self.presentation.camera.global_transform
        eye, way = np.array(tuple(pose.origin)), -np.array(tuple(pose.basis.z))
        if mark := ping_along(self._client.view, eye, way, self._client.world):
            self._request(mark)

    def _mark_on_map(self, x: float, z: float) -> None:
        layout = self._client.view.layout
        sky, deep = np.array([[x, layout.top_m + 1, z]]), np.array([[x, layout.void_m, z]])
        share = self._client.world.cast_rays(sky, deep).fraction[0]
        height_m = float(sky[0, 1] + (deep[0, 1] - sky[0, 1]) * share)
        self._request(Mark((x, max(height_m, layout.water_level_m), z)))

    def _request(self, message: Mark | WatchNext) -> None:
        if monotonic_us() - self._requested_us >= REQUEST_GAP_US:
            self._requested_us = monotonic_us()
            self._client.request(message)
