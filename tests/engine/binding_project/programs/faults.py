"""Goes wrong in every way a script can, and must still reach its end."""

from godot import Node, Node2D, ResourceLoader, SceneTree, exposed, onready, start_coroutine


@exposed
class Clumsy(Node):
    def _ready(self):
        raise ValueError("in ready")

    def _process(self, delta):
        self.set_process(False)
        self.free()


@exposed
class Dreamer(Node):
    missing = onready("Nowhere")

    async def _enter_tree(self):
        await self.get_tree().process_frame
        await self.stumble()

    async def stumble(self):
        raise ValueError("after an await")


@exposed
class Faults(SceneTree):
    def _initialize(self):
        self.root.add_child(Clumsy())
        self.root.add_child(Dreamer())
        self.process_frame.connect(lambda: {}["in a callback"], self.CONNECT_ONE_SHOT)
        nodes = [Node2D(), Node(), Node()]
        paths = ["res://actors/turret.py", "res://unparsable.py", "res://library/expect.py"]
        for node, path in zip(nodes, paths, strict=True):
            node.set_script(ResourceLoader.load(path))
            node.free()
        self.create_timer(0.05).timeout.connect(self.finish)

    async def outlast(self):
        try:
            await self.create_timer(60).timeout
        finally:
            print("ended with the engine")

    def finish(self):
        print("still running")
        start_coroutine(self.outlast())
        self.quit()
