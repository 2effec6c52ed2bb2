"""What the `scene` and `network` fixtures promise. They run in order, inside a new project."""

import pytest

import godot
from godot import OS, Engine, Input, Node, Node3D, Time, Vector3, exposed, signal
from godot_testing.error_log import EngineWarning

LEFT_BEHIND = []


@exposed
class Witness(Node):
    spoke = signal("first", "second")

    def __init__(self):
        self.seen = []

    def _input(self, event):
        self.seen.append(("event", event.is_action_pressed("jump")))

    def _process(self, delta):
        self.seen += ["frame"] * Input.is_action_just_pressed("jump")

    def _physics_process(self, delta):
        self.seen += ["tick"] * Input.is_action_just_pressed("jump")


@exposed
class Faulty(Node):
    def _process(self, delta):
        raise KeyError("no such luck")


def test_steps_ticks_and_seconds_are_exact(scene):
    frames, ticks_us = Engine.get_process_frames(), Time.get_ticks_usec()
    scene.step(7)
    scene.wait(100)
    assert Engine.get_process_frames() - frames == 6007
    assert Time.get_ticks_usec() - ticks_us == pytest.approx(6007e6 / 60, abs=100)
    assert not Engine.is_in_physics_frame()
    scene.tick()
    assert Engine.is_in_physics_frame()


def test_a_tap_is_one_press_in_every_callback(scene):
    witness = scene.add(Witness())
    scene.tap("jump")
    assert witness.seen == [("event", True), "tick", "frame", ("event", False)]
    scene.press("left", 0.5)
    scene.step()
    assert Input.get_action_strength("left") == 0.5
    with pytest.raises(ValueError, match="no action 'jmup'"):
        scene.press("jmup")


def test_a_signal_gives_what_await_would(scene):
    witness = scene.add(Witness())
    scene.tree.create_timer(3).timeout.connect(lambda: witness.spoke.emit(1, Vector3.UP))
    assert scene.wait_for(witness.spoke) == [1, Vector3.UP]


def test_a_test_leaves_a_mess(scene, network):
    scene.tree.change_scene_to_file("res://game/props/crate.tscn")
    scene.press("jump")
    scene.step(2)
    scene.press("left")
    host = network.host(Node)
    LEFT_BEHIND.extend([scene.add(Node()), scene.tree.current_scene, host.level, host.api])
    LEFT_BEHIND.append(scene.record(scene.tree.process_frame))
    scene.tree.get_multiplayer().multiplayer_peer = None
    scene.tree.paused, Engine.time_scale, Engine.physics_ticks_per_second = True, 0, 10
    scene.tree.create_timer(0.1).timeout.connect(lambda: LEFT_BEHIND[0].get_name())
    scene.tree.create_tween().tween_callback(lambda: LEFT_BEHIND[0].get_name()).set_delay(0.1)
    key = godot.InputEventKey()
    key.keycode, key.pressed = godot.KEY_Q, True
    Input.parse_input_event(key)
    scene.tree.change_scene_to_file("res://game/props/rock.tscn")


def test_the_next_finds_none_of_it(scene):
    *nodes, api, recording = LEFT_BEHIND
    assert not any(nodes) and isinstance(api.multiplayer_peer, godot.OfflineMultiplayerPeer)
    assert scene.root.multiplayer.is_server()
    assert (scene.tree.paused, Engine.time_scale, Engine.physics_ticks_per_second) == (False, 1, 60)
    assert not (Input.is_action_just_released("jump") or Input.is_action_just_pressed("left"))
    scene.wait(1)
    assert not Input.is_anything_pressed() and recording == []
    assert scene.tree.current_scene is None


def test_a_coroutine_is_run_to_its_end(scene):
    async def answer():
        await scene.tree.create_timer(2).timeout
        return 42

    assert scene.run(answer()) == 42


def test_guests_know_of_each_other_and_a_mistyped_link_is_refused(scene, network):
    host = network.host(Node)
    slow, quick = network.join(host, Node, lag_ms=600), network.join(host, Node)
    assert quick.id in slow.api.get_peers() and slow.id in quick.api.get_peers()
    with pytest.raises(AttributeError, match="no property 'lag'"):
        network.join(host, Node, lag=600)


def test_errors_and_warnings_can_be_expected(scene):
    with scene.expect_error("no such luck") as errors:
        faulty = scene.add(Faulty())
        scene.step(2)
        faulty.free()
    assert len(errors) == 2
    with pytest.warns(EngineWarning, match="careful"):
        godot.push_warning("careful")
        scene.step()


def test_the_game_has_its_window_size_and_none_of_pytests_arguments(scene):
    assert tuple(scene.tree.root.size) == (1280, 720)
    assert OS.get_cmdline_user_args() == []


def test_the_kits_clock_and_zone_run_on_simulated_time(scene):
    game = scene.load("res://game/game.tscn")
    game.zone.start()
    scene.wait(36)
    assert game.zone.circle().radius_m == pytest.approx(36)


def spawning_level():
    level, spawner = Node3D(), godot.MultiplayerSpawner()
    spawner.name, spawner.spawn_path = "Spawner", ".."
    spawner.add_spawnable_scene("res://game/props/crate.tscn")
    level.add_child(spawner)
    level.ready.connect(lambda: level.set_meta("is_server", level.multiplayer.is_server()))
    return level


def test_a_spawn_reaches_each_guest_after_its_own_lag(scene, network):
    host = network.host(spawning_level)
    near, far = network.join(host, spawning_level), network.join(host, spawning_level, lag_ms=1000)
    assert [each.level.get_meta("is_server") for each in (host, near, far)] == [True, False, False]
    assert host.level.get_world_3d() != near.level.get_world_3d()
    scene.load("res://game/props/crate.tscn", host.level, name="Crate")
    scene.wait(0.45)
    assert near.level.has_node("Crate") and not far.level.has_node("Crate")
    scene.wait(0.1)
    assert far.level.has_node("Crate")


def test_one_player_is_steered_by_replacing_its_input(scene):
    one, other = (scene.load("res://game/player.tscn") for _ in range(2))
    one._gather_input = lambda: setattr(one, "walk", godot.Vector2.RIGHT)
    scene.wait(1)
    assert one.position.x > 7 and other.position.x == 0
