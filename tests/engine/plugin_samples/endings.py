"""Tests that end the whole run, or wait for someone to. Each is run with the last."""

import sys

from godot import Node, exposed


def spin():
    print("spinning", flush=True)
    while True:
        pass


@exposed
class Stuck(Node):
    def _process(self, delta):
        spin()


def test_quit(scene):
    scene.tree.quit(0)
    scene.wait(1)


def test_quit_as_the_last_word(scene):
    scene.tree.quit(0)


def test_exit_in_a_handler(scene):
    scene.tree.create_timer(0.5).timeout.connect(sys.exit)
    scene.wait(1)


def test_stuck_in_the_test():
    spin()


def test_stuck_in_a_node(scene):
    scene.add(Stuck())
    scene.wait(1)


def test_stepping(scene):
    print("spinning", flush=True)
    scene.wait(1e9)


def test_afterwards():
    pass
