"""The rounds: who is in the game, and where they start. The server runs them by `rules.py`."""

import math
from dataclasses import astuple
from typing import Any

from game import rules
from game.player import Player
from game.ui.scoreboard import Scoreboard

from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_picker import SpawnPicker
from godot import (
    Callable,
    Marker3D,
    MultiplayerSpawner,
    Node3D,
    PackedScene,
    Timer,
    Vector3,
    export,
    exposed,
    onready,
    signal,
)

SEAT_RING_M = 3.0
SEAT_ANGLE = math.tau / rules.PLAYERS_MAX


@exposed
class Game(Node3D):
    own_player_spawned = signal(player=Player)

    player_scene = export(PackedScene)
    scoreboard = export(Scoreboard)
    zone = onready("Zone", ShrinkingZone)
    spawns = onready("Spawns", SpawnPicker)
    airship = onready("Airship", DropRoute)
    parking = onready("Parking", Marker3D)
    spawner = onready("Players", MultiplayerSpawner)
    next_round = onready("NextRound", Timer)

    def __init__(self) -> None:
        self.match = rules.Match()
        self.players: dict[int, Player] = {}
        """On the server, by peer id. A client has none here."""

    def _ready(self) -> None:
        self.spawner.spawn_function = Callable(self.make_player)

    def _physics_process(self, delta: float) -> None:
        if self.players and not self.match.is_round_over and self.zone.circle().radius_m <= 0:
            self.match.end_round()
            self.on_scores_changed()

    def make_player(self, details: list[Any]) -> Player:
        """The spawner calls this on every computer, a late joiner's too."""
        player = self.player_scene.instantiate()
        assert isinstance(player, Player)
        player.peer, player.nickname, player.slot = details
        player.name = str(player.peer)  # This tells its PredictedBody who steers it.
        if player.peer == self.multiplayer.get_unique_id():
            player.ready.connect(lambda: self.own_player_spawned.emit(player))
        return player

    def add_player(self, peer: int, wanted_name: str) -> None:
        score = self.match.add_player(peer, wanted_name)
        player = self.spawner.spawn([peer, score.name, score.slot])
        assert isinstance(player, Player)
        player.jumped_out.connect(lambda: self.drop(player))
        player.died.connect(lambda killer: self.on_death(player, killer))
        player.respawn_timer.timeout.connect(lambda: self.respawn(player))
        self.players[peer] = player
        print(f"{score.name} joined. Players: {len(self.players)}.")
        if len(self.players) <= 2:  # The first plays alone, and the second gets a fair start.
            self.start_round()
        elif self.airship.is_flying():
            player.board(self.parking.global_position)
        else:
            self.respawn(player)
        self.on_scores_changed()

    def remove_player(self, peer: int) -> None:
        score = self.match.remove_player(peer)
        self.despawn(peer)
        print(f"{score.name} left. Players: {len(self.players)}.")
        if not self.players:
            self.clear()
        self.on_scores_changed()

    def despawn(self, peer: int) -> None:
        player = self.players.pop(peer)
        self.spawner.remove_child(player)  # At once, so that nothing can hurt it any more.
        player.queue_free()

    def clear(self) -> None:
        """Leave nothing of the game that was. On a client, the spawner frees the players."""
        for peer in list(self.players):
            self.despawn(peer)
        self.match = rules.Match()
        self.next_round.stop()
        self.zone.stop()

    def start_round(self) -> None:
        self.match.start_round()
        self.next_round.stop()
        self.zone.start()
        self.airship.start()
        for player in self.players.values():
            player.board(self.parking.global_position)
        self.on_scores_changed()

    def drop(self, player: Player) -> None:
        """Each has a seat on a ring, so that those who drop together are not in one spot."""
        seat = Vector3(SEAT_RING_M, 0, 0).rotated(Vector3.UP, player.slot * SEAT_ANGLE)
        player.enter_at(self.airship.global_position + seat)

    def respawn(self, player: Player) -> None:
        others = [other for other in self.players.values() if other is not player]
        point = self.spawns.pick([other for other in others if other.is_in_play()])
        if point and self.zone.contains(point.global_position):
            player.enter_at(point.global_position)
        else:  # The zone has left every usable point behind, so fall into its middle.
            circle = self.zone.circle()
            player.enter_at(Vector3(circle.x, self.airship.height_m, circle.z))

    def on_airship_arrived(self) -> None:
        for player in self.players.values():
            if player.is_aboard:
                self.drop(player)

    def on_zone_hurt(self, player: Player, damage: float) -> None:
        player.hurt(damage)

    def on_death(self, player: Player, killer: int | None) -> None:
        self.match.count_death(player.peer, killer)
        self.on_scores_changed()

    def on_scores_changed(self) -> None:
        match = self.match
        rows = [list(astuple(score)) for score in match.standings()]
        self.scoreboard.show_scores.rpc(rows, match.is_round_over, match.winner)
        if match.is_round_over and self.next_round.is_stopped():
            print(f"{match.winner or 'Nobody'} wins the round.")
            self.zone.stop()
            self.next_round.start()
