"""One end of a game made with the kit. A server runs one of these, and a load one a client."""

from typing import Any

from godot import (
    ENetMultiplayerPeer,
    MultiplayerSpawner,
    Node,
    PackedScene,
    SceneMultiplayer,
    Vector3,
    exposed,
    load,
    onready,
    rpc,
)


@exposed
class KitGame(Node):
    spawner = onready("Spawner", MultiplayerSpawner)

    def __init__(self) -> None:
        self.peer = ENetMultiplayerPeer()
        self.players: dict[int, Any] = {}
        """By slot."""
        self.language = "Python"
        self.holds_others = True
        """If not, they are empty nodes, so that one process can be many clients."""

    def _enter_tree(self) -> None:
        api = SceneMultiplayer()
        api.server_relay = False
        self.get_tree().set_multiplayer(api, self.get_path())

    def _ready(self) -> None:
        self.spawner.spawn_function = self._make_player

    def serve(self, places: list[Vector3]) -> int:
        self._places = places
        self.peer.set_bind_ip("127.0.0.1")
        self.peer.create_server(0, len(places))
        self.multiplayer.multiplayer_peer = self.peer
        return self.peer.host.get_local_port()

    def join(self, port: int, slot: int) -> None:
        self.peer.create_client("127.0.0.1", port)
        self.multiplayer.multiplayer_peer = self.peer
        self.multiplayer.connected_to_server.connect(lambda: self.enter.rpc_id(1, slot))

    @rpc("any_peer")
    def enter(self, slot: int) -> None:
        self.spawner.spawn([self.multiplayer.get_remote_sender_id(), slot, self._places[slot]])

    def _make_player(self, data: list[Any]) -> Node:
        peer, slot, place = data
        if self.holds_others or peer == self.multiplayer.get_unique_id():
            path = f"res://benchmarks/kit/{self.language.lower()}_player.tscn"
            player = load(path, PackedScene).instantiate()
            player.set("position", place)
        else:
            player = Node()
        player.name = str(peer)
        self.players[slot] = player
        return player
