"""Runs the real server, with handlers on its mechanics' nodes that do more than listen."""

import json

import numpy as np

from addons.constrictor_kit.zone_phase import ZonePhase
from constrictor.config.command_line import parse
from godot import OS, Marker3D, Node3D, ProjectSettings, SceneTree, Vector3, exposed, load
from scripts.mechanics.safe_zone import SafeZone


def say(what, *values):
    print("heard", json.dumps(["script", what, *values], default=list))


@exposed
class Meddler(SceneTree):
    def _initialize(self):
        habit, *arguments = OS.get_cmdline_user_args()
        self.server = server = load("res://scenes/server.tscn").instantiate()
        server.options = parse(arguments)
        self.zone, self.respawner = server.get_node("SafeZone"), server.get_node("Respawner")
        self.world = server.get_node("World")
        getattr(self, habit)()
        self.root.add_child(server)

    def in_map(self, name):
        return self.world.find_child(name, True, False)

    def blunder(self):
        """Nothing here may change the match. As shipped, a headless run ends at an error."""
        ProjectSettings.set_setting("python/exit_on_error_when_headless", False)

        def fail(*_):
            raise RuntimeError("a handler's mistake")

        def pick_again(marker, seen):
            self.respawner.pick([marker])

        def hear_map():
            self.in_map("SafeZone").hurt.connect(lambda node, _: node.free())
            self.in_map("Respawner").picked.connect(fail)

        zone, fired = self.zone, self.server.get_node("Shooting").fired
        for signal in (zone.announced, zone.phase_announced, zone.stopped, zone.hurt, fired):
            signal.connect(fail)
        self.respawner.picked.connect(pick_again, self.CONNECT_ONE_SHOT)
        self.world.loaded.connect(hear_map)

    def overrule(self):
        """Stop the zone as it announces, from the map and from the server, and start it again."""
        self.unspent = {"map", "server"}

        def stop_once(who, zone):
            if who in self.unspent:
                self.unspent.remove(who)
                zone.stop()

        def hear_map():
            zone = self.in_map("SafeZone")
            zone.phase_announced.connect(lambda _: stop_once("map", zone))

        def compare(_):
            if (match := self.server.host.match) and not match.result:
                if not match.state.zone == self.zone.shrink == self.in_map("SafeZone").shrink:
                    say("disagreed", match.state.tick)
                if match.state.tick % 30 == 0 and not self.zone.is_running():
                    self.zone.start()

        self.zone.announced.connect(lambda _: stop_once("server", self.zone))
        self.world.loaded.connect(hear_map)
        self.server.ticked.connect(compare)

    def loop(self):
        """Start the zone whenever it stops, which it also does between two matches."""
        self.zone.stopped.connect(self.zone.start)

    def lengthen(self):
        """Give the zone more phases than the rules have."""

        def restart(_):
            self.zone.phases = [ZonePhase.of(0.8 - 0.2 * n, 0.1, 0.1, 50) for n in range(4)]
            self.zone.start()

        self.zone.phase_announced.connect(restart, self.CONNECT_ONE_SHOT)

    def furnish(self):
        """Ask about each map as it loads. In a match, add a second zone, for a crate."""

        def ask():
            points = self.respawner.get_points()
            is_maps = all(self.world.is_ancestor_of(point) for point in points)
            say("loaded", self.in_map("SafeZone").get_circle().z, bool(points) and is_maps)

        def add_nodes(phase):
            level, zone, crate = self.in_map("SafeZone").get_parent(), SafeZone(), Node3D()
            zone.target_group, crate.position = "crates", Vector3(900, 0, 0)
            crate.add_to_group("crates")
            level.add_child(crate)
            level.add_child(zone)
            say("added", zone.get_phase())
            zone.hurt.connect(lambda node, damage: node == crate and say("crate", damage))
            far = np.array([7]), np.array([(900.0, 0, 0)])
            zone.hurt.connect(lambda node, _: node == crate and say("far", zone.hurt_players(*far)))

        def count_markers():
            zones = self.zone, self.in_map("SafeZone")
            say(
                "markers", sum(isinstance(x, Marker3D) for z in zones for x in z.get_children(True))
            )

        self.world.loaded.connect(ask)
        self.zone.phase_announced.connect(add_nodes, self.CONNECT_ONE_SHOT | self.CONNECT_DEFERRED)
        self.zone.stopped.connect(count_markers)
