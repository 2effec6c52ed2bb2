"""The netcode's tick on a client: predict one's own bodies, and interpolate the rest."""

from typing import TYPE_CHECKING

from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network import reachable_peers
from constrictor_kit.interpolation_clock import InterpolationClock
from constrictor_kit.snapshot_stream import BodyBlock, Subscriber
from constrictor_kit.timed import SECOND_US
from godot import Engine, StringName

if TYPE_CHECKING:
    from addons.constrictor_kit.netcode.replicated import Replicated
    from addons.constrictor_kit.netcode.replication import Replication

_ASK_EVERY_US = SECOND_US // 10
"""Until it is answered. The authority may have no such node yet, and would log each packet."""
_SETTLED_US = SECOND_US
"""What has not changed for this long is left alone, its correction having faded."""
_INPUTS = StringName("_inputs")


class ClientSide:
    def __init__(self, replication: "Replication", authority: int) -> None:
        self._replication, self._authority = replication, authority
        self._subscriber = Subscriber(Engine.get_physics_frames())
        self._clock = InterpolationClock(replication.delay_spread_us)
        self.owned: dict[int, Replicated] = {}
        self._moving: dict[int, Replicated] = {}
        self._in_newest: set[int] = set()
        self._complete_us = self._sent_us = self._view_us = 0
        replication.allow_catching_up()

    def add(self, entity: "Replicated") -> None:
        entity.reset(is_client=True)
        if heard := self._subscriber.receiver.latest.get(entity.key):  # Its spawn came later.
            tick, news = heard
            entity.receive(news, tick * self._replication.tick_us, 0)
            self._moving[entity.key] = entity

    def remove(self, entity: "Replicated") -> None:
        self.owned.pop(entity.key, None)
        self._moving.pop(entity.key, None)

    def round_trip_us(self, peer: int) -> int:
        return self._subscriber.round_trip_us

    def view_age_us(self) -> int:
        return self._clock.spread_us + self._subscriber.round_trip_us // 2

    def hear(self, data: bytes) -> None:
        if (delivery := self._subscriber.read(data, frame_time_us())) is None:
            return
        self._take_verdicts(delivery.blocks)
        time_us, entities = delivery.tick * self._replication.tick_us, self._replication.entities
        self._in_newest = {news.key for news in delivery.news}
        for news in delivery.news:
            if (entity := entities.get(news.key)) and news.key not in self.owned:
                entity.receive(news, time_us, self._complete_us)
                self._moving[news.key] = entity
        if not delivery.is_partial:
            self._complete_us = time_us

    def tick(self, delta: float) -> None:
        replication = self._replication
        for entity in self._moving.values():
            if entity.simulation and entity.simulation.footing:
                entity.simulation.footing.pretend()
        for body in list(self.owned.values()):
            if body.replication and body.simulation:
                body.simulation.predict(delta, self._view_us)
                if body.moved is not None and body.replication:
                    body.history.add(replication.now_us, body.read())
        every_us = replication.ticks_per_packet * replication.tick_us
        if replication.now_us - self._sent_us >= (
            every_us if self._subscriber.tick else _ASK_EVERY_US
        ):
            self._sent_us = replication.now_us
            if replication.members and self._authority in reachable_peers(replication):
                simulations = (body.simulation for body in self.owned.values())
                blocks = [each.uplink(replication.ticks_per_packet) for each in simulations if each]
                packet = self._subscriber.write(replication.tick, blocks, frame_time_us())
                replication.rpc_id(self._authority, _INPUTS, packet)

    def draw(self, frame_us: int, elapsed_s: float) -> None:
        tick_us = self._replication.tick_us
        if not self._subscriber.tick:
            return
        view_us = self._view_us = self._clock.advance(frame_us, self._subscriber.tick * tick_us)
        for key, entity in list(self._moving.items()):
            if key in self._moving:  # An earlier one's setter may have removed it.
                entity.follow(view_us, key in self._in_newest, elapsed_s)
                times_us = entity.history.times_us
                if not times_us or (
                    key not in self._in_newest and view_us > times_us[-1] + _SETTLED_US
                ):
                    self._moving.pop(key, None)
        for body in self.owned.values():  # Last, since they may ride the others.
            body.smooth(frame_us - tick_us, elapsed_s)

    def _take_verdicts(self, blocks: list[BodyBlock]) -> None:
        before, self.owned = self.owned, {}
        for block in blocks:
            body = self._replication.entities.get(block.key)
            if body and (simulation := body.simulation):
                if before.pop(block.key, None) is None:
                    self._moving.pop(block.key, None)
                    simulation.take_over()
                self.owned[block.key] = body
                simulation.take_verdict(block)
        for body in before.values():
            body.reset(is_client=True)
