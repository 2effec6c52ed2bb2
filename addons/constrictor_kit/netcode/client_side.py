"""The netcode's tick on a client: predict one's own bodies, and interpolate the rest."""

from addons.constrictor_kit.netcode.registry import Registry
from addons.constrictor_kit.netcode.simulation import Simulation
from addons.constrictor_kit.netcode.synced import SyncedNode
from addons.constrictor_kit.netcode.ticks import allow_catching_up, frame_time_us
from addons.constrictor_kit.network import Leader, reachable_peers
from constrictor_kit.history import EXTRAPOLATION_MAX_US
from constrictor_kit.interpolation_clock import InterpolationClock
from constrictor_kit.snapshot_stream import BodyBlock, Subscriber
from constrictor_kit.timed import SECOND_US
from godot import Engine, Node, StringName

_ASK_EVERY_US = SECOND_US // 10
"""Until it is answered. The authority may have no such node yet, and would log each packet."""
_SETTLED_US = SECOND_US
"""What has not changed for this long is left alone, its correction having faded."""
_REUSED_PATH_WAIT_US = 150_000
"""A spawn can overtake the snapshots, whose news may be of the last node with that path."""
_CHILD_CHECK_TICKS = 8
_INPUTS = StringName("_inputs")


class ClientSide:
    def __init__(self, link: Node, registry: Registry, leader: Leader) -> None:
        """`link` is the node that has the RPCs."""
        self._link, self._registry, self._time, self._leader = link, registry, registry.time, leader
        self._subscriber = Subscriber(Engine.get_physics_frames())
        self._clock = self._new_clock()
        self._owned: dict[int, Simulation] = {}
        self._moving: dict[int, SyncedNode] = {}
        self._departed: dict[int, int] = {}
        self._waiting: dict[int, int] = {}
        self._in_newest: set[int] = set()
        self._complete_us = self._sent_us = self._view_us = 0
        allow_catching_up()

    def add(self, synced: SyncedNode) -> None:
        synced.reset(follows=True)
        if self._departed.pop(key := synced.trail.key, None) is None:
            self._catch_up(synced)
        else:
            self._waiting[key] = self._time.now_us + _REUSED_PATH_WAIT_US

    def remove(self, synced: SyncedNode) -> None:
        for table in (self._owned, self._moving, self._waiting):
            table.pop(synced.trail.key, None)
        self._departed[synced.trail.key] = self._time.now_us
        while (
            self._departed[oldest := next(iter(self._departed))] < self._time.now_us - _SETTLED_US
        ):
            del self._departed[oldest]

    def simulates(self, key: int) -> bool:
        return key in self._owned

    def round_trip_us(self, peer: int) -> int:
        return self._subscriber.round_trip_us

    def view_age_us(self) -> int:
        return self._clock.spread_us + self._subscriber.round_trip_us // 2

    def hear(self, data: bytes) -> None:
        if (delivery := self._subscriber.read(data, frame_time_us())) is None:
            return
        self._take_verdicts(delivery.blocks)
        time_us = delivery.tick * self._time.tick_us
        if self._view_us - time_us > EXTRAPOLATION_MAX_US:  # The authority has lost ticks for good.
            self._clock = self._new_clock()
        self._in_newest = {news.key for news in delivery.news}
        for news in delivery.news:
            synced = self._registry.synced.get(news.key)
            if synced and news.key not in self._owned and news.key not in self._waiting:
                synced.receive(news, time_us, self._complete_us)
                self._moving[news.key] = synced
        if not delivery.is_partial:
            self._complete_us = time_us

    def tick(self, delta: float) -> None:
        for key in [key for key, due_us in self._waiting.items() if due_us <= self._time.now_us]:
            del self._waiting[key]
            self._catch_up(self._registry.synced[key])
        if self._time.tick % _CHILD_CHECK_TICKS == 0:
            for synced in self._registry.synced.values():
                synced.notice_new_children()
        for key in self._moving.keys() & self._registry.simulations.keys():
            self._registry.simulations[key].imitate()
        for key, simulation in list(self._owned.items()):
            if key in self._owned:  # An earlier one's `_simulate` may have removed it.
                simulation.predict(delta, self._view_us)
                if (trail := simulation.synced.trail).moved is not None and not simulation.is_over:
                    trail.history.add(self._time.now_us, simulation.read())

    def send(self) -> None:
        time, peer = self._time, self._leader.peer
        every_us = time.packet_us if self._subscriber.tick else _ASK_EVERY_US
        if time.now_us - self._sent_us >= every_us and peer in reachable_peers(self._link):
            self._sent_us = time.now_us
            blocks = [simulation.uplink() for simulation in self._owned.values()]
            self._link.rpc_id(
                peer, _INPUTS, self._subscriber.write(time.tick, blocks, frame_time_us())
            )

    def draw(self, frame_us: int, elapsed_s: float) -> None:
        if not self._subscriber.tick:
            return
        newest_us = self._subscriber.tick * self._time.tick_us
        view_us = self._view_us = self._clock.advance(frame_us, newest_us)
        for key, synced in list(self._moving.items()):
            if key in self._moving:  # An earlier one's setter may have removed it.
                synced.follow(view_us, key in self._in_newest, elapsed_s)
                times_us = synced.trail.history.times_us
                is_settled = not times_us or view_us > times_us[-1] + _SETTLED_US
                if is_settled and key not in self._in_newest:
                    self._moving.pop(key, None)
        for simulation in self._owned.values():  # Last, since they may ride the others.
            simulation.synced.trail.smooth(frame_us - self._time.tick_us, elapsed_s)

    def _new_clock(self) -> InterpolationClock:
        return InterpolationClock(self._time.delay_spread_us, slow_down=0.1)

    def _catch_up(self, synced: SyncedNode) -> None:
        """Give a node what was heard of it before it was here."""
        tick, news = self._subscriber.receiver.latest.get(synced.trail.key, (0, None))
        if news and (news.layout or not synced.is_hidden) and news.key not in self._owned:
            synced.receive(news, tick * self._time.tick_us, 0)
            self._moving[news.key] = synced

    def _take_verdicts(self, blocks: list[BodyBlock]) -> None:
        before, self._owned = self._owned, {}
        for block in blocks:
            key = block[0]
            if simulation := self._registry.simulations.get(key):
                if before.pop(key, None) is None:
                    self._moving.pop(key, None)
                    simulation.synced.reset(follows=False)
                    simulation.synced.node.input_peer = self._leader.own_id
                    simulation.reset()
                self._owned[key] = simulation
                simulation.take_verdict(block)
        for simulation in before.values():
            simulation.leave_the_ground()
            simulation.synced.reset(follows=True)
