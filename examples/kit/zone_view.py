"""What one computer has: a clock, a zone and, to compare, a circle streamed the naive way."""

from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from godot import Node3D, Vector3, export, exposed, rpc


@exposed
class ZoneView(Node3D):
    clock = export(NetworkClock)
    zone = export(ShrinkingZone)
    naive_ring = export(Node3D)
    streamed = Vector3()
    streamed_count = 0
    announced_count = 0

    def _physics_process(self, delta: float) -> None:
        if self.is_multiplayer_authority() and len(self.multiplayer.get_peers()):
            self.rpc("stream", self.zone.get_circle())

    @rpc("authority", "unreliable_ordered")
    def stream(self, circle: Vector3) -> None:
        """Each circle is already old when it arrives, and the lost ones show as stutter."""
        self.streamed, self.streamed_count = circle, self.streamed_count + 1
        self.naive_ring.position = Vector3(circle.x, 0.2, circle.y)
        self.naive_ring.scale = Vector3.ONE * max(circle.z, 0.01)
        self.naive_ring.show()

    def on_phase_announced(self, phase: int) -> None:
        self.announced_count += 1
