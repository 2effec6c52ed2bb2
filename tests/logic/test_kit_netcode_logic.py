"""The algorithms behind the kit's netcode nodes, with no engine."""

import math
import random
import struct

import numpy as np
import pytest

from constrictor_kit.bad_link import BAD_LINK, BadLink, Conditions
from constrictor_kit.deltas import DeltaTable
from constrictor_kit.history import EXTRAPOLATION_MAX_US, History
from constrictor_kit.input_buffer import InputBuffer
from constrictor_kit.input_format import FLOAT_MAX, InputField, InputFormat
from constrictor_kit.predictor import Predictor
from constrictor_kit.snapshot_stream import UPLINKS_PER_S_MAX, Publisher, Subscriber

PACKET_US = 33_333
AWFUL = Conditions(round_trip_ms=300, jitter_ms=80, loss=0.25, duplicates=0.25)


class Stream:
    """A table and one client, over a link."""

    def __init__(self, conditions, seed=0, bytes_per_s=30_000):
        self.table, self.tick, self.sizes = DeltaTable(), 0, []
        self.publisher, self.subscriber = Publisher(self.table, bytes_per_s, 0), Subscriber(0)
        self.down, self.up = (BadLink(conditions, np.random.default_rng(seed + n)) for n in (0, 99))
        self.rows, self.slots, self.said, self.heard = {}, {}, {}, {}

    def add(self, key, row):
        self.rows[key], self.slots[key] = row, self.table.add(key, 1)

    def remove(self, key):
        del self.rows[key]
        self.table.remove(slot := self.slots.pop(key))
        self.publisher.sender.show(slot)

    def run(self, snapshots=1):
        """Whatever is heard must be exactly what was true in that snapshot."""
        for _ in range(snapshots):
            self.tick += 2
            now_us = self.tick * PACKET_US // 2
            self.table.begin(self.tick)
            for key, row in self.rows.items():
                self.table.write(self.slots[key], b"iib", row)
            self.said[self.tick] = dict(self.rows)
            if packet := self.publisher.write([], now_us):
                self.sizes.append(len(packet))
                self.down.send(packet, now_us)
            for packet in self.down.receive(now_us):
                delivery = self.subscriber.read(packet, now_us)
                for key, layout, columns in delivery.news if delivery else ():
                    assert not layout or columns == self.said[delivery.tick][key]
                    self.heard[key] = columns if layout else None
            self.up.send(self.subscriber.write(self.tick, [], now_us), now_us)
            for packet in self.up.receive(now_us):
                self.publisher.hear(packet, now_us)

    def shown(self):
        return {key: row for key, row in self.heard.items() if row}


@pytest.mark.parametrize("seed", range(8))
def test_a_client_ends_with_exactly_what_it_may_know(seed):
    dice, withheld = random.Random(seed), set()
    stream = Stream(AWFUL, seed, bytes_per_s=dice.choice([2000, 30_000]))
    sender = stream.publisher.sender
    for _ in range(900):
        key, chance = dice.randrange(1, 40), dice.random()
        row = [
            dice.choice([0, 1]),
            dice.randrange(-(2**40), 2**40),
            dice.randbytes(dice.choice([0, 9])),
        ]
        if key not in stream.rows:
            stream.add(key, row)
        elif chance < 0.1:
            stream.remove(key)
            withheld.discard(key)
        elif chance < 0.3:
            withheld ^= {key}
            (sender.withhold if key in withheld else sender.show)(stream.slots[key])
        elif chance < 0.31:
            stream.subscriber.restart()
        else:
            stream.rows[key] = row
        stream.run()
    stream.run(200)
    rows = {key: row for key, row in stream.rows.items() if key not in withheld}
    assert {key: row for key, row in stream.shown().items() if key in stream.rows} == rows
    assert set(stream.sizes[-30:]) == {9}, "at rest there is only a header"
    assert len(stream.subscriber.receiver.latest) <= len(stream.table.weights) < 60


def test_a_withheld_thing_gives_no_sign_of_moving():
    stream = Stream(BAD_LINK)
    stream.add(1, [0, 0, b""])
    stream.run(30)
    stream.publisher.sender.withhold(stream.slots[1])
    for step in range(60):
        stream.rows[1] = [step, 1, b"secret"]
        stream.run()
    assert stream.heard == {1: None} and set(stream.sizes[-30:]) == {9}


def test_a_removed_thing_is_said_to_be_gone():
    stream = Stream(BAD_LINK)
    stream.add(1, [0, 0, b""])
    stream.run(30)
    stream.remove(1)
    stream.run(30)
    assert stream.heard == {1: None}


def test_a_small_step_costs_three_bytes():
    stream = Stream(Conditions())
    for step in range(20):
        stream.rows[1] = [10**9 + 5 * step, 7, b"a name"]
        if not step:
            stream.add(1, stream.rows[1])
        stream.run()
    assert set(stream.sizes[-10:]) == {9 + 3}


def test_over_budget_everything_still_gets_its_turn():
    stream = Stream(BAD_LINK, bytes_per_s=3000)
    for key in range(1, 201):
        stream.add(key, [0, 0, b""])
    for step in range(300):
        stream.rows = {key: [step, key, b""] for key in stream.rows}
        stream.run()
    assert sum(stream.sizes) - 9 * len(stream.sizes) <= 3000 * 10 + 1100
    assert min(row[0] for row in stream.heard.values()) > 240


def test_a_silent_client_is_sent_nothing_and_then_catches_up():
    stream = Stream(Conditions())
    stream.add(1, [0, 0, b""])
    stream.run(5)
    stream.up.conditions = Conditions(loss=1)
    stream.run(100)
    stream.rows[1], sent = [5, 5, b""], len(stream.sizes)
    stream.run(300)
    assert len(stream.sizes) == sent
    stream.up.conditions = Conditions()
    stream.run(3)
    assert stream.heard == {1: [5, 5, b""]}


@pytest.mark.parametrize("trip_us", [0, 300, 1999])
def test_a_very_short_round_trip_is_not_taken_for_an_unknown_one(trip_us):
    table = DeltaTable()
    publisher, subscriber = Publisher(table, 30_000, 0), Subscriber(0)
    publisher.hear(subscriber.write(0, [], 0), 0)
    known = []
    for tick in (1, 2):
        table.begin(tick)
        now_us = tick * PACKET_US
        subscriber.read(publisher.write([], now_us), now_us)
        publisher.hear(subscriber.write(tick, [], now_us), now_us + trip_us)
        known.append(subscriber.round_trip_us)
    assert known == [0, 4000]


def test_the_round_trip_is_the_best_of_late_so_one_slow_answer_gains_nothing():
    stream = Stream(Conditions(round_trip_ms=200))
    stream.run(60)
    honest_us = stream.publisher.round_trip_us
    stream.up.conditions = Conditions(round_trip_ms=900)
    stream.run(45)
    assert 200_000 <= honest_us == stream.publisher.round_trip_us <= 200_000 + 3 * PACKET_US


@pytest.mark.parametrize("seed", range(4))
def test_no_packet_breaks_either_end(seed):
    dice, stream = random.Random(seed), Stream(Conditions())
    stream.add(1, [1, 2, b"abc"])
    for step in range(3000):
        stream.table.begin(step + 1)
        stream.table.write(0, b"iib", [step, 2, b"abc"])
        up = stream.subscriber.write(step, [(1, step, b"input")], 0)
        stream.publisher.hear(up, step * PACKET_US)
        down = stream.publisher.write([(1, 2, b"state")], step * PACKET_US)
        for data, read in ((up, Publisher(stream.table, 1000, 0).hear), (down, Subscriber(0).read)):
            spoilt = bytearray(
                data[: dice.randrange(len(data) + 1)] + dice.randbytes(dice.randrange(9))
            )
            if spoilt:
                spoilt[dice.randrange(len(spoilt))] = dice.randrange(256)
            found = read(bytes(spoilt), 0)
            assert sum(len(block[2]) for block in getattr(found, "blocks", found) or ()) <= len(
                spoilt
            )


def test_a_flood_of_packets_is_not_read():
    publisher, subscriber = Publisher(DeltaTable(), 1000, 0), Subscriber(0)
    packets = (subscriber.write(tick, [(1, tick, b"")], 0) for tick in range(1000))
    assert sum(len(publisher.hear(packet, 0)) for packet in packets) == UPLINKS_PER_S_MAX


FIELDS = (
    InputField(False),
    InputField(0.5, -1, 1),
    InputField(0.0),
    InputField(2, choices=frozenset({2, 5})),
)


@pytest.mark.parametrize(
    ("sent", "run"),
    [
        ((1, 0.25, 3.0, 5), [True, 0.25, 3.0, 5]),
        ((200, math.nan, math.inf, 3), [True, 0.5, FLOAT_MAX, 2]),
        ((0, -7.0, -3e38, -(2**31)), [False, -1.0, -FLOAT_MAX, 2]),
    ],
)
def test_an_input_keeps_its_type_and_range(sent, run):
    layout = InputFormat(FIELDS)
    for data in (struct.pack("<Bffi", *sent), layout.pack(sent)):
        assert [(type(n), n) for n in layout.unpack(data)] == [(type(n), n) for n in run]
    assert layout.split(b"x" * 18, 9) == []


def test_a_lost_input_goes_on_as_before_but_repeats_no_press():
    layout = InputFormat([InputField(False), InputField(False), InputField(0.0)])
    buffer = InputBuffer(layout.neutral, 30)
    buffer.put(1, [(0, 0, layout.pack([True, True, 1.0]))], layout.guess)
    buffer.put(4, [(0, 0, layout.pack([False, True, 2.0]))], layout.guess)
    run = [list(layout.unpack(each[2])) for _ in range(4) for each in buffer.take()]
    assert run == [[True, True, 1], [False, True, 1], [False, True, 1], [False, True, 2]]


@pytest.mark.parametrize("catch_up", [15, 30, 120])
@pytest.mark.parametrize("seed", range(4))
def test_no_numbering_runs_a_player_fast_or_slow(seed, catch_up):
    dice, buffer, number, ran = random.Random(seed), InputBuffer("neutral", catch_up), 1, 0
    chance = dice.choice([0.02, 0.5, 1])
    buffer.put(1, ["input"], max)
    for tick in range(1, 3000):
        if dice.random() < chance:
            number += dice.choice([0, 1, 2, 500])
            buffer.put(dice.choice([number, number, 0]), ["input"] * dice.choice([0, 1, 400]), max)
        ran += len(buffer.take())
        assert tick - catch_up <= ran <= tick


def test_a_predictor_replays_only_what_is_unconfirmed():
    predictor, total = Predictor(8, number=100), 0
    for step in (1, 2, 3, 4):
        total += step
        predictor.record(step, bytes([total]))
    predictor.confirm(102)
    assert predictor.expected == bytes([3])
    totals = [50]
    predictor.replay(
        bytes(totals), lambda step: totals.append(totals[-1] + step) or bytes(totals[-1:])
    )
    assert [tuple(guess) for guess in predictor.recent(9)] == [(103, 3, b"5"), (104, 4, b"9")]


def test_a_history_blends_and_extrapolates_for_a_moment():
    history = History(3)
    for time_us, value in (
        (0, "dropped"),
        (100_000, "a"),
        (200_000, "replaced"),
        (200_000, "b"),
        (300_000, "c"),
    ):
        history.add(time_us, value)
    assert history.around(0) == ("a", "a", 1)
    assert history.around(125_000) == ("a", "b", 0.25)
    assert history.around(10**9) == ("b", "c", 1 + EXTRAPOLATION_MAX_US / 100_000)
