"""A SecurePeer around ENet and around WebSockets, on loopback."""

import socket
import time

import pytest

import godot
from addons.constrictor_kit import secure_peer
from addons.constrictor_kit.netcode.lagged_peer import LaggedPeer
from addons.constrictor_kit.online.key_exchange import KeyExchange
from addons.constrictor_kit.online_peer import OnlinePeer
from addons.constrictor_kit.secure_peer import SecurePeer
from addons.constrictor_kit.testing.network import LOOPBACK
from godot import OK, MultiplayerPeer

CONNECTED = MultiplayerPeer.CONNECTION_CONNECTED
CLOSED = MultiplayerPeer.CONNECTION_DISCONNECTED


class Wires:
    """Polls peers by hand, with no API above them."""

    def __init__(self):
        self.peers, self.joined, self.left = [], [], []

    def host(self, inner=None):
        if not inner:
            inner = godot.ENetMultiplayerPeer()
            inner.set_bind_ip(LOOPBACK)
            inner.create_server(0, 200)
            self.port = inner.host.get_local_port()
        host = self.add(SecurePeer())
        assert host.serve(inner, "") == OK
        host.peer_connected.connect(self.joined.append)
        host.peer_disconnected.connect(self.left.append)
        return host

    def plain(self):
        peer = godot.ENetMultiplayerPeer()
        peer.create_client(LOOPBACK, self.port)
        return peer

    def guest(self, fingerprint="", inner=None):
        guest = self.add(SecurePeer())
        assert guest.dial(inner or self.plain(), fingerprint) == OK
        self.until(lambda: guest.get_connection_status() in (CONNECTED, CLOSED))
        return guest

    def add(self, peer):
        self.peers.append(peer)
        return peer

    def until(self, condition):
        until_s = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < until_s
            for peer in self.peers:
                if peer.get_connection_status() != CLOSED:
                    peer.poll()
            time.sleep(0.001)

    def read(self, peer):
        self.until(peer.get_available_packet_count)
        about = peer.get_packet_peer(), peer.get_packet_channel(), peer.get_packet_mode()
        return *about, peer.get_packet()


@pytest.fixture
def wires():
    yield (made := Wires())
    for peer in made.peers:
        peer.close()


def send(peer, target, data, channel=0, mode=2):
    peer.transfer_channel, peer.transfer_mode = channel, mode
    peer.set_target_peer(target)
    return peer.put_packet(data)


def assert_all_passes(wires, host, guest):
    assert wires.joined == [guest.get_unique_id()] and guest.fingerprint == host.fingerprint
    assert host.address_of(guest.get_unique_id()) == LOOPBACK
    for channel, mode, data in ((0, 2, bytes(20_000)), (0, 0, b"a"), (3, 1, b"b"), (4, 2, b"c")):
        assert send(guest, 1, data, channel, mode) == OK
        assert wires.read(host) == (guest.get_unique_id(), channel, mode, data)
        assert send(host, 0, data, channel, mode) == OK
        assert wires.read(guest) == (1, channel, mode, data)
    guest.close()
    wires.until(lambda: wires.left == wires.joined)


def test_every_mode_and_channel_passes_over_enet(wires):
    host = wires.host()
    assert_all_passes(wires, host, wires.guest(host.fingerprint))


def test_every_mode_and_channel_passes_over_websockets(wires):
    with socket.create_server((LOOPBACK, 0)) as trial:
        port = trial.getsockname()[1]
    server, client = godot.WebSocketMultiplayerPeer(), godot.WebSocketMultiplayerPeer()
    server.create_server(port, LOOPBACK)
    client.create_client(f"ws://{LOOPBACK}:{port}")
    assert_all_passes(wires, wires.host(server), wires.guest(inner=client))


def test_a_packet_for_all_but_one_skips_that_one(wires):
    host, ann, bob = wires.host(), wires.guest(), wires.guest()
    send(host, -ann.get_unique_id(), b"not Ann")
    send(host, 0, b"all")
    assert [wires.read(peer)[3] for peer in (ann, bob, bob)] == [b"all", b"not Ann", b"all"]


def test_a_guest_gives_nothing_to_a_host_with_another_key(wires):
    wires.host()
    guest = wires.guest("a" * 26)
    assert guest.get_connection_status() == CLOSED and "impostor" in guest.failure
    assert wires.joined == []


def test_a_guest_that_does_not_encrypt_is_never_heard(wires):
    host, plain = wires.host(), wires.add(wires.plain())
    wires.until(lambda: plain.get_connection_status() == CONNECTED)
    send(plain, 1, b"hello")
    wires.until(lambda: plain.get_connection_status() == CLOSED)
    assert wires.joined == wires.left == [] and not host.get_available_packet_count()


def test_a_silent_caller_loses_its_place(wires, monkeypatch):
    monkeypatch.setattr(secure_peer, "EXCHANGE_US", 100_000)
    wires.host()
    plain = wires.add(wires.plain())
    wires.until(lambda: plain.get_connection_status() == CLOSED)
    assert wires.joined == wires.left == []


def crowd(wires, count):
    callers = [wires.add(wires.plain()) for _ in range(count)]
    wires.until(lambda: all(each.get_connection_status() != 1 for each in callers))
    wires.guest()  # By now the host has heard of them all.
    return callers


def test_a_flood_of_handshakes_is_spread_over_polls_while_play_goes_on(wires, monkeypatch):
    host, ann = wires.host(), wires.guest()
    for caller in crowd(wires, 60):
        for packet in KeyExchange(2, None).step():
            send(caller, 1, packet)
    send(ann, 1, b"fire")
    steps, step = [], KeyExchange.step

    def slowly(exchange):
        steps.append(time.sleep(secure_peer.EXCHANGING_S))
        return step(exchange)

    monkeypatch.setattr(KeyExchange, "step", slowly)
    for _ in range(5):
        host.poll()
    assert 1 <= len(steps) <= 5 and host.get_packet() == b"fire"
    assert wires.guest().get_connection_status() == CONNECTED


def test_a_crowd_that_connects_at_once_does_not_hold_a_players_packets_up(wires, monkeypatch):
    host, ann = wires.host(), wires.guest()
    callers = [wires.add(wires.plain()) for _ in range(40)]
    for peers in (callers, [host], callers, callers):
        for peer in peers:
            peer.poll()
        time.sleep(0.05)
    send(ann, 1, b"fire")
    time.sleep(0.05)
    monkeypatch.setattr(secure_peer, "EXCHANGING_S", 10)
    host.poll()
    assert host.get_packet() == b"fire" and len(host._callers) == 40


def test_a_host_that_refuses_lets_in_nobody_who_was_half_way(wires):
    host, early = wires.host(), wires.add(SecurePeer())
    early.dial(wires.plain())
    wires.until(lambda: host._callers)
    host.refuse_new_connections = True
    late = wires.guest()
    wires.until(lambda: early.get_connection_status() == CLOSED)
    assert wires.joined == [] and "taking no players" in late.failure
    assert not host.inner.refuse_new_connections
    host.refuse_new_connections = False
    assert wires.guest().get_connection_status() == CONNECTED


def test_a_guest_that_is_dropped_as_it_connects_does_not_dial_again(wires):
    host, guest = wires.host(), wires.add(OnlinePeer())
    host.peer_connected.connect(lambda peer: host.disconnect_peer(peer, False))
    guest.known_hosts_folder = ""
    guest.create_client(LOOPBACK, wires.port)
    wires.until(lambda: guest.get_connection_status() == CLOSED)
    assert len(wires.joined) == 1


def test_a_channel_that_a_guest_lacks_is_no_error(wires):
    host, few = wires.host(), godot.ENetMultiplayerPeer()
    few.create_client(LOOPBACK, wires.port, 1)
    guest = wires.guest(inner=few)
    assert send(host, 0, b"far", 254, 0) != OK
    for channel in (9, 1):
        send(host, 0, b"on %d" % channel, channel, 0)
    assert wires.read(guest)[3] == b"on 1"


def test_one_address_has_only_its_share_of_the_handshakes(wires, monkeypatch):
    wires.host()
    addresses = iter(["192.0.2.1"] * 20 + ["192.0.2.2"] * 2)
    monkeypatch.setattr(secure_peer, "remote_address", lambda *_: (next(addresses), 1))
    callers = crowd(wires, 20)
    held = sum(each.get_connection_status() == CONNECTED for each in callers)
    assert held == secure_peer.EXCHANGES_PER_ADDRESS_MAX and len(wires.joined) == 1


def test_an_altered_reliable_packet_is_sent_again(wires):
    host, guest = wires.host(), wires.guest()
    send(guest.inner, 1, guest._links[1].seal(b"first", 0, 2)[:-1])
    send(guest, 1, b"second")
    assert [wires.read(host)[3] for _ in range(2)] == [b"first", b"second"]


def test_a_handler_may_close_the_host_or_drop_a_guest_as_it_connects(wires):
    host = wires.host()
    host.peer_connected.connect(lambda peer: host.disconnect_peer(peer, True))
    guest = wires.guest()
    wires.until(lambda: guest.get_connection_status() == CLOSED)
    host = wires.host()
    host.peer_connected.connect(lambda peer: host.close())
    guest = wires.guest()
    wires.until(lambda: guest.get_connection_status() == CLOSED)
    assert len(wires.joined) == 2 and wires.left == []


def test_it_works_inside_a_network_debuggers_wrapper(wires):
    server, client = OnlinePeer(), OnlinePeer()
    server.bind_ip, server.key_file, client.known_hosts_folder = LOOPBACK, "", ""
    assert (
        server.create_server(0)
        == OK
        == client.create_client(LOOPBACK, server.host.get_local_port())
    )
    host, guest = (wires.add(LaggedPeer.around(peer)) for peer in (server, client))
    wires.until(lambda: guest.get_connection_status() == CONNECTED)
    send(guest, 1, b"hello")
    assert wires.read(host) == (client.get_unique_id(), 0, 2, b"hello") and client.route == "direct"


def test_a_peer_that_is_let_go_frees_its_port(scene):
    first, second = OnlinePeer(), OnlinePeer()
    for peer in (first, second):
        peer.bind_ip, peer.key_file = LOOPBACK, ""
    first.create_server(0)
    port, first = first.host.get_local_port(), None
    scene.step(2)
    assert second.create_server(port) == OK
    second.close()


def test_each_mistake_is_named(tmp_path):
    peer = OnlinePeer()
    assert peer.create_client("BCD-FGH-JKM") != OK and "does not name its relay" in peer.failure
    assert peer.create_client("example.org") != OK and "port" in peer.failure
    peer.bind_ip = "192.0.2.1"
    assert peer.create_server(0) != OK and "Cannot listen on port 0 of 192.0.2.1" in peer.failure
    assert peer.publish({"name": "Ann"}) != OK and "Only a host" in peer.failure
    peer.relay_only, peer.bind_ip = True, LOOPBACK
    assert peer.create_server(0) != OK and "Name a relay" in peer.failure
    peer.relay_only, peer.key_file = False, str(tmp_path)
    assert peer.create_server(0) != OK and f"key in {tmp_path}" in peer.failure
    assert peer.serve(godot.ENetMultiplayerPeer()) != OK and "inner peer is closed" in peer.failure
    assert peer.get_connection_status() == CLOSED
