"""Turns the models and sounds into files under scenes/."""

import io
import wave

from constrictor.presentation import skeleton
from tools.artmaker import music, person, props, sounds, weapons
from tools.artmaker.glb import MATERIAL, Glb
from tools.artmaker.model import Model
from tools.generated import PROJECT, Output
from tools.scene_text import SceneText, new_uid, numbers, pose, uid_of

PAINT = "scenes/presentation/paint.tres"
PROPS = {
    "falling_crate": props.falling_crate,
    "opened_crate": props.opened_crate,
    "launch_pad": props.launch_pad,
    "parachute": person.parachute,
    "gripping_arm": weapons.gripping_arm,
    "supporting_arm": weapons.supporting_arm,
    "fist": weapons.fist,
    "muzzle_flash": weapons.muzzle_flash,
}
_HEADGEAR_GAP_M = 0.65
_LOOP_FORWARD = 2


def write_sounds(output: Output) -> None:
    for name in (*sounds.RECIPES, *music.PIECES):
        samples, file = (music if name in music.PIECES else sounds).synthesise(name), io.BytesIO()
        loops = name in (*sounds.LOOPS, *music.LOOPS)
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, sounds.RATE_HZ, 0, "NONE", ""))
            # A loop ends on the last sample, which the mixer reads as the first one again.
            writer.writeframes(samples + samples[:2] * loops)
        path = f"scenes/sounds/{name}.wav"
        output.write(path, file.getvalue())
        _start_import(path, "wav", f"edit/loop_mode={_LOOP_FORWARD * loops}")


def write_models(output: Output) -> None:
    for name in weapons.MODELS:
        _write_weapon(output, name)
    for name, make in props.SUPPLIES.items():
        model = _write_parts(output, f"scenes/items/{name}.glb", Body=make())
        scene = SceneText(f"scenes/items/{name}.tscn", name.title(), "Node3D")
        scene.set_root(**_item(scene, "item_model", name, props.SUPPLY_GLOWS[name]))
        scene.node("Model", model)
        scene.save(output)
    for name, make in props.ENTITIES.items():
        model = _write_parts(output, f"scenes/entities/{name}.glb", Body=make())
        scene = SceneText(f"scenes/entities/{name}.tscn", name.title().replace("_", ""), "Node3D")
        scene.set_root(script=scene.external("Script", "scripts/art/item_model.py"))
        scene.node("Model", model)
        scene.save(output)
    for name, make in PROPS.items():
        _write_parts(output, f"scenes/props/{name}.glb", Body=make())
    _write_plane(output)
    _write_person(output)


def _write_weapon(output: Output, name: str) -> None:
    weapon, path = weapons.MODELS[name](), f"scenes/weapons/{name}"
    model = _write_parts(output, f"{path}.glb", Frame=weapon.frame, Magazine=weapon.magazine)
    scene = SceneText(f"{path}.tscn", name.title().replace("_", ""), "Node3D")
    scene.set_root(
        **_item(scene, "weapon_model", name, weapon.glow),
        **({"one_handed": "true"} if weapon.one_handed else {}),
        shot_sound=scene.external("AudioStream", f"scenes/sounds/shot_{name}.wav"),
        far_sound=scene.external("AudioStream", f"scenes/sounds/far_{name}.wav"),
    )
    scene.node("Model", model)
    places = (0, 0, 0), weapon.support, weapon.muzzle, weapon.sight
    for marker, place in zip(("Grip", "Support", "Muzzle", "Sight"), places, strict=True):
        scene.node(marker, "Marker3D", at=pose(*place), gizmo_extents="0.05")
    scene.save(output)


def _item(scene: SceneText, script: str, name: str, glow: tuple[float, ...]) -> dict[str, str]:
    return {
        "script": scene.external("Script", f"scripts/art/{script}.py"),
        "icon": scene.external("Texture2D", f"scenes/interface/icons/{name}.svg"),
        "glow": numbers("Color", [*glow, 1]),
    }


def _write_plane(output: Output) -> None:
    glb = Glb()
    glb.node("Body", mesh=glb.mesh("Body", props.plane().surface()))
    propeller = glb.mesh("Propeller", props.propeller().surface())
    for number, hub in enumerate(props.PROPELLERS, start=1):
        glb.node(f"Propeller{number}", at=hub, mesh=propeller)
    _write_glb(output, "scenes/props/plane.glb", glb)


def _write_person(output: Output) -> None:
    """The body stands at rest. The headgear is in a row, the middle one on its head."""
    glb, body = Glb(), person.body().surface()
    standing = body.vertices + skeleton.AT_REST[body.tags[:, 0].astype(int), skeleton.ORIGIN]
    glb.node("Body", mesh=glb.mesh("Body", body._replace(vertices=standing)))
    row, count = glb.node("Headgear"), len(person.HEADGEAR)
    for number, make in enumerate(person.HEADGEAR):
        name = make.__name__.title().replace("_", "")
        place = (_HEADGEAR_GAP_M * (number - count // 2), skeleton.HEAD_HEIGHT_M, 0)
        glb.node(name, row, place, mesh=glb.mesh(name, person.headgear(number).surface()))
    _write_glb(output, "scenes/characters/person.glb", glb)
    scene = SceneText("scenes/characters/person.tscn", "Person", "Node3D")
    scene.set_root(script=scene.external("Script", "scripts/art/character_model.py"))
    scene.node("Model", "scenes/characters/person.glb")
    scene.save(output)


def _write_parts(output: Output, path: str, **parts: Model) -> str:
    glb = Glb()
    for name, model in parts.items():
        glb.node(name, mesh=glb.mesh(name, model.surface()))
    _write_glb(output, path, glb)
    return path


def _write_glb(output: Output, path: str, glb: Glb) -> None:
    output.write(path, glb.as_bytes())
    paint = f'"use_external/enabled": true, "use_external/path": "{uid_of(PAINT)}"'
    paint += f', "use_external/fallback_path": "res://{PAINT}"'
    _start_import(
        path,
        "scene",
        *("meshes/ensure_tangents=false", "meshes/generate_lods=false"),
        "meshes/create_shadow_meshes=false",
        "meshes/force_disable_compression=true",  # The UVs are whole numbers, and must stay so.
        f'_subresources={{"materials": {{"{MATERIAL}": {{{paint}}}}}}}',
    )


def _start_import(path: str, importer: str, *settings: str) -> None:
    """Give a new file its id and import settings. From then on they are the editor's."""
    if not (file := PROJECT / f"{path}.import").exists():
        lines = "[remap]", f'importer="{importer}"', f'uid="{new_uid(path)}"', "[params]", *settings
        file.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
