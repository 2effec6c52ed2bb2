"""Writes a `Level` as a .glb that `reader` reads back, and that any glTF tool opens."""

import numpy as np

from constrictor.maps import level
from constrictor.maps.gltf import materials
from constrictor.maps.gltf.glb import Glb
from constrictor.maps.level import Level, Paint, Picture, Piece, Surface, Texture
from constrictor_kit.arrays import Floats

_UNLIT = "KHR_materials_unlit"


def write_level(whole: Level) -> bytes:
    writer = _LevelWriter()
    for piece in whole.pieces:
        writer.add_piece(piece)
    for marker in whole.markers:
        extras = {"extras": marker.properties} if marker.properties else {}
        writer.node(marker.name, None, **_placed(marker.placement), **extras)
    return writer.finish()


class _LevelWriter(Glb):
    def __init__(self) -> None:
        super().__init__()
        self._paints: dict[Paint, int] = {}
        self._pictures: dict[Picture, int] = {}

    def add_piece(self, piece: Piece) -> None:
        primitives = [self._primitive(surface, piece.is_drawn) for surface in piece.surfaces]
        mesh = self.add("meshes", primitives=primitives)
        suffix = level.NOT_SOLID * (not piece.is_solid) + level.NOT_DRAWN * (not piece.is_drawn)
        for placement in piece.placements:
            self.node(f"Mesh{mesh}{suffix}", None, mesh=mesh, **_placed(placement))

    def finish(self) -> bytes:
        if any(paint.is_unlit for paint in self._paints):
            return self.as_bytes(extensionsUsed=[_UNLIT])
        return self.as_bytes()

    def _primitive(self, surface: Surface, is_drawn: bool) -> dict[str, object]:
        attributes = {"POSITION": self.positions(surface.vertices)}
        kind = "<u2" if len(surface.vertices) < 2**16 else "<u4"
        indices = self.accessor(surface.faces.reshape(-1, 1).astype(kind))
        if not is_drawn:
            return {"attributes": attributes, "indices": indices}
        for name, values in (("NORMAL", surface.normals), ("TEXCOORD_0", surface.uvs)):
            if values is not None:
                attributes[name] = self.accessor(values.astype("<f4"))
        if surface.colours is not None:
            colours = np.rint(surface.colours * 65535).astype("<u2")
            attributes["COLOR_0"] = self.accessor(colours, normalized=True)
        if surface.paint not in self._paints:
            self._paints[surface.paint] = self.add("materials", **self._material(surface.paint))
        material = self._paints[surface.paint]
        return {"attributes": attributes, "indices": indices, "material": material}

    def _material(self, paint: Paint) -> dict[str, object]:
        base: dict[str, object] = {"baseColorFactor": paint.colour, "metallicFactor": 0}
        material: dict[str, object] = {"pbrMetallicRoughness": base, "alphaMode": paint.alpha_mode}
        material["doubleSided"] = paint.is_double_sided
        if paint.texture:
            base["baseColorTexture"] = self._texture(paint.texture)
        if any(paint.glow):
            material["emissiveFactor"] = paint.glow
            if paint.glow_texture:
                material["emissiveTexture"] = self._texture(paint.glow_texture)
        if paint.alpha_mode == "MASK":
            material["alphaCutoff"] = paint.alpha_cutoff
        if paint.is_unlit:
            material["extensions"] = {_UNLIT: {}}
        return material

    def _texture(self, texture: Texture) -> dict[str, int]:
        if (picture := texture.picture) not in self._pictures:
            image = {"bufferView": self.view(picture.data), "mimeType": picture.mime_type}
            self._pictures[picture] = self.add("images", **image)
        filters = materials.LINEAR, materials.LINEAR_MIPMAPS
        if texture.is_pixelated:
            filters = materials.NEAREST, materials.NEAREST_MIPMAPS
        if not texture.has_mipmaps:
            filters = filters[0], filters[0]
        keys = "magFilter", "minFilter", "wrapS", "wrapT"
        sampler = self.add("samplers", **dict(zip(keys, filters + texture.wraps, strict=True)))
        source = self._pictures[picture]
        return {"index": self.add("textures", source=source, sampler=sampler)}


def _placed(placement: Floats) -> dict[str, object]:
    if (placement[:3, :3] == np.eye(3)).all():
        return {"translation": placement[:3, 3].tolist()}
    return {"matrix": placement.T.ravel().tolist()}
