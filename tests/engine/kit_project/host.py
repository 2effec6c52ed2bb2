"""Hosts level.tscn on loopback, and prints its truth each frame. A line on its input restarts."""

import json
import select
import sys

from addons.constrictor_kit.zone_phase import ZonePhase
from godot import ENetMultiplayerPeer, Engine, ResourceLoader, SceneTree, Time, exposed


@exposed
class Host(SceneTree):
    def _initialize(self):
        Engine.max_fps = 60
        self.peer = ENetMultiplayerPeer()
        self.peer.set_bind_ip("127.0.0.1")
        self.peer.create_server(0)
        self.get_multiplayer().multiplayer_peer = self.peer
        level = ResourceLoader.load("res://checks/level.tscn").instantiate()
        self.clock, self.zone, self.route = level.get_children()
        # In the second phase the far edge comes in at 15 m/s, as fast as any of the game's.
        self.zone.phases = [
            ZonePhase.of(*row) for row in ((0.9, 0, 0.2, 1), (0.15, 0, 100, 1), (0, 9, 9, 1))
        ]
        self.zone.phase_announced.connect(self.note_phase)
        self.root.add_child(level)

    def note_phase(self, phase):
        if self.route.progress() == 0 and phase == 1:
            self.route.start()
            print("late on port", self.peer.host.get_local_port())

    def _process(self, delta):
        before = Time.get_unix_time_from_system()
        circle, now = self.zone.get_circle(), self.clock.now()
        if self.route.is_flying():
            self.route._fly()
            row = [before, Time.get_unix_time_from_system(), now, *circle, *self.route.position]
            print("sample", json.dumps(row))
        if select.select([sys.stdin], [], [], 0)[0] and sys.stdin.readline():
            self.zone.phases = [ZonePhase.of(share, 0.1, 0.1, 1) for share in (0.5, 0.2, 0)]
            self.zone.phase_announced.connect(lambda phase: phase == 2 and self.zone.stop())
            self.zone.start()
        return False
