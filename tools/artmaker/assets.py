"""Turns the models and sounds into files under scenes/."""

import io
import wave

from constrictor.maps.gltf.glb import Glb
from constrictor.presentation import skeleton
from godot import Color, EditorInterface, Marker3D, Node3D, ResourceUID
from tools.artmaker import music, person, props, sounds, weapons
from tools.artmaker.model import Model, add_mesh, build
from tools.editor import PROJECT
from tools.generated import Output, by_name
from tools.scene_builder import SceneBuilder, pose, stable_id

MATERIAL = "Paint"
PAINT = "res://scenes/presentation/paint.tres"
ICONS = "scenes/interface/icons"
PROPS = {
    **by_name(props.falling_crate, props.opened_crate, props.launch_pad, person.parachute),
    **by_name(weapons.gripping_arm, weapons.supporting_arm, weapons.fist, weapons.muzzle_flash),
}
_HEADGEAR_GAP_M = 0.65
_LOOP_FORWARD = 2


def write(output: Output) -> None:
    _write_sounds(output)
    _write_models(output)


def _write_sounds(output: Output) -> None:
    for name, synthesise in (sounds.RECIPES | music.PIECES).items():
        samples, file = sounds.to_samples(synthesise()), io.BytesIO()
        loops = name in (*sounds.LOOPS, *music.LOOPS)
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, sounds.RATE_HZ, 0, "NONE", ""))
            # A loop ends on the last sample, which the mixer reads as the first one again.
            writer.writeframes(samples + samples[:2] * loops)
        mode = f"edit/loop_mode={_LOOP_FORWARD * loops}"
        _write_asset(output, f"scenes/sounds/{name}.wav", file.getvalue(), "wav", mode)


def _write_models(output: Output) -> None:
    for name in weapons.MODELS:
        _write_weapon(output, name)
    for name, make in props.SUPPLIES.items():
        _write_parts(output, f"scenes/items/{name}", Body=build(make))
        scene = _scene(f"scenes/items/{name}", "item_model", icon=f"{ICONS}/{name}.svg")
        scene.root.set("glow", Color(*props.SUPPLY_GLOWS[name]))
        scene.save(output)
    for name, make in props.ENTITIES.items():
        _write_parts(output, f"scenes/entities/{name}", Body=build(make))
        _scene(f"scenes/entities/{name}", "item_model").save(output)
    for name, make in PROPS.items():
        _write_parts(output, f"scenes/props/{name}", Body=build(make))
    _write_plane(output)
    _write_person(output)


def _write_weapon(output: Output, name: str) -> None:
    weapon, stem = weapons.MODELS[name](), f"scenes/weapons/{name}"
    _write_parts(output, stem, Frame=weapon.frame, Magazine=weapon.magazine)
    scene = _scene(
        stem,
        "weapon_model",
        icon=f"{ICONS}/{name}.svg",
        shot_sound=f"scenes/sounds/shot_{name}.wav",
        far_sound=f"scenes/sounds/far_{name}.wav",
    )
    scene.root.set("glow", Color(*weapon.glow))
    scene.root.set("one_handed", weapon.one_handed)
    places = (0, 0, 0), weapon.support, weapon.muzzle, weapon.sight
    for marker, place in zip(("Grip", "Support", "Muzzle", "Sight"), places, strict=True):
        scene.add(marker, Marker3D(), at=pose(*place), gizmo_extents=0.05)
    scene.save(output)


def _scene(stem: str, script: str, **resources: str) -> SceneBuilder:
    """Start the scene that holds the model of the same name."""
    scene = SceneBuilder(f"{stem}.tscn", Node3D())
    scene.root.set_script(scene.load(f"scripts/art/{script}.py"))
    for key, path in resources.items():
        scene.root.set(key, scene.load(path))
    scene.add("Model", scene.instance(f"{stem}.glb"))
    return scene


def _write_plane(output: Output) -> None:
    glb = Glb()
    glb.node("Body", mesh=add_mesh(glb, "Body", build(props.plane).surface()))
    propeller = add_mesh(glb, "Propeller", build(props.propeller).surface())
    for number, hub in enumerate(props.PROPELLERS, start=1):
        glb.node(f"Propeller{number}", translation=hub, mesh=propeller)
    _write_glb(output, "scenes/props/plane", glb)


def _write_person(output: Output) -> None:
    """The body stands at rest. The headgear is in a row, the middle one on its head."""
    glb, body = Glb(), build(person.body).surface()
    standing = body.vertices + skeleton.AT_REST[body.tags[:, 0].astype(int), skeleton.ORIGIN]
    glb.node("Body", mesh=add_mesh(glb, "Body", body._replace(vertices=standing)))
    row, count = glb.node("Headgear"), len(person.HEADGEAR)
    for number, make in enumerate(person.HEADGEAR):
        name = make.__name__.title().replace("_", "")
        place = (_HEADGEAR_GAP_M * (number - count // 2), skeleton.HEAD_HEIGHT_M, 0)
        mesh = add_mesh(glb, name, build(make, skeleton.HEAD).surface())
        glb.node(name, row, translation=place, mesh=mesh)
    _write_glb(output, "scenes/characters/person", glb)
    _scene("scenes/characters/person", "character_model").save(output)


def _write_parts(output: Output, stem: str, **parts: Model) -> None:
    glb = Glb()
    for name, model in parts.items():
        glb.node(name, mesh=add_mesh(glb, name, model.surface()))
    _write_glb(output, stem, glb)


def _write_glb(output: Output, stem: str, glb: Glb) -> None:
    glb.add("materials", name=MATERIAL, pbrMetallicRoughness={"metallicFactor": 0})
    paint = f'"use_external/enabled": true, "use_external/path": "{ResourceUID.path_to_uid(PAINT)}"'
    paint += f', "use_external/fallback_path": "{PAINT}"'
    settings = (
        "meshes/ensure_tangents=false",
        "meshes/generate_lods=false",
        "meshes/create_shadow_meshes=false",
        "meshes/force_disable_compression=true",  # The UVs are whole numbers, and must stay so.
        f'_subresources={{"materials": {{"{MATERIAL}": {{{paint}}}}}}}',
    )
    _write_asset(output, f"{stem}.glb", glb.as_bytes(), "scene", *settings)


def _write_asset(output: Output, path: str, data: bytes, importer: str, *settings: str) -> None:
    """Only a new file is given its id and import settings. From then on they are the editor's."""
    output.write(path, data)
    if not (file := PROJECT / f"{path}.import").exists():
        uid = ResourceUID.id_to_text(stable_id(path))
        lines = "[remap]", f'importer="{importer}"', f'uid="{uid}"', "[params]", *settings
        file.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
        EditorInterface.get_resource_filesystem().update_file(f"res://{path}")
        EditorInterface.get_resource_filesystem().reimport_files([f"res://{path}"])
