"""A maker's own gun and rigged character, as files that a modelling program might have written."""

import numpy as np

from constrictor.maps.gltf.glb import Glb
from support.gltf_levels import png
from tools.artmaker.model import Model, add_mesh

GUN_COLOUR, SUIT_COLOUR = (255, 0, 255), (255, 255, 0)
# In centimetres, facing +z, in a T-pose, with short arms, and named as no profile names them.
_SPINE = {
    "Hips": ("pelvis", None, (0, 90, 0)),
    "Spine": ("spine_1", "Hips", (0, 105, 0)),
    "Chest": ("spine_2", "Spine", (0, 120, 0)),
    "Neck": ("neck", "Chest", (0, 140, 0)),
    "Head": ("skull", "Neck", (0, 150, 0)),
}
_LIMBS = {
    "Shoulder": ("clavicle", "Chest", (5, 136, 0)),
    "UpperArm": ("arm", "Shoulder", (18, 136, 0)),
    "LowerArm": ("forearm", "UpperArm", (44, 136, 0)),
    "Hand": ("wrist", "LowerArm", (68, 136, 0)),
    "UpperLeg": ("thigh", "Hips", (10, 86, 0)),
    "LowerLeg": ("calf", "UpperLeg", (10, 47, 0)),
    "Foot": ("ankle", "LowerLeg", (10, 8, 0)),
}
BONES = _SPINE | {
    side + name: (f"{own}_{side[0]}", up if up in _SPINE else side + up, (sign * x, y, z))
    for side, sign in (("Left", 1), ("Right", -1))
    for name, (own, up, (x, y, z)) in _LIMBS.items()
}
"""By the profile's name: the file's name for it, its parent and its place."""

GUN_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://scripts/art/weapon_model.py" id="1"]
[ext_resource type="PackedScene" path="res://scenes/weapons/blaster.glb" id="2"]
[ext_resource type="AudioStream" path="res://scenes/sounds/ping.wav" id="3"]
[ext_resource type="Texture2D" path="res://scenes/interface/icons/heart.svg" id="4"]
[node name="Blaster" type="Node3D"]
script = ExtResource("1")
shot_sound = ExtResource("3")
icon = ExtResource("4")
[node name="Model" parent="." instance=ExtResource("2")]
""" + "".join(
    f'[node name="{name}" type="Marker3D" parent="."]\n'
    f"transform = Transform3D(0, 0, -1, 0, 1, 0, 1, 0, 0, {x}, {y}, 2)\n"
    for name, x, y in (
        ("Grip", 3, 1),
        ("Support", 3.3, 1.04),
        ("Muzzle", 3.6, 1.1),
        ("Sight", 2.8, 1.2),
    )
)
CHARACTER_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://scripts/art/character_model.py" id="1"]
[ext_resource type="PackedScene" path="res://scenes/characters/robot.glb" id="2"]
[node name="Robot" type="Node3D"]
script = ExtResource("1")
[node name="Model" parent="." instance=ExtResource("2")]
"""
CHARACTER_IMPORT = """[remap]
importer="scene"
[params]
_subresources={"nodes": {"PATH:Armature/Skeleton3D": {
"retarget/bone_map": Resource("res://scenes/characters/robot_bones.tres")}}}
"""
BONE_MAP = """[gd_resource type="BoneMap" format=3]
[sub_resource type="SkeletonProfileHumanoid" id="1"]
[resource]
profile = SubResource("1")
""" + "".join(f'bone_map/{name} = &"{own}"\n' for name, (own, _, _) in BONES.items())


def write_art(project):
    files = {
        "weapons/blaster.glb": _gun(),
        "weapons/blaster.tscn": GUN_SCENE.encode(),
        "characters/robot.glb": _character(),
        "characters/robot.glb.import": CHARACTER_IMPORT.encode(),
        "characters/robot_bones.tres": BONE_MAP.encode(),
        "characters/robot.tscn": CHARACTER_SCENE.encode(),
    }
    for name, data in files.items():
        (project / "scenes" / name).write_bytes(data)


def _gun():
    """Textured, metres from its origin, pointing along +x, and with a mirrored magazine."""
    glb, frame, magazine = Glb(), Model(), Model()
    picture = png(np.full((4, 4, 3), GUN_COLOUR))
    image = glb.add("images", bufferView=glb.view(picture), mimeType="image/png")
    texture = {"index": glb.add("textures", source=image)}
    glb.add(
        "materials",
        name="Shell",
        pbrMetallicRoughness={"baseColorTexture": texture, "metallicFactor": 0},
    )
    frame.box((3.22, 1.1, 2), (0.76, 0.1, 0.07), 0xFFFFFF)
    frame.box((3, 1, 2), (0.05, 0.14, 0.04), 0xFFFFFF)
    magazine.box((0, 0, 0), (0.07, 0.2, 0.04), 0xFFFFFF)
    glb.node("Frame", mesh=add_mesh(glb, "Frame", frame.surface()))
    mesh = add_mesh(glb, "Magazine", magazine.surface())
    glb.node("Magazine", translation=(3.16, 0.98, 2), scale=[1, 1, -1], mesh=mesh)
    return glb.as_bytes()


def _character():
    glb, model, nodes = Glb(), Model(), {}
    colour = [part / 255 for part in SUIT_COLOUR] + [1]
    glb.add(
        "materials",
        name="Suit",
        pbrMetallicRoughness={"baseColorFactor": colour, "metallicFactor": 0},
    )
    armature = glb.node("Armature", scale=[0.01] * 3)
    for name, (own, parent, place) in BONES.items():
        start = BONES[parent][2] if parent else (0, 0, 0)
        offset = np.subtract(place, start).tolist()
        nodes[name] = glb.node(own, nodes.get(parent, armature), translation=offset)
        if parent:
            model.bone = [*BONES].index(parent)
            model.rod(start, place, 13 if name in ("Spine", "Chest") else 5, 0xFFFFFF)
        x, y, z = place
        model.bone = [*BONES].index(name)
        if name == "Head":
            model.box((x, y + 8, z), (22, 24, 22), 0xFFFFFF)
            model.box((x, y + 8, z + 14), (5, 5, 8), 0xFFFFFF)
        elif name.endswith("Foot"):
            model.box((x, 4, 6), (11, 8, 26), 0xFFFFFF)
        elif name.endswith("Hand"):
            model.box((x + 6 * np.sign(x), y, z), (13, 6, 10), 0xFFFFFF)
    surface = model.surface()
    joints, weights = np.zeros((2, len(surface.vertices), 4))
    joints[:, 0], weights[:, 0] = surface.tags[:, 0], 1
    places = surface.vertices.astype("<f4")
    attributes = {
        "POSITION": glb.positions(places),
        "NORMAL": glb.accessor(surface.normals.astype("<f4")),
        "JOINTS_0": glb.accessor(joints.astype("u1")),
        "WEIGHTS_0": glb.accessor(weights.astype("<f4")),
    }
    indices = glb.accessor(
        np.arange(len(places), dtype="<u2").reshape(-1, 3)[:, ::-1].reshape(-1, 1)
    )
    unbind = np.tile(np.eye(4, dtype="<f4"), (len(BONES), 1, 1))
    unbind[:, 3, :3] = [np.negative(place) for _, _, place in BONES.values()]
    shape = {"componentType": 5126, "type": "MAT4", "count": len(unbind)}
    matrices = glb.add("accessors", bufferView=glb.view(unbind.tobytes()), **shape)
    skin = glb.add("skins", joints=[*nodes.values()], inverseBindMatrices=matrices)
    primitive = {"attributes": attributes, "indices": indices, "material": 0}
    glb.node("Suit", armature, mesh=glb.add("meshes", primitives=[primitive]), skin=skin)
    return glb.as_bytes()
