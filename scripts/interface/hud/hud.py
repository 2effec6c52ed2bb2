"""The HUD. It reads a View and nothing else, so a match and a replay can both drive it."""

import numpy as np
from numpy.typing import NDArray

from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from constrictor.client.view import View
from constrictor.interface import palette
from constrictor.interface.career import Report
from constrictor.interface.landmarks import ALLIES_IN_SIGHT_MAX, landmarks, legend
from constrictor.interface.settings import Settings
from constrictor.world.queries import World
from godot import Camera3D, Control, Image, ImageTexture, export, exposed, onready, signal
from scripts.interface.hud import widgets
from scripts.interface.hud.chat import Chat
from scripts.interface.hud.compass import Compass
from scripts.interface.hud.crosshair import Crosshair
from scripts.interface.hud.grenade_aids import GrenadeAids
from scripts.interface.hud.help_card import HelpCard
from scripts.interface.hud.kill_feed import KillFeed
from scripts.interface.hud.map_view import MapView
from scripts.interface.hud.markers import ROLES, Markers
from scripts.interface.hud.match_status import MatchStatus
from scripts.interface.hud.notices import Notices
from scripts.interface.hud.scoreboard import Scoreboard
from scripts.interface.hud.style import Style
from scripts.interface.hud.victory import Victory

REFRESH_S = 0.1
"""Words and bars need no more. They take turns, so that no one frame pays for all of them."""


@exposed
class Hud(Control):
    sounded = signal("name")

    zone = export(ShrinkingZone)
    """What the maps and the timer read. It is the presentation's, which is drawn first."""

    shows_scores = False
    chat = onready("%Chat", Chat)
    help = onready("%Help", HelpCard)
    full_map = onready("%FullMap", MapView)
    _minimap = onready("%Minimap", MapView)
    _compass = onready("%Compass", Compass)
    _crosshair = onready("%Crosshair", Crosshair)
    _markers = onready("%WorldMarkers", Markers)
    _feed = onready("%Status/%KillFeed", KillFeed)
    _notices = onready("%Notices", Notices)
    _scoreboard = onready("%Scoreboard", Scoreboard)
    _victory = onready("%Victory", Victory)
    _grenade_aids = onready("%GrenadeAids", GrenadeAids)

    def _ready(self) -> None:
        self._in_play, self._left, self._map_shade = (
            self.get_node_as(name, Control) for name in ("InPlay", "Left", "MapShade")
        )
        self._readouts: list[widgets.Readout] = widgets.under(self, widgets.Readout)
        self._listeners: list[widgets.Listener] = widgets.under(self, widgets.Listener)
        self._animated: list[widgets.Animated] = widgets.under(self, widgets.Animated)
        self._style, self._turn = Style(), 0.0
        self._notices.sounded.connect(self.sounded.emit)

    @property
    def wants_pointer(self) -> bool:
        return self.full_map.visible or self._scoreboard.is_final

    def configure(self, settings: Settings) -> None:
        self._style.colours, self._style.settings = palette.colours(settings.colour_blind), settings
        for part in widgets.under(self, widgets.Styled):
            part.restyle(self._style)
        for entry in self.get_node("%Legend").get_children():
            entry.get_node_as("Icon", Control).modulate = self._style.colour(ROLES[entry.name])

    def name_controls(self, captions: dict[str, str]) -> None:
        self._style.captions = captions
        self.help.name_controls(captions)

    def show_report(self, report: Report | None) -> None:
        self._style.report = report

    def begin(self, view: View, terrain: NDArray[np.uint8], world: World | None = None) -> None:
        """`terrain` is the map from above. Only pickup prompts and throws need `world`."""
        for reader in (self._minimap, self.full_map, *widgets.under(self, MatchStatus)):
            reader.zone = self.zone
        rows, columns, _ = terrain.shape
        picture = Image.create_from_data(columns, rows, False, Image.FORMAT_RGB8, terrain.tobytes())
        picture.generate_mipmaps()
        texture = ImageTexture.create_from_image(picture)
        self._minimap.begin(view.layout, texture)
        self.full_map.begin(view.layout, texture)
        self._notices.begin(world)
        self._grenade_aids.world = world
        for widget in widgets.under(self, widgets.Clearable):
            widget.clear()
        for readout in self._readouts:
            readout.refresh(view, self._style)
        self.show()

    def end(self) -> None:
        self.chat.close()
        self._notices.begin(None)
        self._grenade_aids.world = self._style.report = None
        self.full_map.hide()
        self.hide()

    def present(self, view: View, camera: Camera3D, zoom: float, delta: float) -> None:
        """Call once a frame, after the camera has been placed."""
        style, is_playing = self._style, view.phase == "playing"
        for event in view.events:
            for part in self._listeners:
                part.hear(event, view, style)
        shows_results = view.phase == "results" and not self._victory.is_showing
        self._scoreboard.visible = shows_results or (is_playing and self.shows_scores)
        shows_map = self.full_map.visible = self.full_map.visible and is_playing
        self._in_play.visible, self._map_shade.visible = is_playing, shows_map
        self._left.visible = view.phase != "results"
        self._notices.visible = self._crosshair.visible = self._markers.visible = not (
            self._scoreboard.visible or shows_map
        )
        self._compass.visible = self._minimap.visible = self._feed.visible = not shows_map
        self._take_turns(view, delta)
        if is_playing:
            yaw_rad = camera.global_rotation.y
            self._crosshair.present(view, camera, zoom, delta)
            for widget in self._animated:
                widget.animate(view, camera, style, delta)
            if shows_map:
                self.full_map.present(view, yaw_rad, style)
                self._trim_legend(view)
            else:
                marks = landmarks(view, ALLIES_IN_SIGHT_MAX)
                self._compass.present(view, camera, marks, style)
                self._minimap.present(view, yaw_rad, style)
                self._markers.project(view, camera, marks, style)

    def _trim_legend(self, view: View) -> None:
        kinds = legend(view)
        for entry in self.get_node("%Legend").get_children():
            if isinstance(entry, Control):
                entry.visible = str(entry.name) in kinds

    def _take_turns(self, view: View, delta: float) -> None:
        count, before = len(self._readouts), int(self._turn)
        self._turn += min(delta / REFRESH_S, 1) * count
        for turn in range(before, int(self._turn)):
            self._readouts[turn % count].refresh(view, self._style)
        self._turn %= count
