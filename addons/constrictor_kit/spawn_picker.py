"""Line-of-sight spawning: far from the enemies' centre of mass, and out of their sight."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from addons.constrictor_kit.editing import every_moment, is_selected, rest_in_editor
from addons.constrictor_kit.rays import Rays, places_of
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_preview import SpawnPreview
from addons.constrictor_kit.stand_in_enemy import StandInEnemy
from constrictor_kit.arrays import UP, Floats
from constrictor_kit.spawns import BODY_HEIGHT_M, EYE_HEIGHT_M, SpawnRule, Surroundings
from godot import (
    PROPERTY_HINT_LAYERS_3D_PHYSICS,
    Engine,
    Marker3D,
    Node,
    Node3D,
    export,
    export_group,
    export_tool_button,
    exposed,
    signal,
)

_HEIGHT_RANGE = (0, 5, 0.01, "or_greater", "suffix:m")
_DISTANCE_RANGE = (0, 500, 0.5, "or_greater", "suffix:m")


@exposed(global_name=True, icon="icons/spawn_picker.svg", tool=True)
class SpawnPicker(SpawnRule, Node3D):
    """Chooses one of its Marker3D children: hidden from the enemies, and far from them.

    It sends nothing. Call `pick` on the authority, and move the player as you usually do.
    """

    picked = signal(marker=Marker3D, seen=bool)
    """`seen` means that no usable point was hidden."""

    zone = export(ShrinkingZone)
    """Optional. While it runs, points outside it are ruled out."""

    export_group("Choice")
    visibility_m = export(float, default=150.0, range=_DISTANCE_RANGE)
    """Enemies farther than this from a point cannot see it."""
    enemy_distance_m = export(float, default=8.0, range=_DISTANCE_RANGE)
    """Points nearer than this to an enemy are ruled out."""
    choices = export(int, default=3, range=(1, 100))
    """It draws among this many of the farthest hidden points, so that nobody can camp one."""

    export_group("Sight")
    collision_mask = export(int, default=1, hint=PROPERTY_HINT_LAYERS_3D_PHYSICS)
    """The layers that count as cover. Players' own bodies never do."""
    eye_height_m = export(float, default=EYE_HEIGHT_M, range=_HEIGHT_RANGE)
    """Above the feet. Enemies look from here, and at a head here. Markers are at the feet."""
    body_height_m = export(float, default=BODY_HEIGHT_M, range=_HEIGHT_RANGE)
    """Above the feet. A second ray checks the body here."""
    origin_height_m = export(float, default=0.0, range=_HEIGHT_RANGE)
    """How far a player's origin is above its feet: half its height, if its capsule is centred."""

    export_group("Preview")
    preview_in_editor = export(bool, default=True)
    """Colour each point against the scene's StandInEnemy nodes, and draw the rays."""

    def is_previewed_in_game(self) -> bool:
        return self._previews_in_game

    def set_preview_in_game(self, is_on: bool) -> None:
        self._previews_in_game = is_on
        self.set_process(not Engine.is_editor_hint())  # For one frame at least, to clear it.

    preview_in_game = export(bool)(property(is_previewed_in_game, set_preview_in_game))
    """Draw the same in the running game."""
    preview_group = export(str, default="")
    """Nodes in this group count as enemies in the preview too."""

    @export_tool_button("Add a stand-in enemy", icon="Add")
    def add_stand_in(self) -> None:
        StandInEnemy.add_under(self)

    _preview: SpawnPreview | None = None
    _previews_in_game = False

    def __init__(self) -> None:
        """The engine passes no settings, as SpawnRule's own would need: they are exports."""

    @functools.cached_property
    def random(self) -> np.random.Generator:
        """The dice of `pick`. Assign seeded ones to repeat its draws."""
        return np.random.default_rng()

    def pick(self, enemies: Sequence[Node3D], friends: Sequence[Node3D] = ()) -> Marker3D | None:
        """Return a hidden point; or else the one farthest from any enemy; or, with none, null.

        Points that `friends` stand on are ruled out.
        """
        markers, around = self.get_points(), self.look_around(enemies, friends)
        if (choice := self.choose(places_of(markers), around, self.random)) is None:
            return None
        self.picked.emit(markers[choice.row], choice.seen)
        return markers[choice.row]

    def judge(self, enemies: Sequence[Node3D], friends: Sequence[Node3D] = ()) -> list[str]:
        """Call each of `get_points()` "hidden", "seen" or "ruled_out"."""
        return self.verdicts(places_of(self.get_points()), self.look_around(enemies, friends))

    def get_points(self) -> list[Marker3D]:
        return [child for child in self.get_children() if isinstance(child, Marker3D)]

    def look_around(self, enemies: Iterable[Node], friends: Iterable[Node] = ()) -> Surroundings:
        rivals, allies = _present(enemies), _present(friends)
        feet = self._feet(rivals)
        return Surroundings(
            self.cover([*rivals, *allies]),
            feet,
            feet + UP * self.eye_height_m,
            np.concatenate([feet, self._feet(allies)]),
            self.zone.circle() if self.zone and self.zone.is_running() else None,
        )

    def cover(self, ignored: Iterable[Node] = ()) -> Rays:
        """Return the raycasts that find cover, which no collider under an ignored node is."""
        self.rays.aim(self.collision_mask, ignored)
        return self.rays

    @functools.cached_property
    def rays(self) -> Rays:
        return Rays(self)

    def _feet(self, players: Sequence[Node3D]) -> Floats:
        origins_m = [
            0 if isinstance(one, StandInEnemy) else self.origin_height_m for one in players
        ]
        feet: Floats = places_of(players) - UP * np.reshape(origins_m, (-1, 1))
        return feet

    def _ready(self) -> None:
        if rest_in_editor(self):
            every_moment(self, self._show_preview)

    def _process(self, delta: float) -> None:
        self._show_preview()
        self.set_process(self.preview_in_game)

    def _show_preview(self) -> None:
        is_in_editor = Engine.is_editor_hint()
        is_wanted = self.preview_in_editor if is_in_editor else self.preview_in_game
        enemies: list[Node] = [*StandInEnemy.all_near(self)] if is_wanted else []
        if is_wanted and self.preview_group:
            group = self.get_tree().get_nodes_in_group(self.preview_group)
            enemies += [node for node in group if node not in enemies]
        if not is_wanted or (is_in_editor and not enemies and not is_selected(self)):
            if self._preview:
                self._preview.clear()
            return
        self._preview = self._preview or SpawnPreview(self)
        self._preview.show(self, places_of(self.get_points()), self.look_around(enemies))

    def _get_configuration_warnings(self) -> list[str]:
        found = []
        if not self.get_points():
            found.append("It has no spawn points. Add Marker3D nodes as its children.")
        if not self.collision_mask:
            found.append("collision_mask is empty, so nothing counts as cover.")
        if self.visibility_m <= self.enemy_distance_m:
            found.append("visibility_m is within enemy_distance_m, so no point is ever seen.")
        if self.body_height_m > self.eye_height_m:
            found.append("body_height_m is above eye_height_m.")
        return found


def _present(nodes: Iterable[Node]) -> list[Node3D]:
    """A list of players may still hold one that has left."""
    return [node for node in nodes if node and isinstance(node, Node3D) and node.is_inside_tree()]
