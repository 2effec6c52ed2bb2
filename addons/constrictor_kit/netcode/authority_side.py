"""The netcode's tick on the authority, or on a computer that plays alone."""

from collections import defaultdict
from collections.abc import Callable

from addons.constrictor_kit.netcode.registry import Registry
from addons.constrictor_kit.netcode.simulation import Simulation
from addons.constrictor_kit.netcode.synced import SyncedNode
from addons.constrictor_kit.netcode.ticks import allow_catching_up, frame_time_us
from addons.constrictor_kit.netcode.trail import Reading
from addons.constrictor_kit.network import keep_unreliable_packets, reachable_peers, watch_parting
from constrictor_kit.deltas import DeltaTable
from constrictor_kit.input_format import UNKNOWN
from constrictor_kit.snapshot_stream import BLOCKS_MAX, BodyBlock, Publisher
from constrictor_kit.timed import unwrap
from godot import DisplayServer, Node, StringName

_LATENESS_MAX_US = 100_000
"""Of an input that took longer than the best round trip: jitter, and waiting to be sent again."""
_INBOX_MAX = 65_536
_PLAYER_WEIGHT = 8
"""When a snapshot is full, a player is sent this much more often than anything else."""
_SNAPSHOT = StringName("_snapshot")


class AuthoritySide:
    def __init__(self, link: Node, registry: Registry, before_snapshot: Callable[[], None]) -> None:
        """`link` is the node that has the RPCs."""
        self._link, self._registry, self._time = link, registry, registry.time
        self._before_snapshot = before_snapshot
        self._table = DeltaTable()
        self._slots: dict[SyncedNode, int] = {}
        self._publishers: dict[int, Publisher] = {}
        self._inbox: list[tuple[int, object]] = []
        self._partings: dict[int, Callable[[], bool]] = {}
        self._running: tuple[Simulation, int] | None = None
        """The body whose tick is under way, and the moment that its input claims to have seen."""
        self._has_window = self._is_drawing = DisplayServer.get_name() != "headless"
        self._view_us: int | None = None
        """The moment that the last frame showed. A server that nobody plays at draws none."""

    def add(self, synced: SyncedNode) -> None:
        key = synced.trail.key
        synced.reset(follows=False)
        synced.trail.life += self._time.tick  # It is not the last node that had this path.
        self._slots[synced] = self._table.add(key, _PLAYER_WEIGHT if synced.is_player else 1)
        self._registry.readdressed.add(key)
        if simulation := self._registry.simulations.get(key):
            simulation.reset()

    def remove(self, synced: SyncedNode) -> None:
        self._table.remove(slot := self._slots.pop(synced))
        for publisher in self._publishers.values():
            publisher.sender.show(slot)

    def simulates(self, key: int) -> bool:
        return key in self._registry.simulations

    def round_trip_us(self, peer: int) -> int:
        return self._publishers[peer].round_trip_us if peer in self._publishers else 0

    def view_age_us(self) -> int:
        return 0 if self._view_us is None else self._time.tick_us

    def moment_seen_us(self, shooter: Node | None) -> int | None:
        """Grant the moment that a running input claims, as far as our measurements bear it out.

        Return None for the present.
        """
        if self._running is None or self._running[0].parent != shooter:
            return None
        time, (simulation, view_ms) = self._time, self._running
        if view_ms == UNKNOWN:
            is_own = simulation.peer == self._link.get_multiplayer_authority()
            return self._view_us if is_own else None
        claimed_us = time.now_us - unwrap(view_ms, 16, time.now_us // 1000) * 1000
        waited_us = (simulation.buffer.queue.depth + 1) * time.tick_us
        measured_us = self.round_trip_us(simulation.peer) + waited_us + _LATENESS_MAX_US
        return time.now_us - max(min(claimed_us, measured_us + time.delay_spread_us), 0)

    def hear(self, peer: int, data: object) -> None:
        """It is read with the frame's others, since the same work in a row is much quicker."""
        if len(self._inbox) < _INBOX_MAX:
            self._inbox.append((peer, data))

    def tick(self, delta: float) -> None:
        self._is_drawing = self._simulate(delta) or self._has_window
        if self._is_drawing:
            self._note_poses()
        if self._time.tick % self._time.ticks_per_packet == 0:
            for simulation in self._registry.simulations.values():
                simulation.prepare_snapshot()
            self._before_snapshot()
            self._table.begin(self._time.tick)
            self._readdress()
            if self._publishers:
                self._send_snapshots()

    def draw(self, frame_us: int, elapsed_s: float) -> None:
        self._read_inbox(frame_us)
        self._view_us = frame_us - self._time.tick_us if self._is_drawing else None
        if self._view_us is not None:
            for synced in self._slots:
                synced.trail.smooth(self._view_us, elapsed_s)

    def _read_inbox(self, now_us: int) -> None:
        inbox, self._inbox, simulations = self._inbox, [], self._registry.simulations
        for peer, data in inbox:
            if publisher := self._publishers.get(peer) or self._welcome(peer, now_us):
                for key, number, inputs in publisher.hear(data, now_us):
                    if (simulation := simulations.get(key)) and simulation.peer == peer:
                        simulation.hear(number, inputs)

    def _simulate(self, delta: float) -> bool:
        """Return whether this computer steers any of the bodies."""
        own, local, due = self._link.get_multiplayer_authority(), [], []
        for key, simulation in self._registry.simulations.items():
            if simulation.notice_owner():
                self._registry.readdressed.add(key)
            if simulation.peer == own:
                local.append(simulation)
            elif inputs := simulation.take_inputs():
                due.append((simulation, inputs))
        self._run([(simulation, inputs[0]) for simulation, inputs in due], delta)
        self._run([(simulation, inputs[1]) for simulation, inputs in due if len(inputs) > 1], delta)
        for simulation in local:
            self._running = simulation, UNKNOWN
            simulation.run_locally(delta)
        self._running = None
        return bool(local)

    def _run(self, turns: list[tuple[Simulation, tuple[int, int, bytes]]], delta: float) -> None:
        """Each stage is done for all before the next, which keeps its code in the caches."""
        for simulation, (_, checksum, data) in turns:
            if not simulation.is_over:
                simulation.claimed = checksum
                simulation.inputs.write(data)
        for simulation, _ in turns:
            if (footing := simulation.state.footing) and not simulation.is_over:
                footing.rebuild()
        for simulation, (view_ms, _, _) in turns:
            if not simulation.is_over:
                self._running = simulation, view_ms
                simulation.move(delta, False)

    def _note_poses(self) -> None:
        smoothed = (synced.trail for synced in self._slots if synced.trail.faders)
        for trail in {*smoothed, *self._registry.platforms.values()}:
            simulation = self._registry.simulations.get(trail.key)
            now = (
                simulation.read()
                if simulation
                else Reading(trail.moved.get_transform(), trail.life)
            )
            trail.add(trail.moment_us(self._time.now_us), now)

    def _welcome(self, peer: int, now_us: int) -> Publisher | None:
        if peer not in reachable_peers(self._link):
            return None
        transport = self._link.multiplayer.multiplayer_peer
        self._partings[peer] = watch_parting(transport, peer)
        publisher = self._publishers[peer] = Publisher(self._table, self._time.bytes_per_s, now_us)
        self._registry.readdressed.update(self._registry.synced)
        keep_unreliable_packets(transport, peer)
        allow_catching_up()
        return publisher

    def _readdress(self) -> None:
        registry = self._registry
        for key in registry.readdressed & registry.synced.keys() if registry.readdressed else ():
            synced, simulation = registry.synced[key], registry.simulations.get(key)
            for peer, publisher in self._publishers.items():
                is_owner = simulation and simulation.peer == peer  # It gets verdicts instead.
                if not is_owner and (synced.audience is None or peer in synced.audience):
                    publisher.sender.show(self._slots[synced])
                else:
                    publisher.sender.withhold(self._slots[synced])
        registry.readdressed.clear()

    def _send_snapshots(self) -> None:
        for peer in self._publishers.keys() - reachable_peers(self._link):
            del self._publishers[peer], self._partings[peer]
        for synced, slot in self._slots.items():
            if sample := synced.sample():
                self._table.write(slot, *sample)
        verdicts: dict[int, list[BodyBlock]] = defaultdict(list)
        for simulation in self._registry.simulations.values():
            if simulation.peer in self._publishers and len(verdicts[simulation.peer]) < BLOCKS_MAX:
                verdicts[simulation.peer].append(simulation.verdict())
        now_us, publishers = frame_time_us(), self._publishers.items()
        packets = [(peer, each.write(verdicts[peer], now_us)) for peer, each in publishers]
        for peer, packet in packets:
            if packet and not self._partings[peer]():
                self._link.rpc_id(peer, _SNAPSHOT, packet)
