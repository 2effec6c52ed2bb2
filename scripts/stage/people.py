"""Draws every player and every corpse, in as many draw calls as there are things to wear or hold.

Each figure is a row of one texture, which holds its bones and colours. person.gdshader bends the
meshes by it, so a frame costs one upload however many there are.
"""

import math

import numpy as np

from constrictor.arrays import Floats, Ints, Mask, Records
from constrictor.client.view import View
from constrictor.limits import PLAYERS_MAX
from constrictor.shared import body
from constrictor.shared.timed import Point
from constrictor.stage import outfits, person, poses, props, skeleton, weapons
from constrictor.stage.animator import Animator
from godot import Image, ImageTexture, Node3D, ShaderMaterial, export, exposed
from scripts.stage.meshes import Batch, copies_at, mesh_of

_BONE_TEXELS = 3 * skeleton.BONES
_TEXELS = _BONE_TEXELS + 4
"""After the bones: the team, skin and accent colours; then (hit flash, protection, unused)."""
_ROWS_STEP = 16
_BODY, _PARACHUTE, _MEDKIT, _HEADGEAR = range(4)
_WEAPONS = _HEADGEAR + len(person.HEADGEAR)
_NOTHING = -1


@exposed
class People(Node3D):
    material = export(ShaderMaterial)

    def _ready(self) -> None:
        self._texture = ImageTexture()
        self._texels = np.zeros((0, _TEXELS, 3), np.float32)
        self._batches: list[Batch] = []
        self._worn = np.zeros((4, 0), int)
        self._wearers: list[bytes] = []
        self.outfits: Floats = np.ones((PLAYERS_MAX, 3, 3))

    def begin(self, view: View) -> None:
        if not self._batches:
            models = [person.body(), person.parachute(), props.medkit(skeleton.HELD)]
            models += [person.headgear(number) for number in range(len(person.HEADGEAR))]
            models += [weapons.weapon(name).whole(skeleton.HELD) for name in weapons.MODELS]
            self._batches = [Batch(self, mesh_of(m), self.material, shadows=True) for m in models]
            self._wearers = [b""] * len(models)
        names = weapons.models_of(view.rules)[1:]
        held = [weapons.weapon(name) for name in names]
        self._muzzles: list[Point] = [(0, 0, 0), *(weapon.muzzle for weapon in held)]
        self._grips = np.array(
            [poses.FISTS, *(poses.ONE_HANDED if w.one_handed else poses.TWO_HANDED for w in held)]
        )
        self._batch_of = np.array(
            [_NOTHING, *(_WEAPONS + [*weapons.MODELS].index(n) for n in names)]
        )
        self._animator, self._flashes = Animator(), np.zeros(PLAYERS_MAX)
        self.poser = self._animator.poser
        self._rows: dict[int, int] = {}

    def hurt(self, player: int) -> None:
        self.poser.flinch(player)
        self._flashes[player] = 1

    def draw(self, figures: Records, dead: Ints, dead_bones: Floats, delta: float) -> Mask:
        """Return which of the figures have just put a foot down."""
        living, count = len(figures), len(figures) + len(dead)
        posed = self._animator.pose(figures, self._grips[figures["weapon"]], delta)
        players = np.concatenate([figures["player"], dead])
        self._rows = dict(zip(players.tolist(), range(living), strict=False))
        self._flashes *= math.exp(-12 * delta)

        grown = count > len(self._texels)
        if grown:
            self._texels = np.zeros((count + -count % _ROWS_STEP, _TEXELS, 3), np.float32)
        texels = self._texels
        texels[:living, :_BONE_TEXELS] = posed.bones.reshape(-1, _BONE_TEXELS, 3)
        texels[living:count, :_BONE_TEXELS] = dead_bones.reshape(-1, _BONE_TEXELS, 3)
        texels[:count, _BONE_TEXELS:-1] = self.outfits.take(players, axis=0)
        texels[:living, -1, 0] = self._flashes[players[:living]]
        texels[:living, -1, 1], texels[living:count, -1] = figures["protected"], 0
        if count:
            self._upload(grown)

        worn = np.full((4, count), _NOTHING)
        worn[0], worn[1] = _BODY, _HEADGEAR + outfits.HEADGEAR_OF[players]
        worn[2, :living][figures["stance"] == body.PARACHUTING] = _PARACHUTE
        worn[3, :living] = self._batch_of[figures["weapon"] * posed.holding]
        worn[3, :living][figures["task"] == body.HEALING] = _MEDKIT
        if worn.tobytes() != self._worn.tobytes():
            self._dress(worn)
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
        _, rise, back = self._muzzles[weapon]
        return (
            x + up_x * rise - right_z * up_y * back,
            y + up_y * rise + (right_z * up_x - right_x * up_z) * back,
            z + up_z * rise + right_x * up_y * back,
        )

    def _upload(self, grown: bool) -> None:
        texels = self._texels
        image = Image.create_from_data(
            _TEXELS, len(texels), False, Image.FORMAT_RGBF, texels.tobytes()
        )
        if grown:
            self._texture.set_image(image)
            self.material.set_shader_parameter("figures", self._texture)
        else:
            self._texture.update(image)

    def _dress(self, worn: Ints) -> None:
        """Tell each batch whose list has changed which rows wear it."""
        self._worn = worn
        wears = np.zeros((len(self._batches) + 1, worn.shape[1]), bool)  # The last is _NOTHING.
        wears[worn, np.arange(worn.shape[1])] = True
        copies = copies_at(np.zeros((worn.shape[1], 3)))
        copies["custom"][:, 0] = np.arange(len(copies))
        for number, batch in enumerate(self._batches):
            rows = wears[number].nonzero()[0]
            if rows.tobytes() != self._wearers[number]:
                self._wearers[number] = rows.tobytes()
                batch.show(copies[rows])
