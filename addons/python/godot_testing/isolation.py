"""Keeps one test's nodes, actions and connections from the next. Autoloads stay as they are."""

from collections.abc import Iterator
from contextlib import contextmanager

from godot import (
    Engine,
    Input,
    InputMap,
    Node,
    OfflineMultiplayerPeer,
    SceneMultiplayer,
    SceneTree,
)
from godot_testing.stepper import FrameStepper


@contextmanager
def isolated(stepper: FrameStepper) -> Iterator[None]:
    tree = stepper.tree
    kept, peer = tree.root.get_children(), tree.get_multiplayer().multiplayer_peer
    rates = Engine.time_scale, Engine.physics_ticks_per_second
    yield
    if stepper.has_quit:
        return
    tree.paused = False
    Engine.time_scale, Engine.physics_ticks_per_second = rates
    Input.flush_buffered_events()
    for action in filter(Input.is_action_pressed, InputMap.get_actions()):
        Input.action_release(action)
    if tree.get_multiplayer().multiplayer_peer != peer:
        tree.get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer()
    for node in tree.root.get_children():
        if node and node not in kept:
            _free_branch(tree, node)
    stepper.begin_tick()  # Until one has passed, an action is still "just released".
    stepper.finish_frame()


def _free_branch(tree: SceneTree, top: Node) -> None:
    """The tree would go on polling each MultiplayerAPI that was set on a path within it."""
    apis = {node.multiplayer for node in (top, *top.find_children("*", "", True, False))}
    own = [api for api in apis - {tree.get_multiplayer()} if isinstance(api, SceneMultiplayer)]
    for api in own:
        api.multiplayer_peer = OfflineMultiplayerPeer()
    top.free()
    for api in own:
        tree.set_multiplayer(None, api.root_path)
