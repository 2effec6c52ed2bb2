"""The first-person weapon and arms, a child of the camera.

hands.gdshader draws them through a lens of their own and in front of everything, so they keep
their size whatever the field of view, and never enter a wall.
"""

import math

from constrictor.arrays import Floats
from constrictor.client.view import View
from constrictor.shared.timed import Point
from constrictor.stage import props, weapons
from constrictor.stage.handling import MEDKIT, Handling, Hold, Placing
from constrictor.stage.model import GLOW, Model
from godot import (
    Basis,
    Camera3D,
    GeometryInstance3D,
    MeshInstance3D,
    Node,
    Node3D,
    ShaderMaterial,
    Transform3D,
    Vector3,
    export,
    exposed,
)
from scripts.stage.meshes import add_model

_FLASH_S = 0.045
_MEDKIT_SUPPORT: Point = (-0.2, -0.06, -0.05)


@exposed
class Hands(Node3D):
    material = export(ShaderMaterial)
    field_of_view_deg = export(float, default=58.0)

    flashes = True

    def _ready(self) -> None:
        self._held: dict[str, tuple[MeshInstance3D, MeshInstance3D | None]] = {}
        self._item: str | None = None
        self._flash_s = self._out = 0.0
        self._muzzle = Vector3.ZERO
        self._slope = math.tan(math.radians(self.field_of_view_deg) / 2)
        self.material.set_shader_parameter("focal_length", 1 / self._slope)

    def begin(self, view: View) -> None:
        self._handling = Handling(view)
        if self._held:
            return
        self._right = self._add(self, weapons.gripping_arm())
        self._support = self._add(self._right, weapons.supporting_arm())
        fist, kit = Model(), Model()
        fist.include(weapons.gripping_arm(), scale=(-1, 1, 1))
        kit.include(props.medkit(), (-0.12, 0.02, -0.05), 0.7)
        self._fist, self._flash = self._add(self, fist), self._add(self._right, _muzzle_flash())
        self._flash.hide()
        self._held[MEDKIT] = self._add(self._right, kit), None
        for name in weapons.MODELS:
            frame = self._add(self._right, weapons.weapon(name).frame)
            self._held[name] = frame, self._add(frame, weapons.weapon(name).magazine)

    def dress(self, outfit: Floats) -> None:
        for name, colour in zip(("team", "skin"), outfit.tolist(), strict=False):
            self.material.set_shader_parameter(name, Vector3(*colour))

    def fire(self, view: View, weapon: int) -> None:
        rule = view.armoury.weapons[weapon]
        self._handling.recoil(weapon, rule.recoil_deg if rule else 0)
        if rule is not None and self.flashes:
            self._flash_s, self._flash.visible = _FLASH_S, True
            self._flash.rotate_z(1.1)

    def draw(self, view: View, yaw_rad: float, pitch_rad: float, delta: float) -> Hold:
        hold = self._handling.hold(view, yaw_rad, pitch_rad, delta)
        self.visible = not hold.scoped
        if hold.item != self._item:
            self._take(hold.item)
        self._right.transform = _placed(hold.right)
        if self._flash_s > 0:
            self._flash_s -= delta
            self._flash.scale = Vector3.ONE * (1 - 0.55 * hold.aim)  # It must not hide the target.
            self._flash.visible = self._flash_s > 0 and hold.item in weapons.MODELS
        if not hold.item:
            self._fist.transform = _placed(hold.left_fist)
        elif hold.magazine_out != self._out and (magazine := self._held[hold.item][1]):
            self._out = hold.magazine_out
            drawn = magazine.position = Vector3(-0.06, -0.3, 0.1) * hold.magazine_out
            gripping = (
                Vector3(0, -0.1, 0.03 if weapons.weapon(hold.item).one_handed else -0.14) + drawn
            )
            resting = Vector3(*weapons.weapon(hold.item).support)
            self._support.position = resting.lerp(gripping, min(8 * hold.magazine_out, 1))
        return hold

    def muzzle(self, camera: Camera3D) -> Point:
        """Return the place in the world that the camera sees where the muzzle is drawn."""
        x, y, z = self._right.transform * self._muzzle
        spread = math.tan(math.radians(camera.fov) / 2) / self._slope
        x, y, z = camera.transform * Vector3(x * spread, y * spread, z)
        return x, y, z

    def _take(self, item: str) -> None:
        self._item, self._out = item, math.nan
        for name, (frame, _) in self._held.items():
            frame.visible = name == item
        self._fist.visible, self._support.visible = not item, bool(item)
        self._support.position = Vector3(*_MEDKIT_SUPPORT)
        if item in weapons.MODELS:
            self._muzzle = self._flash.position = Vector3(*weapons.weapon(item).muzzle)

    def _add(self, parent: Node, model: Model) -> MeshInstance3D:
        node = add_model(parent, model, self.material)
        node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
        node.extra_cull_margin = 2.0  # A zoomed camera would cull what this lens still sees.
        return node


def _placed(pose: Placing) -> Transform3D:
    x, y, z, pitch, yaw, roll = pose
    return Transform3D(Basis.from_euler(Vector3(pitch, yaw, roll)), Vector3(x, y, z))


def _muzzle_flash() -> Model:
    model = Model()
    model.rod((0, 0, 0), (0, 0, -0.26), (0.012, 0.042, 0.026, 0.012, 0.001), GLOW | 0xFFF6C8, 6)
    for petal in range(5):
        x, y = math.sin(petal * math.tau / 5), math.cos(petal * math.tau / 5)
        reach_m = 0.12 if petal % 2 else 0.085
        tip = (reach_m * x, reach_m * y, -0.12)
        model.rod((0, 0, -0.03), tip, (0.008, 0.022, 0.012, 0.001), GLOW | 0xFFB638, 4)
    return model
