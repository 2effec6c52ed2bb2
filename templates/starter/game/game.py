"""The rounds. Only the host runs these rules; the kit's nodes tell the friend what they need."""

from game.player import Player

from addons.constrictor_kit.drop_route import DropRoute
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from addons.constrictor_kit.spawn_picker import SpawnPicker
from godot import Label, MultiplayerSpawner, Node3D, PackedScene, Timer, export, exposed


@exposed
class Game(Node3D):
    points_to_win = export(int, default=3, range=(1, 20))
    player_scene = export(PackedScene)
    zone = export(ShrinkingZone)
    spawns = export(SpawnPicker)
    airship = export(DropRoute)
    spawner = export(MultiplayerSpawner)
    banner = export(Label)
    next_round = export(Timer)

    def players(self) -> list[Player]:
        return [node for node in self.spawner.get_children() if isinstance(node, Player)]

    def on_hosted(self) -> None:
        self.multiplayer.peer_connected.connect(self.add_player)
        self.multiplayer.peer_disconnected.connect(self.remove_player)
        self.add_player(1)

    def add_player(self, peer_id: int) -> None:
        player = self.player_scene.instantiate()
        assert isinstance(player, Player)
        player.name = str(peer_id)
        player.died.connect(lambda: self.score_against(player))
        player.respawn.timeout.connect(lambda: self.respawn(player))
        self.spawner.add_child(player)
        self.start_round()

    def remove_player(self, peer_id: int) -> None:
        self.spawner.get_node(str(peer_id)).queue_free()

    def start_round(self) -> None:
        self.banner.text = ""
        self.next_round.stop()
        self.zone.start()
        self.airship.start()
        for player in self.players():
            player.respawn.stop()
            player.health, player.points, player.is_aboard = 100.0, 0, True

    def on_airship_arrived(self) -> None:
        for player in self.players():
            player.is_aboard = False

    def on_zone_hurt(self, player: Player, damage: float) -> None:
        player.hurt(damage)

    def score_against(self, loser: Player) -> None:
        for player in self.players():
            if player is not loser and self.next_round.is_stopped():
                player.points += 1
                if player.points >= self.points_to_win:
                    self.banner.text = f"The {'host' if player.name == '1' else 'guest'} wins"
                    self.next_round.start()

    def respawn(self, player: Player) -> None:
        if point := self.spawns.pick([other for other in self.players() if other is not player]):
            player.position, player.health = point.global_position, 100.0
