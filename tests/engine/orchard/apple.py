from godot import *


@exposed
class Apple(Area3D):
    worth = 1

    async def _ready(self):
        await self.get_tree().create_timer(2).timeout
        self.get_parent().ledger.missed.append(self.worth)
        self.queue_free()

    def _physics_process(self, delta):
        self.position.y -= 3 * delta
