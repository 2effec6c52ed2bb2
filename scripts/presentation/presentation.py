"""Everything 3D but the map, and all sound. It reads a `View` and nothing else."""

import math

import numpy as np

from addons.constrictor_kit.zone_tint import ZoneTint
from addons.constrictor_kit.zone_wall import ZoneWall
from constrictor.client.remote_players import AVATAR
from constrictor.client.view import Effect, Respawned, View
from constrictor.config.rules_file import make_rules
from constrictor.core.arrays import Records
from constrictor.interface.palette import colours
from constrictor.interface.settings import Settings
from constrictor.presentation import outfits, poses, skeleton, soundtrack
from constrictor.presentation.director import Director
from constrictor.shared import body
from constrictor.shared.commands import AIM
from constrictor.shared.events import Casualty, Corpse, Ended
from constrictor.shared.traits import TraitsChanged
from constrictor.wire import packets
from constrictor.wire.messages import Lobby, PlayerJoined, Scores, Started
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import Point
from godot import (
    Basis,
    Camera3D,
    Color,
    Node,
    Node3D,
    Transform3D,
    Vector3,
    export,
    exposed,
    onready,
)
from scripts.art.item_library import ItemLibrary
from scripts.maps.map_world import MapWorld
from scripts.mechanics.safe_zone import SafeZone
from scripts.presentation.corpses import Corpses
from scripts.presentation.drop_plane import DropPlane
from scripts.presentation.effects import Effects
from scripts.presentation.entities import Entities
from scripts.presentation.grass import Grass
from scripts.presentation.hands import Hands
from scripts.presentation.loot import Loot
from scripts.presentation.objectives import Objectives
from scripts.presentation.people import People
from scripts.presentation.quality import QUALITIES, Sunlight
from scripts.presentation.speakers import Speakers

_WALL_ABOVE_MAP_M = 280.0
_FLINCH_EVERY_S = 0.8
_FLINCH_ROLL_RAD = 0.03
_AVATAR_BYTES = np.dtype((np.void, AVATAR.itemsize))


@exposed
class Presentation(Node3D):
    zone = export(SafeZone)
    """What the wall and the tint read. If it is empty, it makes one."""

    zoom = 1.0
    """The magnification in force."""
    first_person = False
    """Whether the last frame was drawn through the subject's eyes."""
    free_camera: Transform3D | None = None
    """While it is set the camera is put there, and the subject is drawn like anyone else."""

    _world: MapWorld | None = None
    _sunlight: Sunlight | None = None
    _dressed: int | None = None
    """The subject for whom the outfits were chosen."""

    camera = onready("Camera", Camera3D)
    _hands = onready("Camera/Hands", Hands)
    _wall = onready("ZoneWall", ZoneWall)
    people = onready("People", People)
    _corpses = onready("Corpses", Corpses)
    _effects = onready("Effects", Effects)
    _loot = onready("Loot", Loot)
    _entities = onready("Entities", Entities)
    _grass = onready("Grass", Grass)
    _plane = onready("Plane", DropPlane)
    _objectives = onready("Objectives", Objectives)
    _lens = onready("Overlay/Lens", ZoneTint)
    """The scope shares the tint's shader, so that the screen is copied once."""
    _speakers = onready("Speakers", Speakers)

    def _ready(self) -> None:
        self.library = self._speakers.library = ItemLibrary()
        if not self.zone:
            self.zone = SafeZone()
            self.add_child(self.zone, False, Node.INTERNAL_MODE_BACK)
        self._wall.zone = self._lens.zone = self.zone
        self.configure(Settings())
        self.end()  # The scene is saved visible, so that the editor shows it.

    def configure(self, settings: Settings) -> None:
        self._settings, self._dressed = settings, None
        quality, palette = QUALITIES[settings.quality], colours(settings.colour_blind)
        self._loot.range_m, self._corpses.corpses_max = quality.loot_range_m, quality.corpses_max
        self._hands.flashes = self._effects.flashes = not settings.reduced_effects
        self._objectives.colours = self._entities.colours = palette
        self._wall.colour = self._lens.colour = Color(*palette.zone)
        self._lens.ripples = not settings.reduced_effects
        self._speakers.configure(settings)
        if self._sunlight is not None:
            self._sunlight.apply(quality)
            self.get_viewport().msaa_3d = quality.antialiasing

    def begin(self, view: View, world: MapWorld) -> None:
        self.end()
        self._world, self._sunlight = world, Sunlight(world)
        self.configure(self._settings)
        self._wall.height_m = view.layout.top_m + _WALL_ABOVE_MAP_M
        self._grass.begin(world)
        self._objectives.begin(view)
        self._start_afresh(view, world)
        self.show()
        self.camera.make_current()

    def end(self) -> None:
        if self._sunlight is not None:
            self._sunlight.apply(QUALITIES["high"])
        self._world = self._sunlight = None
        self.zoom = 1.0
        self._corpses.clear()
        self._plane.land()
        self._lens.strength = 0.0
        self._lens.hide()
        self._speakers.hush()
        self._speakers.play_music("menu_music")
        self.hide()
        self.camera.clear_current()

    def add_people_to(self, parent: Node) -> People:
        """Return a second set of the same characters, to draw somewhere else."""
        people, ours = People(), self.people
        people.characters = ours.characters
        for name in ("material", "overlay"):
            people.set(name, ours.get(name).duplicate())
        parent.add_child(people)
        people.begin(make_rules(), self.library)
        return people

    def play_interface_sound(self, name: str) -> None:
        self._speakers.play_interface(name)

    def draw(self, view: View, yaw_rad: float, pitch_rad: float, delta: float) -> None:
        """The angles are the player's own aim. Call it once a frame, between `begin` and `end`."""
        if (world := self._world) is None:
            return
        self.zone.follow(view)
        effects = self._take_events(view, world)
        if self._dressed != view.subject:
            self._dressed = view.subject
            self.people.dress(outfits.dress(view, self._settings.colour_blind), outfits.looks(view))
            self.people.take_traits(view.traits)
            self._hands.dress(self.people.outfits[view.subject])
        eye, scoped = self._place_camera(view, yaw_rad, pitch_rad, delta)
        avatars = self._avatars(view, yaw_rad, pitch_rad)
        if view.result is not None:
            avatars = _at_ease(avatars, view.result.winners)
        self._flinch_outside_zone(view, avatars, delta)
        stepped = self.people.draw(avatars, *self._corpses.advance(delta), delta)
        self._show_effects(view, effects)
        self._entities.draw(view, world, eye, delta)
        self._effects.draw(world, delta)
        self._grass.draw(eye, delta)
        self._loot.draw(view, eye)
        self._plane.draw(view)
        self._objectives.draw(view)
        self._wall.redraw()
        outside = self._tint(view, eye, scoped, delta)
        walkers = avatars["player"][stepped].tolist()
        for play in self._soundtrack.hear(view, eye, walkers, delta):
            self._speakers.play(play)
        self._speakers.sustain(soundtrack.loop_levels(view, eye), outside, delta)
        self._speakers.play_music(soundtrack.music_for(view))

    def _start_afresh(self, view: View, world: MapWorld) -> None:
        self._director, self._soundtrack = Director(world), soundtrack.Soundtrack(view)
        self._shake = self._since_flinch_s = 0.0
        self._dressed = None
        self._died_in: dict[int, Floats] = {}
        """A corpse falls a moment after the death, which may have changed the player's colours."""
        self.people.begin(view.rules, self.library)
        self._hands.begin(view, self.library)
        self._entities.begin(self.library, self._effects)
        self._loot.begin(view, self.library)
        self._corpses.clear()
        self._effects.clear()

    def _take_events(self, view: View, world: MapWorld) -> list[Effect]:
        """Return the effects, which have to wait until everyone has been posed."""
        effects = []
        for what in view.events:
            match what:
                case Effect():
                    effects.append(what)
                case Casualty(knocked_down=False):
                    self._died_in[what.player] = self.people.colours_of(what.player)
                case Corpse():
                    worn = self._died_in.pop(what.player, self.people.colours_of(what.player))
                    self._corpses.add(what, worn)
                case Started() | Lobby():
                    self._start_afresh(view, world)
                case Scores() | Ended() | PlayerJoined() | TraitsChanged():
                    self._dressed = None
                case Respawned():
                    self._hands.begin(view, self.library)
        return effects

    def _place_camera(
        self, view: View, yaw_rad: float, pitch_rad: float, delta: float
    ) -> tuple[Point, bool]:
        """Return where it is, and whether it looks through a scope."""
        camera, corpse = self.camera, self._corpses.locate(view.subject)
        shot = self._director.frame(view, yaw_rad, pitch_rad, corpse, delta)
        self.first_person = shot.first_person and self.free_camera is None
        self._shake *= math.exp(-8 * delta)
        if self.free_camera is None:
            # A roll leaves the middle of the screen on the aim.
            turn = Vector3(shot.pitch_rad, shot.yaw_rad, self._shake * _FLINCH_ROLL_RAD)
            camera.transform = Transform3D(Basis.from_euler(turn), Vector3(*shot.position))
            camera.near = shot.near_m
        else:
            camera.transform, camera.near = self.free_camera, 0.1
        self.zoom, scoped = 1.0, False
        if self.first_person and view.body["stance"] == body.ON_FOOT and not view.is_watching:
            hold = self._hands.draw(view, yaw_rad, pitch_rad, delta)
            self.zoom, scoped = hold.zoom, hold.scoped
        else:
            self._hands.hide()
        slope = math.tan(math.radians(self._settings.field_of_view_deg) / 2) / self.zoom
        camera.fov = 2 * math.degrees(math.atan(slope))
        x, y, z = camera.position
        return (x, y, z), scoped

    def _avatars(self, view: View, yaw_rad: float, pitch_rad: float) -> Records:
        """Return the avatars to draw: the subject is one unless the camera is in their head."""
        avatars, own = view.avatars, view.body
        if view.is_watching:
            return avatars[avatars["player"] != view.subject] if self.first_person else avatars
        if self.first_person or not body.is_present(own):
            return avatars
        row = (
            *(view.subject, view.position, own["velocity"], yaw_rad, pitch_rad, own["stance"]),
            *(own["weapons"][own["slot"]], own["task"], own["crouched"], own["grounded"]),
            *(own["swimming"], own["buttons"] & AIM, False),
        )
        rows = avatars.view(_AVATAR_BYTES), np.array([row], AVATAR).view(_AVATAR_BYTES)
        return np.concatenate(rows).view(AVATAR)

    def _tint(self, view: View, eye: Point, scoped: bool, delta: float) -> bool:
        """It says who is being hurt, so it follows the body and not a camera behind it."""
        place = None
        if self.free_camera is not None:
            place = Vector3(*eye)
        elif body.is_present(view.body):
            place = Vector3(*view.position.tolist())
        outside = self._lens.redraw(place, delta, stay_shown=scoped)
        if self._lens.visible:
            self._lens.material.set("shader_parameter/scoped", scoped)
        return outside

    def _flinch_outside_zone(self, view: View, avatars: Records, delta: float) -> None:
        self._since_flinch_s += delta
        if self._since_flinch_s > _FLINCH_EVERY_S and view.phase == "playing":
            self._since_flinch_s = 0
            if self.zone.is_running():
                outside = ~self.zone.circle().contains(avatars["position"])
                for player in avatars["player"][outside].tolist():
                    self.people.poser.flinch(player)

    def _show_effects(self, view: View, effects: list[Effect]) -> None:
        fired: set[int] = set()  # A shotgun has an effect for each pellet, but kicks once.
        for effect in effects:
            player = effect.player
            if effect.kind == packets.HURT:
                self.people.hurt(view.subject)
                if not self._settings.reduced_effects:
                    self._shake = math.copysign(1, -self._shake)
            elif player is None or player >= len(self.people.outfits):
                continue
            elif effect.kind == packets.SHOT:
                self._show_shot(view, effect, player, first=player not in fired)
                fired.add(player)
            elif effect.kind == packets.ARMOUR_BROKEN:
                if head := self.people.locate(player, skeleton.HEAD):
                    for below_m in (0.3, 0.6):
                        self._effects.sparks((head[0], head[1] - below_m, head[2]), (0.3, 0.7, 1))
            elif effect.kind in (packets.HIT, packets.HEADSHOT):
                self.people.hurt(player)
                if head := self.people.locate(player, skeleton.HEAD):
                    below_m = 0.45 * (effect.kind == packets.HIT)
                    self._effects.sparks((head[0], head[1] - below_m, head[2]), (1, 0.85, 0.4))

    def _show_shot(self, view: View, effect: Effect, player: int, first: bool) -> None:
        in_hand = self.first_person and player == view.subject
        if in_hand and first:
            self._hands.fire(view, effect.detail)
        if effect.detail == body.FISTS:
            return
        muzzle = (
            self._hands.muzzle(self.camera)
            if in_hand
            else self.people.muzzle(player, effect.detail)
        )
        if muzzle is not None:
            if (rule := view.armoury.weapons[effect.detail]) and rule.kind == "hitscan":
                self._effects.shoot(muzzle, effect.position)
            if first and not in_hand:
                self.people.poser.recoil(player)
                self._effects.flash(muzzle)


def _at_ease(avatars: Records, winners: tuple[int, ...]) -> Records:
    """The server stops everyone where they are, so stop their legs too, and let winners cheer."""
    avatars = avatars.copy()
    avatars["velocity"] = 0
    avatars["task"] = np.where(np.isin(avatars["player"], winners), poses.CHEERING, body.IDLE)
    return avatars
