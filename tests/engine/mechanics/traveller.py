"""Runs the real client through a lost link and a change of map, and prints what its zones hold."""

import json

from constrictor.config.command_line import parse
from godot import OS, SceneTree, exposed, load


def say(what, *values):
    print("heard", json.dumps(["script", what, *values], default=list))


@exposed
class Traveller(SceneTree):
    async def _initialize(self):
        scene = load("res://scenes/headless_client.tscn").instantiate()
        scene.options = parse(OS.get_cmdline_user_args())
        self.client = client = scene.get_node("Client")
        self.world = client.get_node("World")
        self.world.loaded.connect(self.hear_map)
        self.root.add_child(scene)
        await self.compare()
        client._connection._lose("The test cut the link.")
        await self.compare()
        print("rejoined")
        await self.world.loaded
        await self.compare()
        client.leave()

    def hear_map(self):
        self.zone = zone = self.world.find_child("SafeZone", True, False)
        say("story", zone.get_circle().z)
        zone.phase_announced.connect(lambda phase: say("story", phase))
        zone.stopped.connect(lambda: say("story", "stopped"))

    async def compare(self):
        while not (self.client.session and self.client.get_node("SafeZone").is_running()):
            await self.process_frame
        say("next", self.zone.get_next_circle(), self.client.get_node("SafeZone").secret.hex())
