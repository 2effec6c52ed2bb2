"""The first-person weapon and arms, a child of the camera.

They are drawn through a lens of their own and in front of everything, so they keep their size
whatever the field of view, and never enter a wall. hands.gdshader does that for the built-in
paint, and a standard material has settings for it.
"""

import math
from typing import NamedTuple

from constrictor.client.view import View
from constrictor.interface.palette import tier_colour
from constrictor.presentation.handling import Fitting, Handling, Hold, Placing
from constrictor.shared import body
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import Point
from godot import (
    BaseMaterial3D,
    Basis,
    Camera3D,
    GeometryInstance3D,
    Material,
    MeshInstance3D,
    Node3D,
    PackedScene,
    ShaderMaterial,
    StandardMaterial3D,
    Transform3D,
    Vector3,
    export,
    exposed,
)
from scripts.art.flattening import is_paint, merge, pieces_of, placement
from scripts.art.item_library import ItemLibrary
from scripts.art.weapon_model import WeaponModel
from scripts.maps.node_search import find_all

_FLASH_S = 0.045
_DEPTH_SHARE = 0.1
"""Of the depth range, at its near end. hands.gdshader has it too."""
_SUPPLY_PLACE = Transform3D().scaled(Vector3.ONE * 0.7).translated(Vector3(-0.12, 0.02, -0.05))
_GRENADE_PLACE = Transform3D().scaled(Vector3.ONE * 0.5).translated(Vector3(-0.012, 0.025, -0.012))
_SUPPLY_FITTING = Fitting(muzzle=(0, 0, 0), support=(-0.2, -0.06, -0.05), sight=(0, 0, 0))
_MAGAZINE_DRAW = Vector3(-0.06, -0.3, 0.1)


class Magazine(NamedTuple):
    node: Node3D
    home: Vector3
    travel: Vector3
    """Both are in its parent's space."""


class Held(NamedTuple):
    node: Node3D
    fitting: Fitting
    is_weapon: bool = False
    reload_hold: Vector3 = Vector3(0, -0.1, -0.1)
    """Where the left hand goes in a reload."""
    magazine: Magazine | None = None


@exposed
class Hands(Node3D):
    material = export(ShaderMaterial)
    field_of_view_deg = export(float, default=58.0)
    gripping_arm = export(PackedScene)
    """The right arm, closed round a grip at its origin."""
    supporting_arm = export(PackedScene)
    """The left arm, cupped under its origin."""
    fist = export(PackedScene)
    """The right one. It is mirrored for the left."""
    muzzle_flash = export(PackedScene)

    flashes = True

    def _ready(self) -> None:
        self._held: dict[str, Held] = {}
        self._item: str | None = None
        self._tier = -1
        self._flash_s = self._out = 0.0
        self._muzzle = Vector3.ZERO
        self._slope = math.tan(math.radians(self.field_of_view_deg) / 2)
        self.material.set_shader_parameter("focal_length", 1 / self._slope)
        self._right, self._left = Node3D(), Node3D()
        self.add_child(self._right)
        self.add_child(self._left)
        self._grip = self._add(self._right, self.gripping_arm)
        self._support = self._add(self._right, self.supporting_arm)
        self._fist = self._add(self._right, self.fist)
        self._add(self._left, self.fist).scale = Vector3(-1, 1, 1)
        self._flash = self._add(self._right, self.muzzle_flash)
        self._flash.hide()

    def begin(self, view: View, library: ItemLibrary) -> None:
        self._handling, self._library = Handling(library.fitting), library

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
            self._take(hold, is_thrown=view.body["task"] == body.THROWING)
        if (tier := int(view.body["tiers"][view.body["slot"]])) != self._tier:
            self._tier = tier
            self.material.set_shader_parameter("rarity", Vector3(*tier_colour(tier)))
        self._right.transform, held = _placed(hold.right), self._held.get(hold.item)
        if self._flash_s > 0:
            self._flash_s -= delta
            self._flash.scale = Vector3.ONE * (1 - 0.55 * hold.aim)  # It must not hide the target.
            self._flash.visible = self._flash_s > 0 and held is not None and held.is_weapon
        if held is None:
            self._left.transform = _placed(hold.left_fist)
        elif (out := hold.magazine_out) != self._out:
            self._out = out
            if magazine := held.magazine:
                magazine.node.position = magazine.home + magazine.travel * out
            gripping = held.reload_hold + _MAGAZINE_DRAW * out
            self._support.position = Vector3(*held.fitting.support).lerp(gripping, min(8 * out, 1))
        return hold

    def muzzle(self, camera: Camera3D) -> Point:
        """Return the place in the world that the camera sees where the muzzle is drawn."""
        x, y, z = self._right.transform * self._muzzle
        spread = math.tan(math.radians(camera.fov) / 2) / self._slope
        x, y, z = camera.transform * Vector3(x * spread, y * spread, z)
        return x, y, z

    def _take(self, hold: Hold, is_thrown: bool) -> None:
        item = self._item = hold.item
        self._out = math.nan
        if item and item not in self._held:
            self._held[item] = (
                self._supply(item, is_thrown) if hold.is_supply else self._weapon(item)
            )
        for name, held in self._held.items():
            held.node.visible = name == item
        self._fist.visible = self._left.visible = not item
        self._grip.visible, self._support.visible = bool(item), bool(item) and not is_thrown
        if item:
            self._muzzle = self._flash.position = Vector3(*self._held[item].fitting.muzzle)
        parts = [part for part in find_all(self, MeshInstance3D) if part.is_visible_in_tree()]
        self.material.set_shader_parameter("has_company", not all(map(self._is_ours, parts)))

    def _supply(self, name: str, is_thrown: bool) -> Held:
        node = self._add(self._right, self._library.supply(name).scene)
        node.transform = _GRENADE_PLACE if is_thrown else _SUPPLY_PLACE
        return Held(node, _SUPPLY_FITTING)

    def _weapon(self, model: str) -> Held:
        art = self._library.weapon(model)
        holder = self._add(self._right, art.item.scene)
        weapon = holder.get_child(0)
        assert isinstance(weapon, WeaponModel)
        holder.transform = weapon.grip().affine_inverse()
        held, node = Held(holder, art.fitting, is_weapon=True), weapon.part("Magazine")
        if node is None:
            return held
        frame = placement(node.get_parent(), holder)
        middle = merge(pieces_of(node, frame)).get_aabb().get_center()
        magazine = Magazine(node, node.position, frame.basis.inverse() * _MAGAZINE_DRAW)
        return held._replace(reload_hold=middle + Vector3.DOWN * 0.04, magazine=magazine)

    def _add(self, parent: Node3D, scene: PackedScene | None) -> Node3D:
        """Return a node that holds a copy of the scene, and is free to move."""
        holder = Node3D()
        if scene is not None:
            holder.add_child(scene.instantiate())
        for part in find_all(holder, MeshInstance3D):
            surfaces = range(part.get_surface_override_material_count())
            materials = [self._for_lens(part.get_active_material(n)) for n in surfaces]
            part.set_material_override(None)
            for surface, material in enumerate(materials):
                part.set_surface_override_material(surface, material)
            part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
            part.extra_cull_margin = 2.0  # A zoomed camera would cull what this lens still sees.
        parent.add_child(holder)
        return holder

    def _for_lens(self, material: Material | None) -> Material | None:
        if is_paint(material):
            return self.material
        copy = material.duplicate() if material else StandardMaterial3D()
        if not isinstance(copy, BaseMaterial3D):
            return material
        copy.use_fov_override, copy.fov_override = True, self.field_of_view_deg
        copy.use_z_clip_scale, copy.z_clip_scale = True, _DEPTH_SHARE
        return copy

    def _is_ours(self, part: MeshInstance3D) -> bool:
        surfaces = range(part.get_surface_override_material_count())
        return all(part.get_active_material(surface) == self.material for surface in surfaces)


def _placed(pose: Placing) -> Transform3D:
    x, y, z, pitch, yaw, roll = pose
    return Transform3D(Basis.from_euler(Vector3(pitch, yaw, roll)), Vector3(x, y, z))
