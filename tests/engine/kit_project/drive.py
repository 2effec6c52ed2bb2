"""Drives every node offline, and prints what it saw. drive.gd does the same from GDScript."""

import json
from collections import Counter

from addons.constrictor_kit.compass_strip import CompassStrip
from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_picker import SpawnPicker
from addons.constrictor_kit.zone_phase import ZonePhase
from godot import Marker3D, Node3D, ResourceLoader, SceneTree, Time, Vector2, Vector3, exposed

seen = {}


def until_emitted(signal):
    calls = []
    signal.connect(lambda: calls.append(True))
    while not calls:
        yield


@exposed
class Drive(SceneTree):
    def _initialize(self):
        self.yard = ResourceLoader.load("res://checks/yard.tscn").instantiate()
        self.root.add_child(self.yard)
        self.steps = self.drive()

    def _process(self, delta):
        return next(self.steps, True) is True

    def add(self, node, **values):
        for name, value in values.items():
            setattr(node, name, value)
        self.yard.add_child(node)
        return node

    def drive(self):
        yield from self.drive_clock()
        yield from self.drive_zone()
        yield from self.drive_route()
        yield from self.drive_looks()
        self.drive_picker()
        self.drive_timer()
        yield from self.drive_compass()
        print("seen", json.dumps(seen, default=list))

    def drive_clock(self):
        clock = self.clock = self.add(NetworkClock())
        yield from until_emitted(clock.synced)
        seen["clock"] = [Time.get_ticks_usec() / 1e6, clock.now(), Time.get_ticks_usec() / 1e6]
        fed, now = self.add(NetworkClock(), ping_interval_s=0), Time.get_ticks_usec() / 1e6
        fed.feed(now + 1000, now - 0.02)
        seen["fed_before"] = fed.is_synced()
        yield from until_emitted(fed.synced)
        seen["fed"] = [fed.now() - clock.now(), fed.round_trip()]

    def drive_zone(self):
        phases = [ZonePhase.of(share, 0.1, 0.2, 10) for share in (0.5, 0.2, 0)]
        zone = self.zone = self.add(ShrinkingZone(), clock=self.clock, phases=phases, seed=7)
        zone.placement, zone.ground_mask, zone.hurt_interval_s = "disc", 2, 0.05
        seen.update(phases=[], circles=[], hurt=Counter())
        zone.phase_announced.connect(seen["phases"].append)
        zone.phase_announced.connect(lambda _: seen["circles"].append(zone.get_next_circle()))
        zone.hurt.connect(lambda node, damage: seen["hurt"].update({node.name: damage}))
        seen["contains"] = [zone.contains(Vector3(99, 500, 0)), zone.contains(Vector3(101, 0, 0))]
        began = self.clock.now()
        zone.start()
        while zone.get_circle().z > 0 or len(seen["hurt"]) < 2:
            yield
        seen["zone_s"] = self.clock.now() - began
        zone.stop()
        zone.target_group = "nobody"
        seen["after_stop"] = [zone.is_running(), zone.get_phase(), zone.get_circle()]

    def drive_route(self):
        route = self.add(DropRoute(), clock=self.clock, zone=self.zone, speed_m_per_s=500)
        route.add_child(seat := Node3D())
        route.start()
        seen["route"] = [seat.global_position, route.get_velocity(), -route.basis.z]
        yield from until_emitted(route.arrived)
        seen["arrival"] = [seat.global_position, route.progress(), route.is_flying()]

    def drive_looks(self):
        wall, ring, tint = (
            self.add(
                ResourceLoader.load(f"res://addons/constrictor_kit/zone_{name}.tscn").instantiate()
            )
            for name in ("wall", "ring", "tint")
        )
        wall.zone = ring.zone = tint.zone = self.zone
        tint.subject = self.yard.get_node("Outside")
        self.zone.phases[0].wait_s = 1000
        self.zone.start()
        while not tint.visible:
            yield
        next_circle = ring.material.get_shader_parameter("next_circle")
        seen["looks"] = [wall.visible, wall.scale.x, next_circle]

    def drive_picker(self):
        picker = self.add(SpawnPicker(), zone=self.zone, choices=1)
        enemies = [self.yard.get_node("Inside")]
        seen["picks"] = [picker.pick(enemies)]
        for x in (3, -60, 20, 40, 140):
            picker.add_child(marker := Marker3D())
            marker.name, marker.position = str(x), Vector3(x, 0, 0)
        picker.picked.connect(lambda marker, is_seen: seen["picks"].append([marker.name, is_seen]))
        seen["verdicts"] = picker.judge(enemies)
        seen["picked"] = picker.pick(enemies).name
        picker.collision_mask = 2
        picker.pick(enemies)
        picker.visibility_m = 30
        picker.pick(enemies, [picker.get_node("-60")])

    def drive_timer(self):
        timer = self.add(FireTimer())
        seen.update(shots=[timer.step(0, True)], fired=[])
        timer.fired.connect(seen["fired"].append)
        seen["shots"] += [timer.step(0.5, held) for held in (True, True, True, True, False)]
        timer.interval_s, timer.catch_up_s = 100, 200
        seen["allowed"] = [timer.allow(claim) for claim in (-5, "many", 1000, 1)]

    def drive_compass(self):
        camera = self.yard.get_node("Camera")
        camera.rotation_degrees = Vector3(0, -60, 0)
        strip = self.add(CompassStrip(), camera=camera, span_deg=120, size=Vector2(600, 54))
        while not strip.get_marker_offsets():
            yield
        seen["compass"] = [strip.get_heading(), strip.get_marker_offsets()[0]]
