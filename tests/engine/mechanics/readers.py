"""Runs the window's scene, and prints what draws the zone once that is closing."""

import json

from constrictor.config.command_line import parse
from godot import OS, SceneTree, exposed, load


@exposed
class Readers(SceneTree):
    async def _initialize(self):
        app = load("res://scenes/app.tscn").instantiate()
        app.options = parse(OS.get_cmdline_user_args())
        self.root.add_child(app)
        zone = app.get_node("Client/SafeZone")
        while not (zone.is_shrinking() and zone.get_circle().z < 40):
            await self.process_frame
        await self.process_frame  # It comes before any node's, so all have drawn the same frame.
        home = app.get_node("Viewer" if app.options.command == "replay" else "MatchScreen")
        hud, scene = home.get_node("%Hud"), app.get_node("MatchScreen/Presentation")
        wall, minimap = scene.get_node("ZoneWall"), hud.get_node("%Minimap")
        readers = wall, minimap, scene.get_node("Overlay/Lens"), hud.get_node("%Status")
        drawn = {
            "reads_it": [reader.zone == zone for reader in readers],
            "circle": zone.get_circle(),
            "wall": [wall.position.x, wall.position.z, wall.scale.x],
            "minimap": minimap.material.get_shader_parameter("circle"),
        }
        print("drawn", json.dumps(drawn, default=list))
        app.quit()
