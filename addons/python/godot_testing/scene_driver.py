"""The `scene` fixture: what a test does to the scene tree. Every time here is simulated."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager
from types import MethodType
from typing import Any, TypeVar

import pytest

from godot import (
    Engine,
    Input,
    InputEventAction,
    InputMap,
    Node,
    PackedScene,
    Signal,
    load,
    start_coroutine,
)
from godot_testing.error_log import ErrorLog
from godot_testing.stepper import FrameStepper

PATIENCE_S = 10.0
_Node = TypeVar("_Node", bound=Node)
_Value = TypeVar("_Value")

__tracebackhide__ = True  # A failure is shown at the test's own line.


class SceneDriver:
    """Nothing moves until the test waits. It goes on at the end of a frame, after `_process`."""

    def __init__(self, stepper: FrameStepper, errors: ErrorLog) -> None:
        self._stepper, self._errors = stepper, errors
        self.tree = stepper.tree
        self.root = Node()
        """The parent of the test's nodes."""
        self.root.name = "Test"
        self.tree.root.add_child(self.root)

    def add(self, node: _Node, /, parent: Node | None = None, **properties: object) -> _Node:
        """Set the node's properties, and then put it in the tree."""
        for name, value in properties.items():
            if not hasattr(node, name):
                error = AttributeError(f"{type(node).__name__} has no property {name!r}")
                node.free()
                raise error
            setattr(node, name, value)
        (self.root if parent is None else parent).add_child(node)
        self._errors.check()
        return node

    def load(self, path: str, /, parent: Node | None = None, **properties: object) -> Any:
        """As `add`, for an instance of a scene."""
        return self.add(load(path, PackedScene).instantiate(), parent, **properties)

    def step(self, frames: int = 1) -> None:
        for _ in range(frames):
            self._stepper.finish_frame()
            self._errors.check()

    def tick(self, ticks: int = 1) -> None:
        """Go on as a physics tick begins, before `_physics_process`, to query a space."""
        for _ in range(ticks):
            self._stepper.begin_tick()
            self._errors.check()

    def frames(self, seconds: float) -> Iterator[float]:
        """Step frame by frame, and yield each one's delta. Pauses and time scales do not count."""
        ticks = max(round(seconds * Engine.physics_ticks_per_second), seconds > 0)
        end = Engine.get_physics_frames() + ticks
        while Engine.get_physics_frames() < end:
            self.step()
            yield self.tree.root.get_process_delta_time()

    def wait(self, seconds: float) -> None:
        for _ in self.frames(seconds):
            pass

    def until(self, condition: Callable[[], _Value | None], within_s: float = PATIENCE_S) -> _Value:
        """Step until the condition gives a true value, and return that."""
        return self._step_until(condition, within_s, "The condition was not met")

    def record(self, signal: Signal) -> list[Any]:
        """Return a list that gains what `await` would give, at each emission of the signal."""
        emissions: list[Any] = []

        def note(root: Node, *values: object) -> None:
            emissions.append(list(values) if len(values) > 1 else values[0] if values else None)

        signal.connect(MethodType(note, self.root))  # A node's method ends with the node.
        return emissions

    def wait_for(self, signal: Signal, within_s: float = PATIENCE_S) -> Any:
        """Step to the end of the frame in which it is emitted, and return what `await` would."""
        emissions = self.record(signal)
        failure = f"The signal {signal.get_name()} was not emitted"
        return self._step_until(lambda: emissions, within_s, failure)[0]

    def run(self, call: Coroutine[Any, Any, _Value], within_s: float = PATIENCE_S) -> _Value | None:
        """Step until a call of an `async def` has ended, and return its result."""
        task = start_coroutine(call)
        self._errors.check()
        try:
            self._step_until(lambda: task.is_done, within_s, "The coroutine did not end")
        finally:
            task.cancel()
        return task.result

    def press(self, action: str, strength: float = 1.0) -> None:
        """Hold an action down. Like a key, it reaches `Input` and `_input` in the next frame."""
        _send(action, strength)

    def release(self, action: str) -> None:
        _send(action, 0.0)

    def tap(self, action: str) -> None:
        """Hold an action down for one physics tick, and step until its release has arrived."""
        self.press(action)
        self.wait(1 / Engine.physics_ticks_per_second)
        self.release(action)
        self.step()

    def expect_error(self, pattern: str) -> AbstractContextManager[list[str]]:
        """As `pytest.raises`, for the errors that the engine reports. It yields their texts."""
        return self._errors.expecting(pattern)

    def _step_until(
        self, read: Callable[[], _Value | None], within_s: float, failure: str
    ) -> _Value:
        frames = self.frames(within_s)
        while not (value := read()):
            if next(frames, None) is None:
                pytest.fail(f"{failure} within {within_s:g} simulated seconds.")
        return value


def _send(action: str, strength: float) -> None:
    if not InputMap.has_action(action):
        raise ValueError(f"the project's Input Map has no action {action!r}")
    event = InputEventAction()
    event.action, event.pressed, event.strength = action, strength > 0, strength
    # Delivered now, at the end of a frame, it would be "just pressed" in no `_process`.
    was_accumulating, Input.use_accumulated_input = Input.use_accumulated_input, True
    Input.parse_input_event(event)
    Input.use_accumulated_input = was_accumulating
