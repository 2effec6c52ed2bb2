"""Reliable messages of any size and number cross in few packets, which every path carries."""

from collections import defaultdict

import msgpack
import pytest

from constrictor.core.limits import PLAYERS_MAX
from constrictor.server.outbox import Channel, Outgoing, as_packets
from constrictor.wire import fragments
from constrictor.wire.messages import SERVER_MESSAGES, PlayerJoined, ProtocolError
from support.properties import given, st


@pytest.mark.parametrize("size", [2, 1000, 1001, 1998, 1999, SERVER_MESSAGES.bytes_max])
def test_a_message_of_any_size_crosses_in_small_packets(size):
    message, reassembler = bytes(n % 251 for n in range(size)), fragments.Reassembler()
    packets = fragments.split(message)
    assert max(map(len, packets)) <= 1000
    assert [whole for packet in packets for whole in reassembler.add(packet)] == [message]


def test_endless_fragments_are_refused():
    reassembler, packet = fragments.Reassembler(), fragments.split(bytes(2000))[0]
    with pytest.raises(ProtocolError):
        for _ in range(40):
            reassembler.add(packet)


SIZES = st.one_of(st.integers(2, 40), st.integers(240, 340), st.integers(980, 1010), st.just(2500))


@given(
    st.lists(
        st.tuples(st.integers(2, 4), st.sampled_from([Channel.RELIABLE] * 9 + [*Channel]), SIZES)
    )
)
def test_each_peer_gets_what_it_was_sent_in_order(sends):
    outgoing = [
        Outgoing(peer, channel, bytes([number % 200]) * size)
        for number, (peer, channel, size) in enumerate(sends)
    ]
    reassemblers, arrived = defaultdict(fragments.Reassembler), []
    for peer, channel, data in as_packets(outgoing):
        if channel is Channel.RELIABLE:
            assert len(data) <= 1000
            arrived += [Outgoing(peer, channel, each) for each in reassemblers[peer].add(data)]
        else:
            arrived.append(Outgoing(peer, channel, data))
    assert sorted(arrived, key=lambda sent: sent.peer) == sorted(
        outgoing, key=lambda sent: sent.peer
    )


def test_a_full_roster_takes_a_few_packets():
    roster = [
        SERVER_MESSAGES.encode(PlayerJoined(n, f"Player {n}", False)) for n in range(PLAYERS_MAX)
    ]
    assert len(list(as_packets(Outgoing(2, Channel.RELIABLE, each) for each in roster))) <= 6


@pytest.mark.parametrize(
    "rest",
    [b"", b"\x92\x01", b"\xc1", b"\x91" * 990, msgpack.packb(7), msgpack.packb([b"ab"] * 300)],
    ids=["empty", "cut short", "not MessagePack", "nested", "no list", "too long"],
)
def test_a_bad_list_of_messages_is_refused(rest):
    marker = next(fragments.pack([b"ab", b"cd"]))[:1]
    with pytest.raises(ProtocolError):
        fragments.Reassembler().add(marker + rest)


@given(st.binary(max_size=40))
def test_whatever_a_list_holds_is_read_or_refused(rest):
    try:
        messages = fragments.Reassembler().add(b"\xfd\x91" + rest)
        assert all(
            isinstance(SERVER_MESSAGES.decode(each), SERVER_MESSAGES.kinds) for each in messages
        )
    except ProtocolError as refusal:
        assert "message" in str(refusal)
