"""A bad network on one computer: passes UDP packets to a local port late, or not at all."""

import heapq
import random

from godot import Node, PacketPeerUDP, Time, export, exposed

LOOPBACK = "127.0.0.1"
HELD_MAX = 4096


@exposed
class BadRelay(Node):
    round_trip_ms = export(float, default=200.0, range=(0, 1000))
    loss = export(float, default=0.05, range=(0, 1))
    jitter_share = export(float, default=0.2, range=(0, 1))
    """A packet's delay varies by up to this share of itself."""

    def open(self, server_port: int) -> int:
        """Return the port that a client should use in place of the server's."""
        self.front, self.back = PacketPeerUDP(), PacketPeerUDP()
        self.front.bind(0, LOOPBACK)
        self.back.bind(0, LOOPBACK)
        self.back.set_dest_address(LOOPBACK, server_port)
        self.held: list[tuple[float, bool, bytes]] = []
        return self.front.get_local_port()

    def _process(self, delta: float) -> None:
        now_ms = Time.get_ticks_usec() / 1000
        for socket, is_for_server in ((self.front, True), (self.back, False)):
            while socket.get_available_packet_count() > 0:
                packet = socket.get_packet()
                if is_for_server:
                    self.front.set_dest_address(LOOPBACK, socket.get_packet_port())
                if random.random() >= self.loss and len(self.held) < HELD_MAX:
                    spread = 1 + random.uniform(-1, 1) * self.jitter_share
                    due_ms = now_ms + self.round_trip_ms / 2 * spread
                    heapq.heappush(self.held, (due_ms, is_for_server, packet))
        while self.held and self.held[0][0] <= now_ms:
            _, is_for_server, packet = heapq.heappop(self.held)
            (self.back if is_for_server else self.front).put_packet(packet)
