"""Coroutines that let the engine run."""

import time
from collections.abc import AsyncIterator

from godot import Node


async def wait(node: Node, seconds: float) -> None:
    """End after the nodes of a frame have been processed, so with everything where it is drawn."""
    await node.get_tree().create_timer(seconds).timeout


async def frames(node: Node, seconds: float) -> AsyncIterator[float]:
    """Yield each frame's delta, with everything where it is drawn."""
    end_s = time.monotonic() + seconds
    while time.monotonic() < end_s:
        await wait(node, 0)
        yield node.get_tree().root.get_process_delta_time()
