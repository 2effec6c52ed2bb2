"""The root of a weapon's scene. In the editor it shows the hands on their markers."""

from constrictor.presentation.handling import Fitting
from constrictor_kit.timed import Point
from godot import (
    AudioStream,
    Engine,
    Node,
    Node3D,
    PackedScene,
    ResourceLoader,
    Transform3D,
    Vector3,
    export,
    exposed,
)
from scripts.art.flattening import placement
from scripts.art.item_model import ItemModel

MARKERS = ("Grip", "Support", "Muzzle", "Sight")
_ARMS = {
    "Grip": "res://scenes/props/gripping_arm.glb",
    "Support": "res://scenes/props/supporting_arm.glb",
}


@exposed(global_name=True, tool=True)
class WeaponModel(ItemModel):
    """How a weapon looks and sounds. Save it as scenes/weapons/NAME.tscn; rules say model = "NAME".

    It needs four Marker3Ds. Grip is the right hand, and its -z is the way that the barrel points.
    Support is the left hand, Muzzle the barrel's end, and Sight the eye when aiming. A node named
    Magazine is drawn out in a reload.
    """

    one_handed = export(bool, default=False)
    """Hold it out like a pistol."""
    shot_sound = export(AudioStream)
    """If empty, the rifle's."""
    far_sound = export(AudioStream)
    """The shot as heard from afar. If empty, Shot Sound."""

    def _ready(self) -> None:
        if Engine.is_editor_hint():
            self._arms = {marker: self._add_arm(path) for marker, path in _ARMS.items()}
        self.set_process(Engine.is_editor_hint())

    def _process(self, delta: float) -> None:
        is_whole = all(map(self.part, MARKERS))
        for marker, arm in self._arms.items():
            held = self.grip().translated_local(Vector3(*self._from_grip(marker)))
            place = self.transform.affine_inverse() * held
            if (arm.visible, arm.transform) != (is_whole, place):  # A change redraws the editor.
                arm.visible, arm.transform = is_whole, place

    def faults(self) -> list[str]:
        missing = [f"It needs a Marker3D named {name}." for name in MARKERS if not self.part(name)]
        return super().faults() + missing

    def part(self, name: str) -> Node3D | None:
        """Find a node at any depth, so that one that was placed in Blender counts too."""
        found = self.find_child(name)
        return found if isinstance(found, Node3D) else None

    def grip(self) -> Transform3D:
        return self._place_of("Grip").orthonormalized()

    def fitting(self) -> Fitting:
        """Return where the markers are, from the grip."""
        muzzle, support, sight = map(self._from_grip, ("Muzzle", "Support", "Sight"))
        return Fitting(muzzle, support, sight, self.one_handed)

    def _place_of(self, marker: str) -> Transform3D:
        return placement(self.part(marker) or self, self)

    def _from_grip(self, marker: str) -> Point:
        x, y, z = (self.grip().affine_inverse() * self._place_of(marker)).origin
        return x, y, z

    def _add_arm(self, path: str) -> Node3D:
        scene = ResourceLoader.load(path) if ResourceLoader.exists(path) else None
        arm = scene.instantiate() if isinstance(scene, PackedScene) else Node3D()
        assert isinstance(arm, Node3D)
        self.add_child(arm, False, Node.INTERNAL_MODE_BACK)
        return arm
