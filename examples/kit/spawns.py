"""Drag the enemies about, and watch which spawn points stay hidden from them."""

import godot
from addons.constrictor_kit.spawn_picker import SpawnPicker
from addons.constrictor_kit.stand_in_enemy import StandInEnemy
from godot import Label, Node3D, Plane, Vector2, Vector3, export, exposed

GROUND = Plane(Vector3.UP, 0)
REACH_M = 2.5


@exposed
class Spawns(Node3D):
    picker = export(SpawnPicker)
    camera = export(godot.Camera3D)
    newcomer = export(Node3D)
    verdict = export(Label)
    dragged: Node3D | None = None

    def respawn(self) -> None:
        """This one call is all that a game needs."""
        point = self.picker.pick(StandInEnemy.all_near(self))
        if point:
            self.newcomer.global_position = point.global_position
            self.newcomer.show()

    def on_picked(self, point: Node3D, seen: bool) -> None:
        reason = (
            "No point is hidden, so the farthest serves" if seen else "Out of every enemy's sight"
        )
        self.verdict.text = f"{reason}: {point.name}"

    def _unhandled_input(self, event: godot.InputEvent) -> None:
        if isinstance(event, godot.InputEventMouseButton):
            pointed = self.ground_under(event.position)
            enemies = StandInEnemy.all_near(self)
            nearest = min(enemies, key=lambda enemy: enemy.position.distance_to(pointed))
            is_held = event.pressed and nearest.position.distance_to(pointed) < REACH_M
            self.dragged = nearest if is_held else None
        elif isinstance(event, godot.InputEventMouseMotion) and self.dragged:
            self.dragged.position = self.ground_under(event.position)

    def ground_under(self, pixel: Vector2) -> Vector3:
        start = self.camera.project_ray_origin(pixel)
        return GROUND.intersects_ray(start, self.camera.project_ray_normal(pixel)) or Vector3()
