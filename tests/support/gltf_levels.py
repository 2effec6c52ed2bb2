"""Levels written as glTF from the specification, with none of the game's own code."""

import base64
import json
import struct
import zlib

import numpy as np

CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE = np.array([face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))])
TOP = CUBE[6:8]
CODES = {"u1": 5121, "<i2": 5122, "<u2": 5123, "<u4": 5125, "<f4": 5126}
AWAY = np.array([700.0, -40.0, -1500.0])
"""Where the yard's floor has its middle."""


def png(pixels, claimed=None) -> bytes:
    height, width, _ = pixels.shape
    rows = b"".join(b"\0" + row.tobytes() for row in pixels.astype(np.uint8))
    header = struct.pack(">IIBBBBB", *(claimed or (width, height)), 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"tEXtBy\0me", b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = b""

    def add(self, key, **entry):
        self.json.setdefault(key, []).append(entry)
        return len(self.json[key]) - 1

    def view(self, data, **more):
        at, self.binary = len(self.binary), self.binary + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=at, byteLength=len(data), **more)

    def accessor(self, values, kind="<f4", **more):
        rows = np.asarray(values, kind).reshape(len(values), -1)
        shape = {"type": ("SCALAR", "VEC2", "VEC3", "VEC4")[rows.shape[1] - 1], "count": len(rows)}
        view = self.view(rows.tobytes())
        return self.add("accessors", bufferView=view, componentType=CODES[kind], **shape, **more)

    def mesh(self, vertices=CORNERS, faces=CUBE, attributes=None, **primitive):
        attributes = {"POSITION": self.accessor(vertices), **(attributes or {})}
        indices = self.accessor(np.ravel(faces), "<u2")
        return self.add(
            "meshes", primitives=[{"attributes": attributes, "indices": indices, **primitive}]
        )

    def paint(self, colour=(1, 1, 1), picture=None):
        base = {"baseColorFactor": [*colour, 1]}
        if picture:
            image = self.add("images", bufferView=self.view(picture), mimeType="image/png")
            base["baseColorTexture"] = {"index": self.add("textures", source=image)}
        return self.add("materials", pbrMetallicRoughness=base)

    def node(self, name, at=(0, 0, 0), parent=None, **fields):
        index = self.add("nodes", name=name, translation=np.asarray(at, float).tolist(), **fields)
        if parent is None:
            self.json["scenes"][0]["nodes"].append(index)
        else:
            self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def glb(self) -> bytes:
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}], **self.json}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def text(self, uri=None) -> str:
        uri = uri or f"data:application/gltf-buffer;base64,{base64.b64encode(self.binary).decode()}"
        buffers = [{"byteLength": len(self.binary), "uri": uri}]
        return json.dumps({**self.json, "buffers": buffers}, indent=1, ensure_ascii=False)


def yard(markers=False, noise_pixels=0) -> Gltf:
    """A 40 m platform with open edges, modelled in centimetres far from the origin.

    It has a mirrored block at x = 10, a one-sided wall at z = -10, and a bush at x = -10.
    """
    level = Gltf()
    checks = np.indices((8, 8)).sum(axis=0)[..., None] % 2 * (40, 40, 30) + (90, 140, 70)
    if noise_pixels:
        checks = np.random.default_rng(1).integers(60, 180, (noise_pixels, noise_pixels, 3))
    uvs = {"TEXCOORD_0": level.accessor((CORNERS[:, ::2] + 0.5) * 3)}
    floor = level.mesh(attributes=uvs, material=level.paint(picture=png(checks)))
    red, blue, green = (
        level.mesh(faces=faces, material=level.paint(colour))
        for faces, colour in ((CUBE, (0.8, 0.1, 0.1)), (TOP, (0.1, 0.2, 0.8)), (CUBE, (0, 0.5, 0)))
    )
    root = level.node("Root", AWAY, scale=[0.01] * 3)
    level.node("Floor", (0, -50, 0), root, mesh=floor, scale=[4000, 100, 4000])
    level.node("Block", (1000, 150, 0), root, mesh=red, scale=[-400, 300, 400])
    upright = [0.5**0.5, 0, 0, 0.5**0.5]
    level.node("Wall", (0, 150, -1000), root, mesh=blue, scale=[800, 1, 300], rotation=upright)
    level.node("Bush-nocol.001", (-1000, 100, 0), root, mesh=green, scale=[200] * 3)
    if markers:
        group = level.node("Spawns", parent=root)
        for number, x in enumerate((-1500, 1500)):
            level.node(f"Spawn.00{number}", (x, 100, 1500), group, mesh=red, scale=[50] * 3)
        level.node("spawn_in_the_block", (1000, 0, 0), root)
        level.node("hill", (0, 0, 500), root, extras={"radius_m": 3, "script": "res://x.py"})
        level.node("launch_volume", (0, 0, -1500), root, extras={"up_m_per_s": 12})
    return level
