"""Every scene in scenes/weapons, scenes/items and scenes/entities, by its file's name.

Names come from a server's rules, so they are only ever looked up here, and never loaded.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from constrictor.presentation.handling import Fitting
from constrictor_kit.timed import Point
from godot import (
    ArrayMesh,
    AudioStream,
    PackedScene,
    ResourceLoader,
    Texture2D,
    Theme,
    Transform3D,
    Vector3,
)
from scripts.art.flattening import merge, pieces_of
from scripts.art.item_model import ItemModel
from scripts.art.weapon_model import WeaponModel
from scripts.maps.catalogue import scenes_in

WEAPONS, ITEMS, ENTITIES = (f"res://scenes/{name}/" for name in ("weapons", "items", "entities"))
FALLBACK_WEAPON, FALLBACK_ITEM = "rifle", "ammo"

Root = TypeVar("Root", bound=ItemModel)


class ItemArt(NamedTuple):
    scene: PackedScene
    held: ArrayMesh
    """With the hand at its origin."""
    dropped: ArrayMesh
    """Centred, and for a weapon enlarged."""
    icon: Texture2D | None
    glow: Point


class WeaponArt(NamedTuple):
    item: ItemArt
    fitting: Fitting
    shot_sound: AudioStream | None
    far_sound: AudioStream | None


class ItemLibrary:
    def __init__(self) -> None:
        self.supplies, self.entities = (
            {
                name: _item_art(scene, model, Transform3D(), 1)
                for name, scene, model in _open_all(folder, ItemModel)
            }
            for folder in (ITEMS, ENTITIES)
        )
        self.weapons = {
            name: _weapon_art(scene, model)
            for name, scene, model in _open_all(WEAPONS, WeaponModel)
        }
        self._missed: set[str] = set()

    def weapon(self, model: str) -> WeaponArt:
        return self.weapons[self._known(model, WEAPONS, [*self.weapons], FALLBACK_WEAPON)]

    def supply(self, name: str) -> ItemArt:
        return self.supplies[self._known(name, ITEMS, [*self.supplies], FALLBACK_ITEM)]

    def fitting(self, model: str) -> Fitting:
        return self.weapon(model).fitting

    def lend_icons(self, theme: Theme) -> None:
        """The HUD asks its theme for an icon by the item's name."""
        weapons = {name: weapon.item for name, weapon in self.weapons.items()}
        theme.set_block_signals(True)  # Each change would have every control lay itself out.
        for name, art in (self.supplies | weapons).items():
            if art.icon is not None:
                theme.set_icon(name, "Hud", art.icon)
        theme.set_block_signals(False)
        theme.emit_changed()

    def _known(self, name: str, folder: str, names: list[str], fallback: str) -> str:
        if name in names:
            return name
        stand_in = fallback if fallback in names else names[0]
        if name not in self._missed:
            self._missed.add(name)
            print(f"{folder} has no scene {name!r}, so it is drawn as {stand_in}.", file=sys.stderr)
        return stand_in


def _open_all(folder: str, kind: type[Root]) -> Iterator[tuple[str, PackedScene, Root]]:
    """Each root lives until the next is asked for. A faulty scene is reported and left out."""
    for name in scenes_in(folder):
        scene = ResourceLoader.load(f"{folder}{name}.tscn")
        if not isinstance(scene, PackedScene):
            continue  # The engine has said why.
        root = scene.instantiate()
        faults = root.faults() if isinstance(root, kind) else [f"Its root is no {kind.__name__}."]
        if faults:
            print(f"{scene.resource_path} is not used.", *faults, file=sys.stderr)
        elif isinstance(root, kind):
            yield name, scene, root
        root.free()


def _weapon_art(scene: PackedScene, model: WeaponModel) -> WeaponArt:
    item = _item_art(scene, model, model.grip().affine_inverse(), 1.7 if model.one_handed else 1.15)
    return WeaponArt(item, model.fitting(), model.shot_sound, model.far_sound or model.shot_sound)


def _item_art(scene: PackedScene, model: ItemModel, frame: Transform3D, scale: float) -> ItemArt:
    held = merge(pieces_of(model, frame))
    centred = frame.translated(-held.get_aabb().get_center()).scaled(Vector3.ONE * scale)
    glow = model.glow
    return ItemArt(
        scene, held, merge(pieces_of(model, centred)), model.icon, (glow.r, glow.g, glow.b)
    )
