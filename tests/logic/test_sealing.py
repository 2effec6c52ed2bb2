"""Sealed packets, and the exchange that gives them their keys."""

import os
import random
import stat
import sys

import pytest

from addons.constrictor_kit.online import key_exchange, known_hosts
from addons.constrictor_kit.online.host_key import HostKey, guest_context, load_key
from addons.constrictor_kit.online.key_exchange import KeyExchange
from constrictor_kit import sealing
from constrictor_kit.address import Address
from constrictor_kit.sealing import ORDERED, RELIABLE, UNRELIABLE, LinkBroken, SealedLink
from constrictor_kit.timed import SECOND_US
from support.properties import given, st

MODES = UNRELIABLE, ORDERED, RELIABLE
KEY = HostKey()


def pair():
    secret = os.urandom(sealing.LINK_SECRET_BYTES)
    return SealedLink(7, secret, True, 0), SealedLink(1, secret, False, 0)


def data_of(link, packets):
    return [opened[3] for packet in packets if (opened := link.open(packet))]


@pytest.mark.parametrize("mode", MODES)
def test_a_packet_is_unreadable_22_bytes_longer_and_opens_once_at_the_other_end_only(mode):
    host, guest = pair()
    packet = host.seal(b"swordfish", 3, mode)
    assert b"sword" not in packet and len(packet) == 9 + 22 == 9 + sealing.OVERHEAD_BYTES
    assert host.open(packet) is None and pair()[1].open(packet) is None
    assert guest.open(packet) == (1, 3, mode, b"swordfish")
    assert guest.open(packet) is None


@pytest.mark.parametrize("mode", MODES)
def test_no_cut_or_flipped_bit_passes_or_spoils_the_real_packet(mode):
    host, guest = pair()
    packet = host.seal(b"fire", 0, mode)
    number, size = int.from_bytes(packet), len(packet)
    flipped = [(number ^ 1 << bit).to_bytes(size) for bit in range(8 * size)]
    cut = [packet[:length] for length in range(size)]
    assert data_of(guest, [*flipped, *cut, packet + b"\0", packet]) == [b"fire"]


def test_no_nonce_is_used_twice():
    host, _ = pair()
    packets = [host.seal(b"", on, mode) for _ in range(50) for on in (0, 1) for mode in MODES]
    assert len({packet[:6] for packet in [*packets, host.confirmation()]}) == 301


def test_unreliable_packets_may_overtake_each_other_within_the_window_but_ordered_ones_not():
    host, guest = pair()
    packets = [host.seal(b"%d" % n, 0, UNRELIABLE) for n in range(sealing.WINDOW + 1)]
    assert data_of(guest, packets[::-1]) == [b"%d" % n for n in range(sealing.WINDOW, 0, -1)]
    assert data_of(guest, packets) == []
    old, other, new = (host.seal(b"%d" % n, n % 2, ORDERED) for n in range(3))
    assert data_of(guest, [new, old, other]) == [b"2", b"1"]


@pytest.mark.parametrize("seed", range(8))
def test_reliable_packets_all_arrive_once_and_in_order_although_a_tenth_are_altered(seed):
    dice, ends = random.Random(seed), pair()
    flying, heard = ([], []), ([], [])
    for tick in range(1500):
        now_us = tick * SECOND_US // 60
        for side, link in enumerate(ends):
            packets = [packet for _, packet in link.repair(now_us)]
            if tick < 900 and tick % 12 == 0:
                packets.append(link.seal(b"%d" % tick, tick // 12 % 2, RELIABLE))
            flying[1 - side].append([p[:-1] if dice.random() < 0.1 else p for p in packets])
            if len(flying[side]) > 6:
                heard[side].extend(filter(None, map(link.open, flying[side].pop(0))))
    for opened in heard:
        for channel in (0, 1):
            ticks = [int(data) for _, on, _, data in opened if on == channel]
            assert ticks == list(range(12 * channel, 900, 24))
    assert not any(link.is_troubled for link in ends)


@pytest.mark.parametrize(
    ("count", "size"), [(sealing.KEPT_MAX + 1, 1), (1, sealing.KEPT_BYTES_MAX)]
)
def test_a_link_ends_rather_than_skip_a_reliable_packet_that_it_no_longer_has(count, size):
    host, guest = pair()
    first, *rest = (host.seal(bytes(size), 0, RELIABLE) for _ in range(count))
    assert data_of(guest, [first[:-1], *rest]) == []
    data_of(host, [packet for _, packet in guest.repair(0)])
    with pytest.raises(LinkBroken):
        host.repair(0)


def test_a_large_reliable_packet_that_is_only_on_its_way_ends_no_link():
    host, guest = pair()
    guest.open(b"rubbish")
    large = host.seal(bytes(100_000), 0, RELIABLE)
    data_of(host, [packet for _, packet in guest.repair(0)])
    assert len(data_of(guest, [large, *(packet for _, packet in host.repair(0))])) == 1


def test_a_guest_cannot_have_the_same_packets_resent_without_end():
    host, guest = pair()
    for _ in range(100):
        host.seal(b"map", 0, RELIABLE)
    resent = 0
    with pytest.raises(LinkBroken):
        for now_us in range(0, 10 * SECOND_US, 10_000):
            host.open(guest.seal(b"\0", 0, 3))
            resent += len(host.repair(now_us))
    assert 1000 <= resent < 1300


def test_a_flood_of_rubbish_ends_a_link_and_a_trickle_does_not():
    host, _ = pair()
    for tick in range(3600):
        data_of(host, [b"x", b"y"])
        host.repair(tick * SECOND_US // 60)
    data_of(host, [b"x"] * 2001)
    with pytest.raises(LinkBroken):
        host.repair(60 * SECOND_US)


@given(st.lists(st.tuples(st.binary(max_size=40), st.integers(0, 255), st.integers(0, 4))))
def test_whatever_a_peer_with_the_key_seals_raises_nothing_but_a_broken_link(packets):
    host, guest = pair()
    host.seal(b"kept", 0, RELIABLE)
    for step, (data, channel, mode) in enumerate(packets):
        assert host.open(data) is None
        assert host.open(guest.seal(data, channel, mode)) in (None, (7, channel, mode, data))
        try:
            host.repair(step * SECOND_US)
        except LinkBroken:
            return


def exchange(guest_id=7, spoil=lambda number, packet: packet):
    host, guest, wire = KeyExchange(7, KEY.context), KeyExchange(guest_id, None), []

    def carry(packets, to):
        for packet in packets:
            wire.append(packet)
            if not to.feed(spoil(len(wire), packet)):
                raise ValueError("refused")

    carry(guest.step(), host)
    carry(host.step(), guest)
    guest.step()
    if guest.fingerprint:
        carry(guest.hand_over(), host)
        host.step()
    return host, guest, wire


def test_both_ends_get_one_fresh_secret_which_the_wire_does_not_show():
    host, guest, wire = exchange()
    assert host.secret == guest.secret != exchange()[0].secret
    assert len(host.secret) == sealing.LINK_SECRET_BYTES and host.secret[:8] not in b"".join(wire)
    assert guest.fingerprint == KEY.fingerprint != HostKey().fingerprint
    assert max(map(len, wire)) <= key_exchange.PACKET_BYTES_MAX


def test_a_recorded_exchange_cannot_be_played_again():
    sent, again = [], KeyExchange(7, KEY.context)
    host, guest = KeyExchange(7, KEY.context), KeyExchange(7, None)
    sent += guest.step()
    assert all(map(host.feed, sent)) and all(map(guest.feed, host.step()))
    guest.step()
    assert all(map(again.feed, sent + guest.hand_over()))
    with pytest.raises(ValueError):
        again.step()


def test_an_id_that_was_changed_on_the_way_is_refused():
    with pytest.raises(ValueError, match="not this guest's"):
        exchange(guest_id=8)


@given(st.integers(1, 5), st.integers(0, 499), st.binary(max_size=8))
def test_a_spoiled_exchange_fails_or_agrees_but_never_disagrees(which, at, rubbish):
    def spoil(number, packet):
        return packet[:at] + rubbish + packet[at + 1 :] if number == which else packet

    try:
        host, guest, _ = exchange(spoil=spoil)
    except ValueError:
        return
    assert host.secret in (b"", guest.secret) and guest.fingerprint in ("", KEY.fingerprint)


def offer_only(group, monkeypatch):
    (context := guest_context()).set_ecdh_curve(group)
    monkeypatch.setattr(key_exchange, "_guest_context", lambda: context)


def test_the_group_is_one_that_debian_12s_python_can_name(monkeypatch):
    offer_only("prime256v1", monkeypatch)
    assert exchange()[1].fingerprint == KEY.fingerprint


def test_a_caller_cannot_choose_a_slow_group(monkeypatch):
    offer_only("secp521r1", monkeypatch)
    with pytest.raises(ValueError):
        exchange()


def test_an_exchange_takes_only_so_many_packets():
    host = KeyExchange(7, KEY.context)
    assert sum(host.feed(key_exchange.MARK) for _ in range(99)) == key_exchange.PACKETS_MAX


def test_a_key_file_is_made_once_and_for_its_owner_alone(tmp_path):
    path = tmp_path / "state/host_key.pem"
    first = load_key(path)
    assert [file.name for file in path.parent.iterdir()] == [path.name]
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_key(path).fingerprint == first.fingerprint
    assert load_key(path).secret_for("a") == first.secret_for("a") != first.secret_for("b")


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:60], bytes.upper])
def test_a_damaged_key_file_is_named_and_left_alone(tmp_path, damage):
    load_key(path := tmp_path / "key.pem")
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"key\.pem is not an Ed25519 key"):
        load_key(path)
    assert path.read_bytes() == damaged


def test_a_changed_key_is_refused_until_an_invitation_names_it_or_its_file_goes(tmp_path):
    old, new, address = "a" * 26, "b" * 26, Address("Example.org", 1)
    assert not known_hosts.objection_to(old, address, tmp_path)
    assert not known_hosts.objection_to(new, address._replace(port=2), tmp_path)
    objection = known_hosts.objection_to(new, address._replace(host="example.ORG"), tmp_path)
    assert "invitation" in objection and objection.endswith(str(tmp_path / "1_example.org"))
    assert not known_hosts.objection_to(new, address._replace(fingerprint=new), tmp_path)
    assert known_hosts.objection_to(old, address, tmp_path)
    (tmp_path / "1_example.org").unlink()
    assert not known_hosts.objection_to(old, address, tmp_path)


def test_the_hosts_that_were_joined_longest_ago_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(known_hosts, "FILES_MAX", 2)
    for port in (1, 2, 1, 3):
        for file in tmp_path.iterdir():
            os.utime(file, (0, file.stat().st_mtime - 10))
        known_hosts.objection_to("a" * 26, Address("host", port), tmp_path)
    known_hosts.objection_to("a" * 26, Address("127.0.0.1", 4, "", "a" * 26), tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["1_host", "3_host"]
