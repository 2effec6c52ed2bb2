"""A node script for mypy to read. It is never run."""

from typing import assert_type

import numpy as np

from godot import (
    KEY_W,
    Input,
    InputEvent,
    Label,
    Node3D,
    PackedScene,
    Vector3,
    export,
    exposed,
    load,
    onready,
    rpc,
    signal,
)


@exposed
class Walker(Node3D):
    speed = export(float, default=1.0)
    target = export(Node3D)
    arrived = signal()
    sign = onready("Sign", Label)

    def _process(self, delta: float) -> None:
        assert_type(self.speed, float)
        assert_type(self.target.global_transform * Vector3.UP, Vector3)
        assert_type(self.get_node_as("Name", Label).text, str)
        assert_type(Input.mouse_mode, int)
        if Input.is_key_pressed(KEY_W):
            self.position += 2 * Vector3(np.float32(1), 0, 0) * self.speed * delta
        self.arrived.connect(self.queue_free)
        self.speed = "fast"  # mistake
        self.position = 3  # mistake
        self.add_child("child")  # mistake
        self.get_node_or_null("Name").free()  # mistake
        self.hurt("badly")  # mistake

    async def _ready(self) -> None:
        await self.get_tree().create_timer(time_sec=1).timeout
        assert_type(self.sign, Label)
        assert_type(load("mob.tscn", PackedScene), PackedScene)
        self.hurt.rpc_id(1, 5)
        self.hurt.rpc("badly")  # mistake
        self.get_child(index=0)  # mistake

    def _input(self, event: Label) -> None: ...  # mistake

    def _unhandled_input(self, event: InputEvent) -> None: ...

    @rpc("any_peer", "reliable")
    def hurt(self, damage: int) -> None: ...

    @rpc("anypeer")  # mistake
    def heal(self) -> None: ...
