"""Draws every player and every corpse, in as many draw calls as there are things to wear or hold.

Each avatar is a row of one texture, which holds its bones and colours. person.gdshader bends the
meshes by it, so a frame costs one upload however many there are.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.presentation import poses, skeleton
from constrictor.presentation.animator import Animator
from constrictor.presentation.outfits import Look
from constrictor.shared import body
from constrictor.shared.traits import Traits
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.timed import Point
from godot import Image, ImageTexture, Node3D, PackedScene, ShaderMaterial, export, exposed, load
from scripts.art.flattening import flatten
from scripts.art.item_library import ItemLibrary
from scripts.presentation.wardrobe import NOTHING, Wardrobe

BUILT_IN = "res://scenes/characters/person.tscn"
_BONE_TEXELS = 3 * skeleton.BONES
_TEXELS = _BONE_TEXELS + 4
"""After the bones: the team, skin and accent colours; then (hit flash, protection, tinted)."""
_ROWS_STEP = 16


@exposed
class People(Node3D):
    characters = export(list[PackedScene])
    """CharacterModel scenes. Players choose among them, and bots take them in turn."""
    parachute = export(PackedScene)
    """Its origin is the neck."""
    material = export(ShaderMaterial)
    overlay = export(ShaderMaterial)

    def _ready(self) -> None:
        self._texture = ImageTexture()
        self._texels = np.zeros((0, _TEXELS, 3), np.float32)
        self.outfits: Floats = np.ones((PLAYERS_MAX, 3, 3))
        self._tinted = np.zeros(PLAYERS_MAX, bool)
        for material in (self.material, self.overlay):
            material.set_shader_parameter("avatars", self._texture)
        self.wardrobe = wardrobe = Wardrobe(self, self.material, self.overlay)
        scenes = filter(None, self.characters)  # A slot in the inspector may be empty.
        self.styles = [style for scene in scenes for style in wardrobe.add_character(scene)]
        self.styles = self.styles or wardrobe.add_character(load(BUILT_IN, PackedScene))
        self._parachute = wardrobe.add(flatten(self.parachute), skeleton.HARNESS)
        self._parts = np.array([(style.body, style.headgear) for style in self.styles])

    def dress(self, outfits: Floats, looks: Sequence[Look]) -> None:
        """Both go by player."""
        self.outfits = outfits
        self._parts_of = self._parts.take([look.style for look in looks], axis=0, mode="wrap").T

    def take_traits(self, traits: Mapping[int, Traits]) -> None:
        self._tinted[:], self.poser.paces[:] = False, 1
        for player, own in traits.items():
            self._tinted[player], self.poser.paces[player] = own.tint is not None, own.speed

    def colours_of(self, player: int) -> Floats:
        """Return the last four texels of a player who is neither hit nor protected."""
        return np.array([*self.outfits[player], (0, 0, self._tinted[player])])

    def begin(self, rules: Rules, library: ItemLibrary) -> None:
        held = [library.weapon(rule.model) for rule in rules.weapons.values()]
        add = self.wardrobe.add
        self._muzzles: list[Point] = [(0, 0, 0), *(weapon.fitting.muzzle for weapon in held)]
        grips = (poses.ONE_HANDED if w.fitting.one_handed else poses.TWO_HANDED for w in held)
        self._grips = np.array([poses.FISTS, *grips])
        self._weapons = np.array([NOTHING, *(add(w.item.held, skeleton.HELD) for w in held)])
        self._medkit, self._grenade = (
            add(library.supply(name).held, skeleton.HELD) for name in ("medkit", "frag")
        )
        self._animator, self._flashes = Animator(rules.movement), np.zeros(PLAYERS_MAX)
        self.poser = self._animator.poser
        self._rows: dict[int, int] = {}

    def hurt(self, player: int) -> None:
        self.poser.flinch(player)
        self._flashes[player] = 1

    def draw(self, avatars: Records, dead: Ints, dead_texels: Floats, delta: float) -> Mask:
        """Return which of the avatars have just put a foot down.

        `dead_texels` has each corpse's bones, and then its `colours_of`.
        """
        living, count = len(avatars), len(avatars) + len(dead)
        posed = self._animator.pose(avatars, self._grips[avatars["weapon"]], delta)
        players = np.concatenate([avatars["player"], dead])
        self._rows = dict(zip(players.tolist(), range(living), strict=False))
        self._flashes *= math.exp(-12 * delta)

        grown = count > len(self._texels)
        if grown:
            self._texels = np.zeros((count + -count % _ROWS_STEP, _TEXELS, 3), np.float32)
        texels = self._texels
        texels[:living, :_BONE_TEXELS] = posed.bones.reshape(-1, _BONE_TEXELS, 3)
        texels[living:count] = dead_texels.reshape(-1, _TEXELS, 3)
        texels[:living, _BONE_TEXELS:-1] = self.outfits.take(players[:living], axis=0)
        texels[:living, -1, 0] = self._flashes[players[:living]]
        texels[:living, -1, 1] = avatars["protected"]
        texels[:living, -1, 2] = self._tinted[players[:living]]
        if count:
            self._upload(grown)

        worn = np.full((4, count), NOTHING)
        worn[:2] = self._parts_of.take(players, axis=1)
        worn[2, :living][avatars["stance"] == body.PARACHUTING] = self._parachute
        worn[3, :living] = self._weapons[avatars["weapon"] * posed.holding]
        worn[3, :living][avatars["task"] == body.HEALING] = self._medkit
        worn[3, :living][avatars["task"] == body.THROWING] = self._grenade
        self.wardrobe.draw(worn, texels[:, :_BONE_TEXELS].reshape(-1, skeleton.BONES, 3, 3))
        return posed.stepped

    def locate(self, player: int, bone: int) -> Point | None:
        """Return where a bone of a living player was last drawn."""
        if player not in self._rows:
            return None
        x, y, z = self._texels[self._rows[player], 3 * bone].tolist()
        return x, y, z

    def muzzle(self, player: int, weapon: int) -> Point | None:
        if player not in self._rows:
            return None
        at = 3 * skeleton.HELD
        (x, y, z), (up_x, up_y, up_z), (right_x, _, right_z) = self._texels[
            self._rows[player], at : at + 3
        ].tolist()
        across, rise, back = self._muzzles[weapon]
        return (
            x + right_x * across + up_x * rise - right_z * up_y * back,
            y + up_y * rise + (right_z * up_x - right_x * up_z) * back,
            z + right_z * across + up_z * rise + right_x * up_y * back,
        )

    def _upload(self, grown: bool) -> None:
        texels = self._texels
        image = Image.create_from_data(
            _TEXELS, len(texels), False, Image.FORMAT_RGBF, texels.tobytes()
        )
        if grown:
            self._texture.set_image(image)
        else:
            self._texture.update(image)
