"""Runs the real server or client, and prints all that its mechanics' nodes signal and answer."""

import json

from constrictor.config.command_line import parse
from constrictor.shared.commands import FIRE, Intent
from godot import OS, Node3D, SceneTree, Vector3, exposed, load

SCENES = {"server": "res://scenes/server.tscn", "join": "res://scenes/headless_client.tscn"}
ASK_EVERY_US = 200_000
PICK_AT_RADIUS_M = 30
STOP_AFTER_US, RESTART_AFTER_US = 1_500_000, 3_000_000


def say(source, what, *values):
    print("heard", json.dumps([source, what, *values], default=list))


@exposed
class Listener(SceneTree):
    def _initialize(self):
        options = parse(OS.get_cmdline_user_args())
        scene = load(SCENES[options.command]).instantiate()
        scene.options, self.asked_us, self.starts_us = options, 0, []
        self.home = home = scene if options.command == "server" else scene.get_node("Client")
        self.zone, world = home.get_node("SafeZone"), home.get_node("World")
        self.hear_zone("zone", self.zone)
        world.loaded.connect(
            lambda: self.hear_zone("map's zone", world.find_child("SafeZone", True, False))
        )
        home.get_node("Shooting").fired.connect(lambda *args: say("shooting", "fired", *args))
        if home is scene:
            self.serve(world)
        else:
            self.play(scene)
        self.root.add_child(scene)

    def serve(self, world):
        self.respawner, self.errands = self.home.get_node("Respawner"), self.run_errands()
        self.hear_respawner("respawner", self.respawner)
        world.loaded.connect(
            lambda: self.hear_respawner(
                "map's respawner", world.find_child("Respawner", True, False)
            )
        )
        self.zone.phase_announced.connect(
            lambda phase: phase or self.starts_us.append(self.zone.now_us())
        )
        self.home.ticked.connect(lambda _: self.take_turn())

    def play(self, scene):
        scene.command = lambda view: Intent(FIRE).command()
        clock = self.home.get_node("ClockSync")
        clock.synced.connect(lambda: say("clock", "synced", clock.is_synced()))
        clock.jumped.connect(lambda: say("clock", "jumped"))
        self.errands = self.run_client_errands(clock)
        scene.ready.connect(lambda: self.home.framed.connect(self.take_turn))
        self.zone.phase_announced.connect(lambda _: (self.zone.stop(), self.zone.start()))
        self.zone.phase_announced.connect(
            lambda _: say(
                "clock", "asked", clock.now(), self.zone.now_us() / 1e6, clock.round_trip()
            )
        )

    def hear_zone(self, source, zone):
        def hurt(node, damage):
            place = node.global_position
            say(source, "hurt", node.get_meta("player"), damage, zone.contains(place), place)
            state = self.home.host.match.state
            assert place.is_equal_approx(Vector3(*state.position_of(node.get_meta("player"))))

        zone.phase_announced.connect(
            lambda phase: say(source, "phase_announced", phase, zone.get_next_circle())
        )
        zone.stopped.connect(lambda: say(source, "stopped", zone.is_running()))
        zone.hurt.connect(hurt)

    def hear_respawner(self, source, respawner):
        self.is_own_pick = False
        respawner.picked.connect(
            lambda marker, seen: say(
                source, "own pick" if self.is_own_pick else "picked", marker.global_position, seen
            )
        )

    def take_turn(self):
        self.ask_zone()
        next(self.errands, None)

    def ask_zone(self):
        zone = self.zone
        if zone.is_running() and zone.now_us() >= self.asked_us + ASK_EVERY_US:
            self.asked_us, (x, z, radius_m) = zone.now_us(), zone.get_circle()
            answers = {
                "t": zone.now_us() / 1e6,
                "phase": zone.get_phase(),
                "circle": zone.get_circle(),
                "next": zone.get_next_circle(),
                "is_shrinking": zone.is_shrinking(),
                "is_starting": zone.is_starting(),
                "time_left": zone.time_left(),
                "contains": [
                    zone.contains(Vector3(x + radius_m + gap, 9, z)) for gap in (-0.01, 0.01)
                ],
            }
            say("zone", "asked", answers)

    def use_respawner(self, respawner):
        """Stand an enemy on the point that is nearest to the middle of the zone."""
        points, enemy, (x, z, _) = respawner.get_points(), Node3D(), self.zone.get_circle()
        self.home.add_child(enemy)
        taken = min(points, key=lambda point: point.global_position.distance_to(Vector3(x, 0, z)))
        enemy.global_position, self.is_own_pick = taken.global_position, True
        verdicts, picked = respawner.judge([enemy]), respawner.pick([enemy])
        self.is_own_pick = False
        inside = [self.zone.contains(point.global_position) for point in points]
        say("respawner", "asked", verdicts, inside, points.index(taken), points.index(picked))

    def run_client_errands(self, clock):
        """Use the map's respawner in the first match, and feed the clock a stamp of our own."""
        while not (self.zone.is_running() and self.zone.get_circle().z < PICK_AT_RADIUS_M):
            yield
        respawner = self.home.get_node("World").find_child("Respawner", True, False)
        self.hear_respawner("respawner", respawner)
        self.use_respawner(respawner)
        fed, feed = [], clock.estimate.feed
        clock.estimate.feed = lambda *args: (fed.append(args[1]), feed(*args))
        clock.feed(stamp_s := clock.now() - 0.01)
        del clock.estimate.feed
        say("clock", "fed", fed, round(stamp_s * 1e6), self.home.session.clock is clock.estimate)

    def run_errands(self):
        """Use the respawner in the first match. Stop and restart the zone in the second."""
        while not (self.starts_us and self.zone.get_circle().z < PICK_AT_RADIUS_M):
            yield
        self.use_respawner(self.respawner)
        say("zone", "rpcs", self.zone.get_node_rpc_config() or {})
        for after_us, call in (
            (STOP_AFTER_US, self.zone.stop),
            (RESTART_AFTER_US, self.zone.start),
        ):
            while len(self.starts_us) < 2 or self.zone.now_us() < self.starts_us[1] + after_us:
                yield
            call()
