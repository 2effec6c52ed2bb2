"""Each test but the last must fail, and say what its docstring does."""

import godot
from godot import Node, Timer, Vector3, exposed


@exposed
class Broken(Node):
    def _physics_process(self, delta):
        self.divide()

    def divide(self):
        return 1 / 0


def test_an_assertion():
    """assert Vector3(0.0, 1.0, 0.0) == Vector3(0.0, -1.0, 0.0)"""
    up = Vector3.UP
    assert up == Vector3.DOWN


def test_an_exception_in_a_node_script(scene):
    """in divide"""
    scene.add(Broken())
    scene.wait(5)


def test_an_engine_error_with_no_fixture():
    """in test_an_engine_error_with_no_fixture"""
    godot.Engine.get_main_loop().root.get_node("Nobody")


def test_an_error_in_gdscript(scene):
    """[0] _process (gdscript"""
    script = godot.GDScript()
    script.source_code = "extends Node\nvar none = []\nfunc _process(_delta): print(none[3])"
    script.reload()
    scene.add(script.new())
    scene.step()


def test_an_expected_error_that_never_comes(scene):
    """no error that matches 'luck'"""
    with scene.expect_error("luck"):
        scene.step()


def test_another_error_than_the_expected(scene):
    """Engine error: bad weather"""
    with scene.expect_error("luck"):
        godot.push_error("bad luck")
        godot.push_error("bad weather")


def test_a_signal_that_never_comes(scene):
    """The signal timeout was not emitted within 2 simulated seconds"""
    scene.wait_for(scene.add(Timer(), wait_time=2.1, autostart=True).timeout, within_s=2)


def test_waiting_within_a_frame(scene):
    """only a test or a fixture can wait"""
    scene.tree.create_timer(0).timeout.connect(scene.step)
    scene.step(2)


def test_a_coroutine_that_is_never_run():
    """coroutine"""

    async def dud():
        pass

    dud()


def test_stepping_for_ever(scene):
    """more real time than `godot_timeout` allows"""
    while True:
        scene.step()


def test_the_run_goes_on(scene):
    scene.wait(1)
