"""A server and a client in one window, joined by real ENet over a link that you can spoil."""

from addons.constrictor_kit.network_debugger import NetworkDebugger
from examples.kit.zone_view import ZoneView
from godot import Control, ENetMultiplayerPeer, Label, SceneMultiplayer, Vector3, export, exposed

LOOPBACK = "127.0.0.1"
JITTER_SHARE = 0.1
"""Of the round trip."""


def gap_m(one: Vector3, other: Vector3) -> float:
    """Return the furthest that two circles' edges are apart. A circle is (x, z, radius)."""
    apart = one - other
    return Vector3(apart.x, apart.y, 0).length() + abs(apart.z)


@exposed
class ZoneSync(Control):
    server = export(ZoneView)
    client = export(ZoneView)
    debugger = export(NetworkDebugger)
    """The client's, which spoils the link. The server has a hidden one, to answer its pings."""

    def _enter_tree(self) -> None:
        # Each half of the tree has a multiplayer API of its own, as two computers would.
        for half in ("Rows/Views/Left", "Rows/Views/Right"):
            self.get_tree().set_multiplayer(SceneMultiplayer(), f"{self.get_path()}/{half}")

    def _ready(self) -> None:
        host, guest = ENetMultiplayerPeer(), ENetMultiplayerPeer()
        host.set_bind_ip(LOOPBACK)
        host.create_server(0, 1)
        guest.set_bind_ip(LOOPBACK)
        guest.create_client(LOOPBACK, host.host.get_local_port())
        self.server.multiplayer.multiplayer_peer = host
        self.client.multiplayer.multiplayer_peer = guest
        self.server.zone.start()

    def on_lag_changed(self, round_trip_ms: float) -> None:
        self.debugger.lag_ms = round_trip_ms
        self.debugger.jitter_ms = round_trip_ms * JITTER_SHARE

    def on_loss_changed(self, percent: float) -> None:
        self.debugger.loss = percent / 100

    def _process(self, delta: float) -> None:
        server, client, true = self.server, self.client, self.server.zone.get_circle()
        if true.z < 0.1:
            server.zone.start()
        self.say("%Lag", f"Round trip: {self.debugger.lag_ms:.0f} ms")
        self.say("%Loss", f"Loss: {self.debugger.loss:.0%}")
        if client.zone.is_running() and client.clock.is_synced():
            clock_ms = abs(client.clock.now() - server.clock.now()) * 1000
            kit_m, naive_m = gap_m(true, client.zone.get_circle()), gap_m(true, client.streamed)
            kit = (
                f"{kit_m:.2f} m off, {client.announced_count} messages, clock {clock_ms:.0f} ms off"
            )
            self.say("%Kit", f"By timestamp: {kit}")
            self.say("%Naive", f"Streamed: {naive_m:.2f} m off, {client.streamed_count} messages")

    def say(self, label: str, text: str) -> None:
        self.get_node_as(label, Label).text = text
