"""Reads what the game draws of a material: its colour, its glow and its transparency.

The game's light has no reflections, in which metal would be black, so every surface is matt.
"""

import math
from typing import NamedTuple

import numpy as np

from constrictor.maps.gltf import pictures
from constrictor.maps.gltf.document import Document, Entry, check_size
from constrictor.maps.level import (
    REPEAT,
    TEXTURE_SIDE_MAX,
    WRAPS,
    Paint,
    Picture,
    Texture,
    check_limit,
)
from constrictor.maps.survey import MapError
from constrictor_kit.arrays import Floats

NEAREST, LINEAR, NEAREST_MIPMAPS, LINEAR_MIPMAPS = 9728, 9729, 9986, 9987
_UNPAINTED = (0.6, 0.6, 0.6, 1.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)


class UvMapping(NamedTuple):
    """Which texture coordinates a material uses, and the (3, 2) matrix that they go through."""

    attribute: str
    matrix: Floats


class Materials:
    def __init__(self, document: Document, notes: list[str]) -> None:
        self._document, self._notes = document, notes
        self._known: dict[int, tuple[Paint, UvMapping | None]] = {}
        self._pictures: dict[int, Picture | None] = {}
        self._plain = {False: Paint(_UNPAINTED), True: Paint()}
        self._pixels = self._bytes = 0

    def of(self, primitive: Entry) -> tuple[Paint, UvMapping | None]:
        if "material" not in primitive:
            return self._plain["COLOR_0" in primitive.child("attributes")], None
        if (index := primitive.whole("material")) not in self._known:
            check_limit("materials", len(self._known) + 1)
            self._known[index] = self._read(self._document.root.item("materials", index))
        return self._known[index]

    def _read(self, material: Entry) -> tuple[Paint, UvMapping | None]:
        base, word = material.child("pbrMetallicRoughness"), "baseColor"
        if (older := material.extension("KHR_materials_pbrSpecularGlossiness")).fields:
            base, word = older, "diffuse"
        uses = base.child(f"{word}Texture"), material.child("emissiveTexture")
        texture, glow_texture = map(self._texture, uses)
        glow = material.numbers("emissiveFactor", (0.0, 0.0, 0.0))
        mode = material.text("alphaMode")
        paint = Paint(
            colour=_shares(base.numbers(f"{word}Factor", _WHITE)),
            texture=texture,
            glow=_shares(glow) if glow_texture or not uses[1].fields else Paint.glow,
            glow_texture=glow_texture,
            alpha_mode=mode if mode in ("MASK", "BLEND") else "OPAQUE",
            alpha_cutoff=_shares((material.number("alphaCutoff", 0.5),))[0],
            is_double_sided=material.flag("doubleSided"),
            is_unlit="KHR_materials_unlit" in material.child("extensions"),
        )
        return paint, _mapping(uses[texture is None]) if texture or glow_texture else None

    def _texture(self, use: Entry) -> Texture | None:
        if not use.fields:
            return None
        root = self._document.root
        if "source" not in (texture := root.item("textures", use.whole("index"))):
            self._notes.append(f"{texture.path}, which is neither PNG nor JPEG")
            return None
        if (source := texture.whole("source")) not in self._pictures:
            self._pictures[source] = self._picture(root.item("images", source))
        if (picture := self._pictures[source]) is None or "sampler" not in texture:
            return picture and Texture(picture)
        sampler = root.item("samplers", texture.whole("sampler"))
        wraps = (sampler.whole(key, 0) for key in ("wrapS", "wrapT"))
        across, down = (wrap if wrap in WRAPS else REPEAT for wrap in wraps)
        near, far = sampler.whole("magFilter", 0), sampler.whole("minFilter", 0)
        return Texture(picture, near == NEAREST, (across, down), far not in (NEAREST, LINEAR))

    def _picture(self, image: Entry) -> Picture | None:
        document = self._document
        if "uri" in image:
            data = document.contents(image)
        else:
            data = document.view(image.whole("bufferView"))
        self._bytes += len(data)
        check_size(self._bytes)  # Many images may name the same bytes.
        try:
            picture, width, height = pictures.measure(bytes(data))
        except ValueError as fault:
            self._notes.append(f"{image.path}, which {fault}")
            return None
        if not 0 < min(width, height) <= max(width, height) <= TEXTURE_SIDE_MAX:
            raise MapError(
                f"its texture {image.path} is {width:,} by {height:,} pixels, "
                f"and the limit is {TEXTURE_SIDE_MAX:,} a side"
            )
        self._pixels += width * height
        check_limit("texture pixels", self._pixels)
        return picture


def _mapping(use: Entry) -> UvMapping:
    change = use.extension("KHR_texture_transform")
    (wide, high), turn = change.numbers("scale", (1.0, 1.0)), change.number("rotation", 0.0)
    cos, sin, offset = math.cos(turn), math.sin(turn), change.numbers("offset", (0.0, 0.0))
    matrix = np.array([(wide * cos, -wide * sin), (high * sin, high * cos), offset])
    return UvMapping(f"TEXCOORD_{change.whole('texCoord', use.whole('texCoord', 0))}", matrix)


def _shares(values: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(min(max(value, 0.0), 1.0) for value in values)
