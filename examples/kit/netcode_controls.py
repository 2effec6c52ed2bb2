"""The keys and the mouse. Until one is pressed, it runs to and fro and shoots by itself."""

import godot
from godot import Input, Node, Node3D, Plane, Vector2, Vector3, export, exposed

LEFT, RIGHT = (godot.KEY_A, godot.KEY_LEFT), (godot.KEY_D, godot.KEY_RIGHT)
UP, DOWN = (godot.KEY_W, godot.KEY_UP), (godot.KEY_S, godot.KEY_DOWN)
JUMP = (godot.KEY_SPACE,)
ROUTE = (0, 0, 1, 1, 0, -1, -1)
"""East or west, for each second."""
CHEST = Plane(Vector3.UP, 1)


def is_held(keys: tuple[int, ...]) -> bool:
    return any(map(Input.is_physical_key_pressed, keys))


@exposed
class NetcodeControls(Node):
    camera = export(godot.Camera3D)
    enemy = export(Node3D)

    is_automatic = True
    has_clear_shot = is_clicking = False
    time_s = 0.0

    def get_walk(self) -> Vector2:
        if self.is_automatic:
            return Vector2(ROUTE[int(self.time_s) % len(ROUTE)], 0)
        return Vector2(is_held(RIGHT) - is_held(LEFT), is_held(DOWN) - is_held(UP))

    def is_jumping(self) -> bool:
        return 2.5 < self.time_s % len(ROUTE) < 2.7 if self.is_automatic else is_held(JUMP)

    def get_aim(self) -> Vector3:
        if self.is_automatic:
            return self.enemy.position
        pixel = self.get_viewport().get_mouse_position()
        start, way = self.camera.project_ray_origin(pixel), self.camera.project_ray_normal(pixel)
        return CHEST.intersects_ray(start, way) or way * 100

    def is_firing(self) -> bool:
        """A click counts once, however short it was, and then for as long as it is held."""
        was_clicking = self.is_clicking
        self.is_clicking &= Input.is_mouse_button_pressed(godot.MOUSE_BUTTON_LEFT)
        return self.has_clear_shot if self.is_automatic else was_clicking

    def _process(self, delta: float) -> None:
        self.time_s += delta

    def _input(self, event: godot.InputEvent) -> None:
        """A mouse button comes here only if it was pressed over this view."""
        if isinstance(event, godot.InputEventMouseButton):
            if event.pressed and event.button_index == godot.MOUSE_BUTTON_LEFT:
                self.is_automatic, self.is_clicking = False, True
        elif is_held(LEFT + RIGHT + UP + DOWN + JUMP):
            self.is_automatic = False
