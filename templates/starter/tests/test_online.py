"""The whole game twice in one process: a dedicated server, and a guest on a bad link."""

import pytest
from game.player import Player

from addons.constrictor_kit.testing.network import LOOPBACK, Network
from godot_testing.scene_driver import SceneDriver

GAME = "res://game/game.tscn"


@pytest.fixture
def copies(scene: SceneDriver, network: Network) -> tuple[Player, Player]:
    """The guest's player as the server has it, and as the guest does, once it has landed."""
    server, guest = network.add(GAME), network.add(GAME, lag_ms=200, jitter_ms=20, loss=0.05)
    server.level.get_node("Connection").port = 0  # Any that is free.
    server.level.get_node("Connection").host(LOOPBACK, None)
    guest.level.get_node("Connection").port = server.port
    guest.level.get_node("Connection").join(LOOPBACK, "Bob")
    predicted: Player = scene.wait_for(guest.level.own_player_spawned)
    real: Player = server.level.players[guest.id]
    server.level.respawn(real)
    scene.wait(2)
    return real, predicted


def test_a_guest_moves_at_once_and_the_server_agrees(
    scene: SceneDriver, copies: tuple[Player, Player]
) -> None:
    real, predicted = copies
    start, corrections = real.position, scene.record(predicted.body.corrected)
    scene.press("forward")
    scene.wait(0.05)
    assert predicted.position != start and real.position == start
    scene.tap("jump")
    scene.wait(1)
    scene.release("forward")
    scene.wait(2)
    assert predicted.position == real.position != start
    assert corrections == []


def test_a_guest_hears_of_its_wounds(scene: SceneDriver, copies: tuple[Player, Player]) -> None:
    real, predicted = copies
    real.hurt(30)
    assert predicted.health == 100
    scene.until(lambda: predicted.health == 70, within_s=1)
