"""Keeps one test's nodes, input, timers and connections from the next. Autoloads stay."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from godot import Callable as EngineCallable
from godot import (
    Engine,
    Input,
    InputEventKey,
    InputEventMouseButton,
    InputMap,
    Node,
    Object,
    OfflineMultiplayerPeer,
    SceneMultiplayer,
    SceneTree,
    instance_from_id,
)
from godot_testing.stepper import FrameStepper


@contextmanager
def isolated(stepper: FrameStepper) -> Iterator[None]:
    tree = stepper.tree
    kept, peer = tree.root.get_children(), tree.get_multiplayer().multiplayer_peer
    rates = Engine.time_scale, Engine.physics_ticks_per_second
    with (
        _noting(SceneTree, "create_timer", _id_of) as timers,
        _noting(SceneTree, "create_tween", _id_of) as tweens,
        _noting(type(Input), "parse_input_event", lambda _, event: event) as events,
    ):
        yield
    if stepper.has_quit:
        return
    tree.paused = False
    Engine.time_scale, Engine.physics_ticks_per_second = rates
    _release_input(events)
    for tween in _living(tweens):
        tween.kill()
    if tree.get_multiplayer().multiplayer_peer != peer:
        tree.get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer()
    _free_all_but(kept, tree)
    for timer in _living(timers):
        for listener in (connection["callable"] for connection in timer.timeout.get_connections()):
            if not isinstance(
                EngineCallable(listener).get_object(), Node
            ):  # Or it is an autoload's.
                timer.timeout.disconnect(listener)
    stepper.begin_tick()  # Until one has passed, an action is still "just released".
    stepper.finish_frame()
    _free_all_but(kept, tree)  # A change of scene may have been under way.


@contextmanager
def _noting(cls: type, method: str, note: Callable[..., object]) -> Iterator[list[Any]]:
    """For each call from Python, list what `note` makes of the result and the arguments."""
    notes, real = list[Any](), getattr(cls, method)

    def call(self: object, *arguments: Any, **named: Any) -> Any:
        notes.append(note(result := real(self, *arguments, **named), *arguments, *named.values()))
        return result

    with patch.object(cls, method, call):
        yield notes


def _id_of(made: Object, *_: object) -> int:
    """Holding a timer itself would keep alive whatever is connected to it."""
    return made.get_instance_id()


def _living(ids: list[int]) -> list[Any]:
    return list(filter(None, map(instance_from_id, ids)))


def _release_input(sent: list[Any]) -> None:
    for event in sent:
        if isinstance(event, InputEventKey | InputEventMouseButton) and event.pressed:
            release: Any = event.duplicate()
            release.pressed = False
            Input.parse_input_event(release)
    Input.flush_buffered_events()
    for action in filter(Input.is_action_pressed, InputMap.get_actions()):
        Input.action_release(action)


def _free_all_but(kept: list[Node], tree: SceneTree) -> None:
    for node in tree.root.get_children():
        if node and node not in kept:
            _free_branch(tree, node)


def _free_branch(tree: SceneTree, top: Node) -> None:
    """The tree would go on polling each MultiplayerAPI that was set on a path within it."""
    apis = {node.multiplayer for node in (top, *top.find_children("*", "", True, False))}
    own = [api for api in apis - {tree.get_multiplayer()} if isinstance(api, SceneMultiplayer)]
    for api in own:
        api.multiplayer_peer = OfflineMultiplayerPeer()
    top.free()
    for api in own:
        tree.set_multiplayer(None, api.root_path)
