from godot import *


@exposed(tool=True)
class Game(Node3D):
    finished = signal()
    export_group("Round")
    apple_count = export(int, default=12, range=(1, 50))
    random_seed = export(int, default=6)
    picker = onready("Picker")
    ledger = onready("Ledger")
    apple_scene = preload("apple.tscn")

    @export_tool_button("Reseed")
    def reseed(self):
        self.random_seed += 1

    async def _ready(self):
        if Engine.is_editor_hint():
            return
        self.random = RandomNumberGenerator.new()
        self.drops = {}
        self.dusk = 0.0
        self.reseed()
        self.random.seed = self.random_seed
        self.ledger.milestone.connect(self.picker.dash)
        self.create_tween().tween_property(self, "dusk", 1.0, duration=9.0)
        for number in range(self.apple_count):
            await self.get_tree().create_timer(0.3, process_in_physics=True).timeout
            self.drop(number)
        self.ledger.title = await self.wait_for_last_apple()
        self.finished.emit()

    def drop(self, number):
        apple = self.apple_scene.instantiate()
        if number % 3 == 0:
            apple.set_script(load("res://orchard/golden_apple.py"))
            apple.worth += number
        column = self.random.randi_range(-3, 3)
        self.drops[column, number % 2] = number
        apple.position.x = column
        apple.transform.origin.y += 4
        apple.body_entered.connect(self.on_caught.bind(apple))
        self.add_child.call_deferred(apple, True)

    def on_caught(self, body, apple):
        self.announce.rpc(apple.worth, Vector2i(roundi(body.position.x), 0))
        apple.queue_free()

    @rpc("authority", "call_local")
    def announce(self, worth, cell):
        self.ledger.add(worth, note="caught")
        self.ledger.cells[cell] = self.ledger.cells.get(cell, 0) + 1

    async def wait_for_last_apple(self):
        while self.get_tree().get_node_count_in_group("apples"):
            await self.get_tree().physics_frame
        return f"{await self.ledger.close()} points"
