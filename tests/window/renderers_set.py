"""Runs in the engine, for test_renderers.py: it saves a picture of each thing that the kit draws.

The scenery is unshaded, because each renderer has its own lighting.
"""

import numpy as np

import godot
from addons.constrictor_kit.compass_strip import CompassStrip
from addons.constrictor_kit.network_debugger import NetworkDebugger
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.sketch import Sketch, flat_material
from godot import Color, Node3D, RenderingServer, Vector2, Vector3, exposed, load

RADIUS_M = 30


def add(parent, node, **values):
    for name, value in values.items():
        setattr(node, name, value)
    parent.add_child(node)
    return node


@exposed
class RenderersSet(Node3D):
    async def _ready(self):
        renderer = RenderingServer.get_current_rendering_method()
        print("drawn by", renderer)
        self.build_scenery()
        zone = add(self, ShrinkingZone(), radius_m=RADIUS_M, seed=3, driven=True)
        zone.start()
        zone.advance(1)
        wall, ring, tint = (
            add(self, load(f"res://addons/constrictor_kit/{name}.tscn").instantiate(), zone=zone)
            for name in ("zone_wall", "zone_ring", "zone_tint")
        )
        for node in (wall, ring, tint):
            node.set_process(False)
            node.hide()
        await self.picture("nothing", self.camera)
        wall.redraw()
        await self.picture("wall", wall)
        ring.redraw(Vector3(0, 0, 70), Vector3(5, 5, 1))
        await self.picture("ring", ring)
        tint.redraw(Vector3(99, 0, 0), 10)
        await self.picture("tint", tint)
        await self.picture("compass", add(self, CompassStrip(), size=Vector2(900, 60)))
        await self.picture("sketch", self.sketch())
        await self.picture("panel", add(self, NetworkDebugger(), lag_ms=200), frames=4)
        self.camera.position = Vector3(0, 60, 70)
        self.camera.look_at(Vector3())
        await self.picture("nothing from above", self.camera)
        await self.picture("wall from above", wall)
        self.camera.set_orthogonal(80, 0.05, 4000)
        await self.picture("nothing in plan", self.camera)
        await self.picture("wall in plan", wall)
        if renderer != "forward_plus":  # There, MSAA crashes Mesa 22.3 even in an empty project.
            self.get_viewport().msaa_3d = godot.Viewport.MSAA_4X
            await self.picture("wall with MSAA", wall)
        self.get_tree().quit()

    def build_scenery(self):
        sky = godot.Environment()
        sky.background_mode, sky.background_color = sky.BG_COLOR, Color(0.55, 0.7, 0.9)
        self.camera = add(self, godot.Camera3D(), environment=sky)
        self.camera.position = Vector3(0, 3, 12 - RADIUS_M)
        for place, size, colour in (
            (Vector3(0, -0.5, 0), Vector3(120, 1, 120), Color(0.3, 0.45, 0.25)),
            (Vector3(-8, 2, -29), Vector3(4, 4, 6), Color(0.85, 0.75, 0.55)),
            (Vector3(3, 1, -25), Vector3(2, 2, 2), Color(0.7, 0.25, 0.2)),
            (Vector3(14, 5, -42), Vector3(10, 10, 6), Color(0.08, 0.09, 0.12)),
        ):
            box = godot.BoxMesh()
            box.size, box.material = size, flat_material(colour)
            node = add(self, godot.MeshInstance3D(), mesh=box, position=place)
            node.add_to_group("compass_markers")

    def sketch(self):
        """It is opaque: Compatibility blends in sRGB, and the others in linear light."""
        sketch = Sketch(self)
        corners = np.array([(-9.0, 0, -30), (9, 0, -30), (0, 9, -30)])
        sketch.triangles(corners * (0.3, 0.3, 1), np.tile((1, 0.5, 0, 1), (3, 1)))
        sketch.lines(corners, np.roll(corners, 1, axis=0), (0.62, 0.33, 1, 1), 8)
        sketch.lines(corners[:1], np.array([(3.0, 0, 0)]), (0.3, 0.9, 0.4, 1), 8)
        sketch.dots(corners, (1, 0.3, 0.25, 1), 30)
        sketch.text(corners.mean(axis=0), "A caption", (1, 0.8, 0.25, 1))
        sketch.show()
        return sketch.node

    async def picture(self, name, node, frames=2):
        node.show()
        for _ in range(frames):
            await RenderingServer.frame_post_draw
        folder = godot.OS.get_cmdline_user_args()[0]
        self.get_viewport().get_texture().get_image().save_png(f"{folder}/{name}.png")
        node.hide()
