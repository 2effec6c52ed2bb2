"""Hosting, joining and leaving. A guest gives a name, and is let in if there is room."""

import ipaddress

from game import rules

from godot import (
    OK,
    Callable,
    ENetMultiplayerPeer,
    Node,
    OfflineMultiplayerPeer,
    SceneMultiplayer,
    Timer,
    export,
    exposed,
    onready,
    signal,
)

SERVER = 1
EVERY_ADDRESS = "*"
MESSAGE_BYTES_MAX = 256


@exposed
class Connection(Node):
    opened = signal()
    """This computer has begun to host, or has been let in."""
    closed = signal(reason=str)
    player_joined = signal(peer=int, wanted_name=str)
    """On the server only, as is `player_left`."""
    player_left = signal(peer=int)

    port = export(int, default=27470, range=(1024, 65535))
    join_timeout = onready("JoinTimeout", Timer)

    def __init__(self) -> None:
        self._own_name = rules.DEFAULT_NAME
        self._names: dict[int, str] = {}
        """On the server, everyone who holds a place, by peer id."""

    @property
    def api(self) -> SceneMultiplayer:
        assert isinstance(self.multiplayer, SceneMultiplayer)
        return self.multiplayer

    def _ready(self) -> None:
        self.api.server_relay = False  # Or guests could send each other RPCs.
        self.api.auth_callback = Callable(self._on_auth_message)
        self.api.auth_timeout = self.join_timeout.wait_time
        self.api.peer_authenticating.connect(self._on_peer_authenticating)
        self.api.peer_authentication_failed.connect(self._on_authentication_failed)
        self.api.peer_connected.connect(self._on_peer_connected)
        self.api.peer_disconnected.connect(self._on_peer_disconnected)
        self.api.connected_to_server.connect(self._on_connected_to_server)
        self.api.server_disconnected.connect(lambda: self.leave("The host has left."))

    def host(self, address: str, own_name: str | None) -> bool:
        """Return whether it listens. With no name, it is a dedicated server, with no player."""
        self.join_timeout.stop()
        if address != EVERY_ADDRESS and not is_ip_address(address):
            self.leave(f"Cannot listen on {address}. Give an IP address of this computer.")
            return False
        peer = ENetMultiplayerPeer()
        peer.set_bind_ip(address)
        # ENet takes more guests than the game does, so that those too many can be told why.
        if peer.create_server(self.port, 2 * rules.PLAYERS_MAX) != OK:
            self.leave(f"Cannot listen on port {self.port}. Is another game hosting?")
            return False
        self.api.multiplayer_peer = peer
        print(f"Listening on {address}, UDP port {self.port}.")
        self.opened.emit()
        if own_name is not None:
            self._names[SERVER] = own_name
            self.player_joined.emit(SERVER, own_name)
        return True

    def join(self, address: str, own_name: str) -> None:
        peer = ENetMultiplayerPeer()
        if not address or peer.create_client(address, self.port) != OK:
            self.leave("That address was not found.")
            return
        self._own_name = rules.clean_name(own_name)
        self.api.multiplayer_peer = peer
        self.join_timeout.start()

    def leave(self, reason: str) -> None:
        self.join_timeout.stop()
        self._names.clear()
        self.api.multiplayer_peer.close()
        self.api.multiplayer_peer = OfflineMultiplayerPeer()
        print(reason)
        self.closed.emit(reason)

    def _on_peer_authenticating(self, peer: int) -> None:
        if peer == SERVER:
            self.api.send_auth(SERVER, self._own_name.encode())
            self.api.complete_auth(SERVER)

    def _on_auth_message(self, peer: int, message: bytes) -> None:
        """A guest sends its name. The server sends only a refusal."""
        text = message[:MESSAGE_BYTES_MAX].decode(errors="ignore")
        if peer == SERVER:
            Callable(self.leave).call_deferred(text)  # The engine is still reading packets.
        elif peer in self._names:
            return
        elif rules.has_room(len(self._names)):
            self._names[peer] = text
            self.api.complete_auth(peer)
        else:
            self.api.send_auth(peer, f"The game is full: {rules.PLAYERS_MAX} players.".encode())

    def _on_authentication_failed(self, peer: int) -> None:
        self._names.pop(peer, None)

    def _on_peer_connected(self, peer: int) -> None:
        if peer in self._names:
            self.player_joined.emit(peer, self._names[peer])

    def _on_peer_disconnected(self, peer: int) -> None:
        Callable(self._forget).call_deferred(peer)  # Others may be leaving in this frame too.

    def _forget(self, peer: int) -> None:
        if peer in self._names:
            del self._names[peer]
            self.player_left.emit(peer)

    def _on_connected_to_server(self) -> None:
        self.join_timeout.stop()
        self.opened.emit()

    def _on_join_timeout(self) -> None:
        self.leave(f"Nobody answered at that address, on UDP port {self.port}.")


def is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
