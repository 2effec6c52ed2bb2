"""One player, alone on a flat floor. `scene` steps the engine, on simulated time."""

import pytest
from game.player import Player

from godot import CollisionShape3D, StaticBody3D, Vector3, WorldBoundaryShape3D
from godot_testing.scene_driver import SceneDriver


@pytest.fixture
def player(scene: SceneDriver) -> Player:
    scene.add(CollisionShape3D(), scene.add(StaticBody3D()), shape=WorldBoundaryShape3D())
    player: Player = scene.load("res://game/player.tscn", position=Vector3(0, 1, 0))
    scene.until(player.is_on_floor)
    return player


@pytest.mark.parametrize(
    ("action", "direction"), [("forward", Vector3.FORWARD), ("right", Vector3.RIGHT)]
)
def test_a_player_walks(
    scene: SceneDriver, player: Player, action: str, direction: Vector3
) -> None:
    scene.press(action)
    scene.wait(2)
    assert player.position.distance_to(direction * player.speed_m_per_s * 2) < 0.01


def test_a_player_jumps_and_lands(scene: SceneDriver, player: Player) -> None:
    scene.tap("jump")
    heights = [player.position.y for _ in scene.frames(1)]
    assert max(heights) == pytest.approx(1.3, abs=0.05)
    assert player.is_on_floor()


def test_a_dead_player_names_the_killer_and_is_due_back(scene: SceneDriver, player: Player) -> None:
    killers = scene.record(player.died)
    player.hurt(1000, attacker=7)
    assert killers == [7] and not player.is_alive
    scene.wait_for(player.respawn_timer.timeout, within_s=3)
