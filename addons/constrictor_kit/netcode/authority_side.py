"""The netcode's tick on the authority, or on a computer that plays alone."""

from collections import defaultdict
from typing import TYPE_CHECKING

from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network import keep_unreliable_packets, reachable_peers
from constrictor_kit.deltas import DeltaTable
from constrictor_kit.snapshot_stream import BLOCKS_MAX, BodyBlock, Publisher
from constrictor_kit.timed import unwrap
from godot import DisplayServer, Node, StringName

if TYPE_CHECKING:
    from addons.constrictor_kit.netcode.replicated import Replicated
    from addons.constrictor_kit.netcode.replication import Replication
    from addons.constrictor_kit.netcode.simulation import Simulation

_LATENESS_MAX_US = 100_000
"""Of an input that took longer than the best round trip: jitter, and waiting to be sent again."""
_SNAPSHOT = StringName("_snapshot")


class AuthoritySide:
    def __init__(self, replication: "Replication") -> None:
        self._replication = replication
        self._table = DeltaTable()
        self._slots: dict[Replicated, int] = {}
        self._simulations: dict[Replicated, Simulation] = {}
        self._running: Simulation | None = None
        self._publishers: dict[int, Publisher] = {}
        self.readdressed: set[Replicated] = set()
        """Those whose audience or owner has changed since the last snapshot."""
        self.view_us: int | None = None
        """The moment that the last frame showed. A server that nobody plays at draws none."""
        self._has_window = DisplayServer.get_name() != "headless"
        self._is_drawing = self._has_window

    def add(self, entity: "Replicated") -> None:
        entity.reset(is_client=False)
        entity.life += self._replication.tick  # It is not the last node that had this path.
        self._slots[entity] = self._table.add(entity.key, entity.weight)
        self.readdressed.add(entity)
        if simulation := entity.simulation:
            simulation.reset()
            self._simulations[entity] = simulation

    def remove(self, entity: "Replicated") -> None:
        self._simulations.pop(entity, None)
        self.readdressed.discard(entity)
        self._table.remove(slot := self._slots.pop(entity))
        for publisher in self._publishers.values():
            publisher.sender.drop(slot)

    def round_trip_us(self, peer: int) -> int:
        return self._publishers[peer].round_trip_us if peer in self._publishers else 0

    def view_age_us(self) -> int:
        return 0 if self.view_us is None else self._replication.tick_us

    def moment_seen_us(self, shooter: Node | None) -> int | None:
        """Grant the moment that a running input claims, as far as our measurements bear it out.

        Return None for the present.
        """
        replication, simulation = self._replication, self._running
        if simulation is None or simulation.parent != shooter:
            return None
        if simulation.view_ms is None:
            return (
                self.view_us if simulation.peer == replication.get_multiplayer_authority() else None
            )
        now_us = replication.now_us
        claimed_us = now_us - unwrap(simulation.view_ms, 16, now_us // 1000) * 1000
        waited_us = (simulation.buffer.queue.depth + 1) * replication.tick_us
        measured_us = self.round_trip_us(simulation.peer) + waited_us + _LATENESS_MAX_US
        return now_us - max(min(claimed_us, measured_us + replication.delay_spread_us), 0)

    def hear(self, peer: int, data: object) -> None:
        now_us = frame_time_us()
        publisher = self._publishers.get(peer) or self._welcome(peer, now_us)
        for block in publisher.hear(data, now_us):
            entity = self._replication.entities.get(block.key)
            if entity and (simulation := entity.simulation) and simulation.peer == peer:
                simulation.hear(block)

    def tick(self, delta: float) -> None:
        replication = self._replication
        own, is_played = replication.get_multiplayer_authority(), False
        for entity, simulation in list(self._simulations.items()):
            if entity not in self._simulations:  # An earlier one's `_simulate` has removed it.
                continue
            if (peer := simulation.wanted_peer()) != simulation.peer:
                simulation.peer = peer
                simulation.buffer.restart()
                self.readdressed.add(entity)
            self._running = simulation
            if peer == own:
                simulation.run_locally(delta)
                is_played = True
            else:
                simulation.run_buffered(delta)
        self._running, self._is_drawing = None, self._has_window or is_played
        if self._is_drawing:
            for entity in self._slots:
                if entity.moved is not None and (entity.smoothers or entity.is_platform):
                    entity.add_reading(entity.moment_us(), entity.read())
        if replication.tick % replication.ticks_per_packet == 0:
            for hitbox in replication.hitboxes:
                hitbox.remember()
            for simulation in self._simulations.values():
                simulation.keep_time()
            replication.snapshot_due.emit()
            self._table.begin(replication.tick)
            if self._publishers:
                self._send_snapshots()

    def draw(self, frame_us: int, elapsed_s: float) -> None:
        self.view_us = frame_us - self._replication.tick_us if self._is_drawing else None
        if self.view_us is not None:
            for entity in self._slots:
                entity.smooth(self.view_us, elapsed_s)

    def _welcome(self, peer: int, now_us: int) -> Publisher:
        replication = self._replication
        publisher = self._publishers[peer] = Publisher(self._table, replication.bytes_per_s, now_us)
        self.readdressed.update(self._slots)
        keep_unreliable_packets(replication.multiplayer.multiplayer_peer, peer)
        replication.allow_catching_up()
        return publisher

    def _send_snapshots(self) -> None:
        replication, table = self._replication, self._table
        for peer in self._publishers.keys() - reachable_peers(replication):
            del self._publishers[peer]
        for entity, slot in self._slots.items():
            if sample := entity.sample():
                table.write(slot, *sample)
        while self.readdressed:
            self._address(self.readdressed.pop())
        verdicts: dict[int, list[BodyBlock]] = defaultdict(list)
        for simulation in self._simulations.values():
            if simulation.peer in self._publishers and len(verdicts[simulation.peer]) < BLOCKS_MAX:
                verdicts[simulation.peer].append(simulation.verdict())
        now_us = frame_time_us()
        for peer, publisher in self._publishers.items():
            if packet := publisher.write(verdicts[peer], now_us):
                replication.rpc_id(peer, _SNAPSHOT, packet)

    def _address(self, entity: "Replicated") -> None:
        slot, audience, simulation = (
            self._slots[entity],
            entity.audience,
            self._simulations.get(entity),
        )
        for peer, publisher in self._publishers.items():
            if simulation and simulation.peer == peer:
                publisher.sender.omit(slot)
            elif audience is None or peer in audience:
                publisher.sender.show(slot)
            else:
                publisher.sender.withhold(slot)
