"""`await`: signals, other coroutines and GDScript, and when a coroutine ends."""

import asyncio

from expect import frames_until, raises

from godot import FreedObjectError, Node, exposed, load, result_of, signal, start_coroutine


@exposed
class Sleeper(Node):
    poked = signal()

    def __init__(self):
        self.events = []

    async def _ready(self):
        self.events.append("began")
        await self.get_tree().create_timer(0.01).timeout
        self.events.append(await self.next_poke())

    async def next_poke(self):
        return await self.poked

    async def at_once(self):
        return 7

    async def follow(self, awaited, events):
        try:
            events.append(await awaited)
        finally:
            events.append("ended")


def check_ready_waits_for_a_timer_and_another_coroutine(tree):
    sleeper = Sleeper()
    tree.root.add_child(sleeper)
    assert sleeper.events == ["began"]
    yield from frames_until(sleeper.poked.has_connections)
    sleeper.poked.emit(5)
    sleeper.poked.emit(6)
    assert sleeper.events == ["began", 5]
    sleeper.free()


def check_a_signal_gives_nothing_its_value_or_a_list(tree):
    sleeper, heard = Sleeper(), []

    async def handler(greeting):
        heard.append(greeting)
        while True:
            heard.append(await sleeper.poked)

    sleeper.renamed.connect(lambda: handler("hello"))
    sleeper.renamed.emit()
    for arguments in ((), (1,), (1, 2)):
        sleeper.poked.emit(*arguments)
    assert heard == ["hello", None, 1, [1, 2]]
    sleeper.free()


def check_a_coroutine_ends_with_any_node_that_it_depends_on(tree):
    for doomed in range(3):
        nodes, events = [Sleeper(), Sleeper(), Sleeper()], []
        caller, callee, emitter = nodes
        task = start_coroutine(caller.follow(callee.follow(emitter.poked, events), events))
        nodes.pop(doomed).free()
        if emitter:
            emitter.poked.emit()
        yield
        yield
        assert task.is_done and events == ["ended", "ended"], (doomed, events)
        for node in nodes:
            node.free()


def check_a_coroutine_ends_with_its_script(tree):
    sleeper, emitter, events = Sleeper(), Sleeper(), []
    start_coroutine(sleeper.follow(emitter.poked, events))
    sleeper.set_script(None)
    emitter.poked.emit(1)
    assert events == ["ended"]
    sleeper.free()
    emitter.free()


def check_a_task_can_be_awaited_or_cancelled(tree):
    sleeper, events, anything = Sleeper(), [], object()

    async def fetch():
        await sleeper.poked
        return anything

    task = start_coroutine(fetch())
    start_coroutine(sleeper.follow(task, events))
    start_coroutine(sleeper.follow(sleeper.poked, events)).cancel()
    sleeper.poked.emit()
    assert events == ["ended", anything, "ended"] and task.result is anything
    with raises(TypeError, "a call of an `async def`"):
        start_coroutine(fetch)
    sleeper.free()


def check_gdscript_and_python_await_each_other(tree):
    shop, sleeper = load("res://actors/shop.gd").new(), Sleeper()
    tree.root.add_child(shop)
    shop.wait_for(sleeper, "at_once")
    shop.wait_for(sleeper, "next_poke")
    assert shop.heard == [7]
    sleeper.poked.emit(8)
    assert shop.heard == [7, 8]

    async def restock():
        return [await shop.restock(True), await result_of(shop.restock(False))]

    task = start_coroutine(restock())
    yield from frames_until(lambda: task.is_done)
    assert task.result == ["full", "full"]
    shop.free()
    sleeper.free()


def check_what_can_never_come_raises_at_the_await(tree):
    node = Node()
    renamed = node.renamed
    node.free()

    async def wait():
        with raises(FreedObjectError, "renamed"):
            await renamed
        with raises(TypeError, "asyncio"):
            await asyncio.sleep(0)
        return "both"

    assert start_coroutine(wait()).result == "both"
