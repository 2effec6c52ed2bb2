"""A host and its guests in one process, each with its own world, joined by ENet on loopback."""

import itertools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from numpy.random import default_rng

from addons.constrictor_kit.netcode import lagged_peer
from addons.constrictor_kit.netcode.replication import replication_of
from addons.constrictor_kit.network import keep_unreliable_packets
from addons.constrictor_kit.network_debugger import NetworkDebugger
from godot import ENetMultiplayerPeer, Node, SceneMultiplayer, SubViewport
from godot_testing.scene_driver import SceneDriver

LOOPBACK = "127.0.0.1"
_AFTER_THE_GAMES_DEBUGGER = 2_000_000
"""Of two on one computer, the later sets the link's conditions."""

LevelSource = str | Callable[[], Node]
"""A scene's path, or a function that builds one."""


class Computer:
    """A branch of the tree with its own MultiplayerAPI, and its own 2D and 3D worlds."""

    def __init__(self, scene: SceneDriver, **link: float) -> None:
        """`link` is a NetworkDebugger's `lag_ms`, `jitter_ms` and `loss`."""
        self._scene = scene
        self.root = scene.add(SubViewport(), own_world_3d=True, size=scene.tree.root.size)
        self.api = SceneMultiplayer()
        scene.tree.set_multiplayer(self.api, self.root.get_path())
        self.id = 1
        """Its peer id. It stays after the peer has left, when the API would refuse to say."""
        self.api.connected_to_server.connect(self._note_id)
        self.level: Any = None
        self.debugger: Any = None
        """It spoils the link, whoever makes the peer. With no `link`, there is none."""
        if link:
            self.debugger = scene.add(
                NetworkDebugger(),
                self.root,
                visible=False,
                process_priority=_AFTER_THE_GAMES_DEBUGGER,
                process_physics_priority=_AFTER_THE_GAMES_DEBUGGER,
                **link,
            )

    @property
    def port(self) -> int:
        peer: Any = self.api.multiplayer_peer  # ENet's, or the debugger's wrapper.
        return int(peer.host.get_local_port())

    def load(self, level: LevelSource) -> None:
        """Replace the level, which has the same path on every computer."""
        if self.level:
            self.level.free()
        if isinstance(level, str):
            self.level = self._scene.load(level, self.root, name="Level")
        else:
            self.level = self._scene.add(level(), self.root, name="Level")

    def listen(self) -> None:
        peer = _loopback_peer()
        peer.create_server(0)
        self.api.multiplayer_peer = peer

    def dial(self, host: "Computer") -> None:
        peer = _loopback_peer()
        peer.create_client(LOOPBACK, host.port)
        self.api.multiplayer_peer = peer
        self._note_id()

    def wait_to_join(self, host: "Computer") -> None:
        __tracebackhide__ = True
        self._scene.until(lambda: self.id in host.api.get_peers() and 1 in self.api.get_peers())
        keep_unreliable_packets(host.api.multiplayer_peer, self.id)  # ENet goes by real time.

    def _note_id(self) -> None:
        self.id = self.api.get_unique_id()


class Network:
    def __init__(self, scene: SceneDriver) -> None:
        self.scene = scene
        self._guests: list[Computer] = []

    def host(self, level: LevelSource, **link: float) -> Computer:
        """Return a server that listens on a free port."""
        host = self._computer(link)
        host.listen()
        host.load(level)
        return host

    def join(self, host: Computer, level: LevelSource, **link: float) -> Computer:
        """Return a client, once everyone knows of it. Its level's `_ready` knows that it is one."""
        __tracebackhide__ = True
        guest = self._computer(link)
        guest.dial(host)
        guest.load(level)
        guest.wait_to_join(host)
        if host.api.server_relay:  # Or an RPC to everyone would miss whoever has yet to hear.
            others = [each for each in self._guests if each.id in host.api.get_peers()]
            self.scene.until(lambda: all(_know_each_other(guest, each) for each in others))
        self._guests.append(guest)
        return guest

    def add(self, level: LevelSource, **link: float) -> Computer:
        """Return a computer with no peer, for a game that hosts and joins by itself."""
        computer = self._computer(link)
        computer.load(level)
        return computer

    def _computer(self, link: dict[str, float]) -> Computer:
        computer = Computer(self.scene, **link)
        replication_of(computer.root)  # It answers the pings of another computer's debugger.
        return computer


def seeded_links(seed: list[int]) -> AbstractContextManager[object]:
    """Within it, each bad link draws the same numbers in every run."""
    count = itertools.count()
    return patch.object(lagged_peer, "default_rng", lambda: default_rng([*seed, next(count)]))


def _know_each_other(one: Computer, other: Computer) -> bool:
    has_left = 1 not in other.api.get_peers()
    return has_left or (one.id in other.api.get_peers() and other.id in one.api.get_peers())


def _loopback_peer() -> ENetMultiplayerPeer:
    peer = ENetMultiplayerPeer()
    peer.set_bind_ip(LOOPBACK)
    return peer
