"""The one node that RPCs go through, at the same path on a server and on its clients."""

from collections.abc import Callable

from godot import Node, SceneMultiplayer, exposed, rpc

SERVER_PEER = 1

Receiver = Callable[[int, object], None]
"""Takes the sender and the data. The engine lets a peer send any type, so it is not yet `bytes`."""


def _ignore(peer: int, data: object) -> None:
    """A client cannot be sent commands or requests by a sane server, and need not care."""


@exposed
class Link(Node):
    """Owns a `SceneMultiplayer` rooted at its parent, so that one process can hold many links.

    What arrives goes to plain callables, not signals: this runs 3,000 times a second on a server.
    """

    api: SceneMultiplayer

    def __init__(self) -> None:
        self.on_commands: Receiver = _ignore
        self.on_request: Receiver = _ignore
        self.on_snapshot: Receiver = _ignore
        self.on_message: Receiver = _ignore

    def _enter_tree(self) -> None:
        self.api = SceneMultiplayer()
        self.api.server_relay = False  # Or clients could message each other.
        self.api.allow_object_decoding = False
        self.api.server_disconnected.connect(self._leave_path_cache)
        self._root = self.get_parent().get_path()
        tree = self.get_tree()
        tree.multiplayer_poll = False  # Each side polls at the start of its own tick or frame.
        tree.set_multiplayer(self.api, self._root)

    def _exit_tree(self) -> None:
        self.close()
        self.get_tree().set_multiplayer(None, self._root)

    def close(self) -> None:
        self._leave_path_cache()
        if peer := self.api.multiplayer_peer:
            peer.close()
        self.api.multiplayer_peer = None

    def _leave_path_cache(self) -> None:
        """A release build logs an error if it resets with a node still cached (godot#123751)."""
        self.tree_exited.emit()

    # A wrong number of arguments goes to the validator too, as data of the wrong type.
    @rpc("any_peer", "unreliable")
    def commands(self, data: object = None, *extra: object) -> None:
        self.on_commands(self.api.get_remote_sender_id(), extra or data)

    @rpc("any_peer", "reliable")
    def request(self, data: object = None, *extra: object) -> None:
        self.on_request(self.api.get_remote_sender_id(), extra or data)

    @rpc("authority", "unreliable")
    def snapshot(self, data: object) -> None:
        self.on_snapshot(SERVER_PEER, data)

    @rpc("authority", "reliable")
    def message(self, data: object) -> None:
        self.on_message(SERVER_PEER, data)


def add_link(parent: Node) -> Link:
    """Make one more, under a root of its own, which is the node to free."""
    root, link = Node(), Link()
    link.name = "Link"
    root.add_child(link)
    parent.add_child(root)
    return link
