"""A recording on screen: from the projector to the same presentation and HUD that a match uses."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from constrictor.interface.input_sampler import MOUSE_RAD_PER_COUNT, STICK_RAD_PER_S
from constrictor.replay import wording
from constrictor.replay.container import RecordingError
from constrictor.replay.free_camera import FreeCamera
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.shared import body
from constrictor_kit.timed import SECOND_US
from godot import (
    MOUSE_BUTTON_RIGHT,
    MOUSE_BUTTON_WHEEL_DOWN,
    MOUSE_BUTTON_WHEEL_UP,
    Basis,
    CanvasLayer,
    Engine,
    Input,
    InputEvent,
    InputEventMouseButton,
    InputEventMouseMotion,
    Label,
    Node,
    PhysicsServer3D,
    Transform3D,
    Vector3,
    exposed,
    signal,
)
from scripts.interface.display import mouse_counts
from scripts.interface.hud.hud import Hud
from scripts.interface.preferences import Preferences
from scripts.maps.catalogue import source_for
from scripts.maps.map_world import MapWorld
from scripts.presentation.presentation import Presentation
from scripts.replay import library
from scripts.replay.name_tags import NameTags
from scripts.replay.replay_controls import ReplayControls
from scripts.system.process import monotonic_us

FRAME_MAX_US = SECOND_US // 2
SETTLE_S = 0.5
"""Passed to the presentation after a cut, so that its camera and poses ease into place at once."""
SPRINT_FACTOR = 3.0
_WHEEL = {MOUSE_BUTTON_WHEEL_UP: 1, MOUSE_BUTTON_WHEEL_DOWN: -1}
_OVER_MAP_M = 35.0


@exposed
class Viewer(Node):
    began = signal()
    failed = signal("reason")
    close_chosen = signal()

    replay_player: ReplayPlayer | None = None
    free_camera: FreeCamera | None = None
    _file: BinaryIO | None = None
    _sought_us: int | None = None

    def attach(self, world: MapWorld, presentation: Presentation, preferences: Preferences) -> None:
        self._world, self._presentation, self._preferences = world, presentation, preferences
        self._overlay = self.get_node_as("Overlay", CanvasLayer)
        self._hud = self.get_node_as("%Hud", Hud)
        self._hud.zone = presentation.zone
        self._hud.help.hide()
        self._hud.get_node_as("MapShade/Key/Legend/ping/Text", Label).text = "Click to fly there"
        self._tags = self.get_node_as("%NameTags", NameTags)
        self.transport = transport = self.get_node_as("%ReplayControls", ReplayControls)
        world.loaded.connect(self._begin)
        world.failed.connect(lambda reason: self._fail(f"needs its map. {reason}"))
        transport.sought.connect(self._seek)
        transport.followed.connect(self._follow)
        transport.flying_toggled.connect(self._set_flying)
        transport.close_chosen.connect(self.close_chosen.emit)
        transport.sounded.connect(presentation.play_interface_sound)
        self._hud.full_map.marked.connect(self._fly_to)

    def open(self, path: Path) -> None:
        """Ends in `began` or `failed`."""
        self.close()
        self._path = path
        try:
            self._file = library.open_file(path)
            with library.reading():
                self._recording = Recording(self._file)
        except RecordingError as error:
            self.close()
            self.failed.emit(f"{path} {error}")
        else:
            header = self._recording.header
            source = source_for(header.map, header.map_digest, path.parent)
            self._world.load_map(source, drawn=True, navigation=False)

    def close(self) -> None:
        if self.replay_player is not None:
            self._set_flying(False)
            self.replay_player = None
            self._pace_ragdolls(1)
            self._overlay.hide()
            self._hud.end()
            self._presentation.end()
            self._presentation.zone.forget()
        if self._file is not None:
            self._file.close()
            self._file = None
            self._world.unload()

    def _exit_tree(self) -> None:
        if self._file is not None:
            self._file.close()

    def _fail(self, reason: object) -> None:
        if self._file is not None:
            self.close()
            self.failed.emit(f"{self._path} {reason}")

    def _begin(self) -> None:
        if self._file is None:
            return  # The map is for a live match.
        recording, world = self._recording, self._world
        try:
            with library.reading():
                self.replay_player = replay_player = ReplayPlayer(recording, world.layout)
        except RecordingError as error:
            self._fail(error)
            return
        self._frame_us, self._sought_us = monotonic_us(), replay_player.start_us
        self._presentation.begin(replay_player.view, world)
        self._hud.configure(self._preferences.settings)
        self._hud.begin(replay_player.view, world.minimap)
        notes = [wording.MAP_CHANGED] * (recording.header.map_digest != world.layout.digest)
        notes += [wording.CUT_SHORT] * (not recording.is_complete)
        self.get_node_as("%Caveats", Label).text = "\n".join(notes)
        self.transport.begin(replay_player, self._preferences.settings.colour_blind)
        self._overlay.show()
        print(f"Watching {self._path}")
        self.began.emit()

    def _process(self, delta: float) -> None:
        if (replay_player := self.replay_player) is None:
            return
        # The engine's own delta slows with the ragdolls.
        before_us, self._frame_us = self._frame_us, monotonic_us()
        elapsed_us, speed = min(self._frame_us - before_us, FRAME_MAX_US), self.transport.speed
        sought_us, self._sought_us = self._sought_us, None
        subject = replay_player.view.subject
        try:
            with library.reading():
                if sought_us is None:
                    replay_player.advance(round(elapsed_us * speed))
                else:
                    replay_player.seek(sought_us)
        except RecordingError as error:
            self._fail(error)
            return
        is_cut = sought_us is not None or subject != replay_player.view.subject
        elapsed_s = elapsed_us / SECOND_US
        self._pace_ragdolls(speed)
        self._draw_frame(replay_player, elapsed_s, SETTLE_S if is_cut else elapsed_s * speed)

    def _draw_frame(self, replay_player: ReplayPlayer, elapsed_s: float, played_s: float) -> None:
        view, presentation = replay_player.view, self._presentation
        if self.free_camera is not None:
            self._steer(self.free_camera, elapsed_s)
            # The HUD then shows nobody's gear, and its map is centred on the camera.
            view.body, view.returns_us = np.zeros(1, body.BODY)[0], None
            view.position = self.free_camera.position
        presentation.draw(view, 0, 0, played_s)
        self._hud.shows_scores = Input.is_action_pressed("scores")
        self._hud.present(view, presentation.camera, presentation.zoom, elapsed_s)
        self._tags.present(view, presentation.camera, with_subject=self.free_camera is not None)
        self.transport.present(replay_player)

    def _steer(self, free_camera: FreeCamera, elapsed_s: float) -> None:
        axis, stick_rad = Input.get_axis, STICK_RAD_PER_S * elapsed_s / 2
        self._look(
            axis("look_left", "look_right") * stick_rad, axis("look_up", "look_down") * stick_rad
        )
        haste = SPRINT_FACTOR if Input.is_action_pressed("sprint") else 1
        wishes = axis("left", "right"), axis("crouch", "jump"), axis("back", "forward")
        right, up, forward = (wish * haste for wish in wishes)
        free_camera.fly(right, up, forward, elapsed_s)
        turn = Basis.from_euler(Vector3(free_camera.pitch_rad, free_camera.yaw_rad, 0))
        self._presentation.free_camera = Transform3D(turn, Vector3(*free_camera.position.tolist()))

    def _look(self, right_rad: float, down_rad: float) -> None:
        if self.free_camera is not None:
            self.free_camera.turn(
                right_rad, down_rad * (1 if self._preferences.settings.invert_look else -1)
            )

    def _input(self, event: InputEvent) -> None:
        if self.replay_player is None or self.transport.is_choosing:
            return
        is_dragging = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
        if isinstance(event, InputEventMouseMotion) and is_dragging:
            rate = MOUSE_RAD_PER_COUNT * self._preferences.settings.sensitivity
            right, down = mouse_counts(event)
            self._look(right * rate, down * rate)
        elif isinstance(event, InputEventMouseButton) and event.button_index == MOUSE_BUTTON_RIGHT:
            self._set_flying(True)
            Input.mouse_mode = (
                Input.MOUSE_MODE_CAPTURED if event.is_pressed() else Input.MOUSE_MODE_VISIBLE
            )
        elif event.is_action_pressed("map") or (
            event.is_action_pressed("menu") and self._hud.full_map.visible
        ):
            self._hud.full_map.visible = not self._hud.full_map.visible
        elif event.is_action_pressed("menu"):
            self.close_chosen.emit()
        elif not self.transport.obey(event, is_flying=self.free_camera is not None):
            return
        self.get_viewport().set_input_as_handled()

    def _unhandled_input(self, event: InputEvent) -> None:
        if self.free_camera and isinstance(event, InputEventMouseButton) and event.is_pressed():
            self.free_camera.change_speed(_WHEEL.get(event.button_index, 0))

    def _seek(self, time_us: int) -> None:
        self._sought_us = time_us

    def _follow(self, player: int) -> None:
        if self.replay_player is not None:
            self.replay_player.followed = player
            self._set_flying(False)

    def _set_flying(self, is_flying: bool) -> None:
        camera = self._presentation.camera
        if not is_flying:
            self.free_camera = self._presentation.free_camera = None
            Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
        elif self.free_camera is None:
            place, turn = np.array(tuple(camera.global_position)), camera.global_rotation
            self.free_camera = FreeCamera(self._world.layout, place, turn.y, turn.x)
        self.transport.show_flying(is_flying)

    def _fly_to(self, x: float, z: float) -> None:
        """Look down on a place from the south, so that north is up as it was on the map."""
        layout = self._world.layout
        sky, deep = np.array([[x, layout.top_m + 1, z]]), np.array([[x, layout.void_m, z]])
        ground = (sky + (deep - sky) * self._world.cast_rays(sky, deep).fraction)[0]
        ground[1] = max(ground[1], layout.water_level_m)
        self.free_camera = FreeCamera(
            layout, ground + np.array([0, 1, 1]) * _OVER_MAP_M, 0, -np.pi / 4
        )
        self._set_flying(True)
        self._hud.full_map.hide()

    def _pace_ragdolls(self, speed: float) -> None:
        """They slow down with the recording, but steps longer than usual would tear them apart."""
        PhysicsServer3D.set_active(speed > 0)
        Engine.time_scale = min(speed, 1) or 1
