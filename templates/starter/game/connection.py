"""Hosting, joining and leaving. A guest gives a name, and is let in if there is room."""

from game import rules

from addons.constrictor_kit.online_peer import OnlinePeer
from godot import (
    OK,
    Callable,
    Node,
    OfflineMultiplayerPeer,
    SceneMultiplayer,
    export,
    exposed,
    signal,
)

SERVER = 1
EVERY_ADDRESS = "*"
MESSAGE_BYTES_MAX = 256
JOIN_TIMEOUT_S = 8.0


@exposed
class Connection(Node):
    opened = signal()
    """This computer has begun to host, or has been let in."""
    closed = signal(reason=str)
    player_joined = signal(peer=int, wanted_name=str)
    """On the server only, as is `player_left`."""
    player_left = signal(peer=int)
    relay_changed = signal(code=str, invitation=str, problem=str)

    port = export(int, default=27470, range=(1024, 65535))
    relay = export(str, default="")
    """HOST:PORT. With one, friends can join by a code, and nobody forwards a port."""
    relay_only = export(bool, default=False)
    """A host then hides its address from its guests."""

    peer: OnlinePeer
    """The latest. The API may have the debugger's wrapper in its place."""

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
        self.api.auth_timeout = JOIN_TIMEOUT_S
        self.api.peer_authenticating.connect(self._on_peer_authenticating)
        self.api.peer_authentication_failed.connect(self._on_authentication_failed)
        self.api.peer_connected.connect(self._on_peer_connected)
        self.api.peer_disconnected.connect(self._on_peer_disconnected)
        self.api.connected_to_server.connect(self._on_connected_to_server)
        self.api.server_disconnected.connect(lambda: self.leave("The host has left."))

    def host(self, address: str, own_name: str | None) -> bool:
        """Return whether it listens. With no name, it is a dedicated server, with no player."""
        peer = self._new_peer()
        peer.bind_ip, peer.relay_only = address, self.relay_only
        # ENet takes more guests than the game does, so that those too many can be told why.
        if peer.create_server(self.port, 2 * rules.PLAYERS_MAX) != OK:
            self.leave(peer.failure)
            return False
        self.api.multiplayer_peer = peer
        place = "the relay alone" if self.relay_only else f"{address}, UDP port {self.port}"
        print(f"Listening on {place}.")
        self.opened.emit()
        if own_name is not None:
            self._names[SERVER] = own_name
            self.player_joined.emit(SERVER, own_name)
        return True

    def join(self, text: str, own_name: str) -> None:
        """Take an address, a code or an invitation."""
        peer = self._new_peer()
        if peer.create_client(text, self.port) != OK:
            self.leave(peer.failure)
            return
        self._own_name = rules.clean_name(own_name)
        self.api.multiplayer_peer = peer

    def leave(self, reason: str) -> None:
        self._names.clear()
        self.api.multiplayer_peer.close()
        self.api.multiplayer_peer = OfflineMultiplayerPeer()
        self.relay_changed.emit("", "", "")
        print("".join(filter(str.isprintable, reason)))  # A host may have written it.
        self.closed.emit(reason)

    def _new_peer(self) -> OnlinePeer:
        self.peer = OnlinePeer()
        self.peer.relay, self.peer.timeout_s = self.relay, JOIN_TIMEOUT_S
        self.peer.failed.connect(self._leave_soon)
        self.peer.relay_changed.connect(self._on_relay_changed)
        return self.peer

    def _leave_soon(self, reason: str) -> None:
        Callable(self.leave).call_deferred(reason)  # The engine is still reading packets.

    def _on_relay_changed(self) -> None:
        peer = self.peer
        print(f"Invitation: {peer.invitation}" if peer.code else peer.relay_problem)
        self.relay_changed.emit(peer.code, peer.invitation, peer.relay_problem)

    def _on_peer_authenticating(self, peer: int) -> None:
        if peer == SERVER:
            self.api.send_auth(SERVER, self._own_name.encode())
            self.api.complete_auth(SERVER)

    def _on_auth_message(self, peer: int, message: bytes) -> None:
        """A guest sends its name. The server sends only a refusal."""
        text = message[:MESSAGE_BYTES_MAX].decode(errors="ignore")
        if peer == SERVER:
            self._leave_soon(text)
        elif peer in self._names:
            return
        elif rules.has_room(len(self._names)):
            self._names[peer] = text
            self.api.complete_auth(peer)
        else:
            self.api.send_auth(peer, f"The game is full: {rules.PLAYERS_MAX} players.".encode())

    def _on_authentication_failed(self, peer: int) -> None:
        self._names.pop(peer, None)
        if peer == SERVER:
            self._leave_soon("The host did not let you in. Is it running this game?")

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
        print(f"Joined, by a {self.peer.route} route.")
        self.opened.emit()
