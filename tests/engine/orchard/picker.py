from godot import *


@exposed
class Picker(CharacterBody3D):
    speed = export(float, default=5.0)

    def _physics_process(self, delta):
        self.velocity.x = Input.get_axis("ui_left", "ui_right") * self.speed
        self.velocity.y -= 20 * delta
        if self.position.y <= 0:
            self.position.y = 0
            self.velocity.y = 7 if Input.is_action_pressed("ui_accept") else 0
        ahead = self.velocity
        ahead.y = 0
        if ahead:
            self.rotation.y = lerp_angle(self.rotation.y, -signf(ahead.x) * PI / 2, weight=0.2)
        self.move_and_slide()

    async def dash(self):
        self.speed *= 2
        await self.get_tree().create_timer(0.5).timeout
        self.speed /= 2
