"""Runs a module's `check_*` functions, or those that the arguments name, and prints verdicts."""

import inspect
import itertools
import json
import traceback
from unittest.mock import patch

import numpy as np

from godot import OS, Callable, Engine, Node, OfflineMultiplayerPeer, WorkerThreadPool


def seeded_links(name):
    """A check's bad links lose the same packets each time, unless the arguments say `unseeded`."""
    make, count = np.random.default_rng, itertools.count()
    is_seeded = "unseeded" not in OS.get_cmdline_user_args()
    seeds = ([*name.encode(), number] if is_seeded else None for number in count)
    return patch(
        "addons.constrictor_kit.netcode.lagged_peer.default_rng", lambda: make(next(seeds))
    )


def let_the_workers_catch_up():
    """On simulated time a busy computer steps Jolt faster than its jobs are freed, and it warns."""
    WorkerThreadPool.wait_for_task_completion(
        WorkerThreadPool.add_task(Callable(OS, "get_name"), True)
    )


async def run_checks(tree, names):
    """A check takes `tree` and `home`, a node to build under, or `home` alone."""
    tree.physics_frame.connect(let_the_workers_catch_up)
    await tree.process_frame
    wanted = set(OS.get_cmdline_user_args()) - {"unseeded"}
    for name, check in list(names.items()):
        if name.startswith("check_") and (not wanted or any(word in name for word in wanted)):
            home, failure = Node(), ""
            home.name = name
            tree.root.add_child(home)
            try:
                with seeded_links(name):
                    await check(*(tree, home)[-len(inspect.signature(check).parameters) :])
            except Exception:
                failure = traceback.format_exc()
            print("verdict", json.dumps([name, failure]))
            tree.paused, Engine.time_scale = False, 1
            for node in home.find_children("*", "", True, False):
                if node and node.is_inside_tree():
                    node.multiplayer.multiplayer_peer = OfflineMultiplayerPeer()
            home.free()
            await tree.process_frame
