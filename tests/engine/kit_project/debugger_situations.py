"""Puts a NetworkDebugger on a host or a guest, on simulated time at 60 frames a second."""

import math
from types import SimpleNamespace
from unittest import mock

from checks.building import add
from checks.debugger_probe import DebuggerProbe

import godot
from addons.constrictor_kit import network_debugger
from addons.constrictor_kit.netcode import lagged_peer
from addons.constrictor_kit.netcode.lagged_peer import LaggedPeer
from addons.constrictor_kit.netcode.replication import replication_of
from addons.constrictor_kit.network_debugger import NetworkDebugger
from addons.constrictor_kit.testing.network import LOOPBACK
from godot import Engine, MultiplayerPeer, Node, load

PROMPT = 1
"""The frames that a message takes with no debugger."""


class Computer:
    """Unlike the `network` fixture's, it leaves the debugger and the viewport to each test."""

    def __init__(self, network, home=None, **conditions):
        self.scene = scene = network.scene
        self.node, self.api = scene.add(Node(), home), godot.SceneMultiplayer()
        scene.tree.set_multiplayer(self.api, self.node.get_path())
        self.probe = add(self.node, DebuggerProbe(), name="Probe")
        replication_of(self.node)  # As any netcode node does. A guest's debugger pings it.
        self.api.peer_disconnected.connect(self.probe.on_peer_left)
        if conditions:
            self.add_debugger(**conditions)

    def add_debugger(self, **values):
        self.debugger = add(self.node, NetworkDebugger(), **values)

    def serve(self, port=0):
        peer = godot.ENetMultiplayerPeer()
        peer.set_bind_ip(LOOPBACK)
        assert peer.create_server(port) == godot.OK
        self.api.multiplayer_peer, self.port = peer, peer.host.get_local_port()

    def dial(self, host):
        peer = godot.ENetMultiplayerPeer()
        peer.set_bind_ip(LOOPBACK)
        peer.create_client(LOOPBACK, host.port)
        self.api.multiplayer_peer, self.id = peer, peer.get_unique_id()

    def join(self, host):
        self.dial(host)
        self.scene.until(lambda: 1 in self.api.get_peers() and self.id in host.api.get_peers())
        for one, other in ((self, 1), (host, self.id)):  # Or a busy machine makes ENet drop some.
            one.api.multiplayer_peer.get_peer(other).throttle_configure(5000, 2, 0)
        self.scene.step(60)

    def label(self, name):
        return self.panel().get_node(f"%{name}").text

    def panel(self):
        return self.debugger.get_child(0, True)

    def story(self):
        return [kind for kind, _, _ in self.probe.heard]


def pair(network, on_host=None, home=None, **on_guest):
    host, guest = Computer(network, home, **on_host or {}), Computer(network, home, **on_guest)
    host.serve()
    guest.join(host)
    return host, guest


def frames_between(sender, receiver, mode="reliable"):
    receiver.probe.heard.clear()
    sent = Engine.get_process_frames()
    sender.probe.rpc_id(receiver.api.get_unique_id(), mode, 0)
    sender.scene.until(lambda: receiver.probe.heard)
    return receiver.probe.heard[0][2] - sent


def assert_adds(host, guest, frames_each_way):
    for mode in ("reliable", "unreliable", "ordered"):
        for sender, receiver in ((host, guest), (guest, host)):
            added = frames_between(sender, receiver, mode) - PROMPT
            assert abs(added - frames_each_way) <= (frames_each_way > 0), (mode, added)


def test_zero_adds_nothing_and_a_change_takes_effect(scene, network):
    host, guest = pair(network, {"lag_ms": 0}, lag_ms=0)
    assert isinstance(guest.api.multiplayer_peer, LaggedPeer)
    assert_adds(host, guest, 0)
    for computer, lag_ms, expected in ((guest, 200, 6), (host, 400, 18), (guest, math.nan, 12)):
        computer.debugger.lag_ms = lag_ms
        scene.step(1)
        assert_adds(host, guest, expected)


def test_only_its_own_branch_lags_even_in_a_pause(scene, network):
    host, guest = pair(network, lag_ms=0)
    other = Computer(network)
    other.join(host)
    scene.tree.paused, guest.debugger.lag_ms = True, 200
    scene.step(1)
    assert_adds(host, guest, 6)
    assert_adds(host, other, 0)


def test_each_mode_keeps_its_promise(scene, network):
    host, guest = pair(network, lag_ms=200, jitter_ms=60, loss=0.25)
    for number in range(400):
        for mode in ("reliable", "unreliable", "ordered"):
            host.probe.rpc(mode, number)
            guest.probe.rpc(mode, number)
        scene.step(1)
    scene.step(240)
    for probe in (host.probe, guest.probe):
        unreliable, ordered = probe.numbers("unreliable"), probe.numbers("ordered")
        assert probe.numbers("reliable") == list(range(400))
        assert 250 < len(unreliable) < 350 and unreliable != sorted(unreliable)
        assert 80 < len(ordered) < 250 and ordered == sorted(set(ordered))


def test_spawners_and_synchronizers_lag(scene, network):
    def make(data):
        made, config = DebuggerProbe(), godot.SceneReplicationConfig()
        made.name = data
        config.add_property(".:level")
        add(made, godot.MultiplayerSynchronizer(), name="Sync", replication_config=config)
        return made

    host, guest = Computer(network, lag_ms=400), Computer(network)
    spawner, _ = (
        add(one.node, godot.MultiplayerSpawner(), name="S", spawn_path="..", spawn_function=make)
        for one in (host, guest)
    )
    host.serve()
    early = spawner.spawn("Early")  # Before the peer is wrapped, as a host's own player is.
    guest.join(host)
    early.level = 7
    spawner.spawn("Late")
    scene.step(10)
    assert guest.node.get_node("Early").level == 0 and not guest.node.has_node("Late")
    scene.step(6)
    assert guest.node.get_node("Early").level == 7 and guest.node.has_node("Late")


def test_it_may_come_after_the_peer_and_outlives_it(scene, network):
    host, guest = Computer(network), Computer(network, lag_ms=200)
    host.serve()
    scene.step(5)
    host.add_debugger(lag_ms=200)
    for is_closed in (True, False):
        guest.join(host)
        assert_adds(host, guest, 12)
        scene.step(60)
        if is_closed:
            host.api.multiplayer_peer.close()
        else:
            host.api.multiplayer_peer = None
            scene.step(1)  # A scripted RefCounted lasts to the end of the frame.
        host.serve(host.port)
        scene.until(lambda: not len(guest.api.get_peers()))


def test_too_late_it_says_so_and_breaks_nothing(scene, network):
    host, guest = pair(network)
    guest.add_debugger(lag_ms=200)
    scene.step(20)
    assert guest.label("Note").startswith("Too late") and guest.label("Added") == "nothing"
    assert_adds(host, guest, 0)
    guest.api.multiplayer_peer.close()
    guest.join(host)
    assert guest.label("Note") == ""
    assert_adds(host, guest, 6)


def test_a_change_of_level_keeps_the_connection(scene, network):
    host, guest = pair(network, lag_ms=2000)
    wrapper = guest.api.multiplayer_peer
    guest.probe.rpc("reliable", 1)
    guest.debugger.free()
    scene.step(3)
    assert host.probe.numbers("reliable") == [1]
    assert_adds(host, guest, 0)
    guest.add_debugger(lag_ms=200)
    assert_adds(host, guest, 6)
    old = guest.debugger
    guest.add_debugger(lag_ms=400)
    old.queue_free()
    scene.step(2)
    assert_adds(host, guest, 12)
    assert guest.api.multiplayer_peer == wrapper


def test_last_words_come_before_the_disconnection(scene, network):
    endings = {
        "api": lambda api, other: api.disconnect_peer(other),
        "peer": lambda api, other: api.multiplayer_peer.disconnect_peer(other),
        "close": lambda api, other: api.multiplayer_peer.close(),
        "replace": lambda api, other: api.set_multiplayer_peer(None),
    }
    bad = {"lag_ms": 300, "jitter_ms": 30, "loss": 0.2}
    for name, end in endings.items():
        for is_host_leaving in (True, False):
            host, guest = pair(network, bad, **bad)
            leaver, stayer = (host, guest) if is_host_leaving else (guest, host)
            for number in range(5):
                leaver.probe.rpc("reliable", number)
                stayer.probe.rpc("reliable", number)
            end(leaver.api, stayer.api.get_unique_id())
            scene.until(lambda stayer=stayer: "left" in stayer.story())
            scene.step(30)
            assert stayer.story() == ["reliable"] * 5 + ["left"], (name, stayer.story())


def test_peers_go_in_mid_stream_without_an_error(scene, network):
    host, first = pair(network, {"lag_ms": 300, "jitter_ms": 50})
    guests = [first, *(Computer(network) for _ in range(4))]
    for guest in guests[1:]:
        guest.join(host)
    host.api.server_relay = False
    for frame in range(120):
        for computer in (host, *guests):
            if len(computer.api.get_peers()):
                computer.probe.rpc_id(0 if computer is host else 1, "unreliable", frame)
        if frame == 30:
            host.api.disconnect_peer(guests[0].id)
            guests[1].api.multiplayer_peer.close()
            guests[2].api.multiplayer_peer.close()
            host.api.multiplayer_peer.get_peer(guests[3].id).peer_disconnect()
        scene.step(1)
    assert list(host.api.get_peers()) == [guests[4].id]
    assert sorted(host.probe.numbers("left")) == sorted(guest.id for guest in guests[1:4])


def test_closing_the_inner_peer_is_noticed(scene, network):
    host, guest = pair(network, {"lag_ms": 200}, lag_ms=200)
    ended = []
    guest.api.server_disconnected.connect(lambda: ended.append(True))
    host.probe.rpc("reliable", 1)
    host.api.multiplayer_peer.inner.close()
    scene.until(lambda: ended)
    for api in (host.api, guest.api):
        assert not len(api.get_peers())
        assert (
            api.multiplayer_peer.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED
        )


def test_authentication_and_relay(network):
    host = Computer(network, lag_ms=200)
    good, friend, bad = (Computer(network, lag_ms=200) for _ in range(3))

    def judge(peer, word):
        (host.api.complete_auth if word == b"Good" else host.api.disconnect_peer)(peer)

    def introduce(guest, word):
        guest.api.send_auth(1, word)
        guest.api.complete_auth(1)

    host.api.auth_callback = judge
    host.serve()
    for guest, word in ((good, b"Good"), (friend, b"Good"), (bad, b"Bad")):
        guest.api.auth_callback, guest.api.auth_timeout = lambda peer, word: None, 0
        guest.api.peer_authenticating.connect(lambda _, g=guest, w=word: introduce(g, w))
    host.api.auth_timeout, refused = 0, []
    bad.api.peer_authentication_failed.connect(refused.append)
    bad.dial(host)
    good.join(host)
    friend.join(host)
    assert refused == [1] and sorted(host.api.get_peers()) == sorted([good.id, friend.id])
    assert 24 <= frames_between(good, friend, "ordered") <= 28


def test_it_works_over_websocket(scene, network):
    host, guest = Computer(network, lag_ms=400), Computer(network, lag_ms=400)
    finder, server = godot.TCPServer(), godot.WebSocketMultiplayerPeer()
    finder.listen(0, LOOPBACK)
    port, client = finder.get_local_port(), godot.WebSocketMultiplayerPeer()
    finder.stop()
    server.create_server(port, LOOPBACK)
    client.create_client(f"ws://{LOOPBACK}:{port}")
    host.api.multiplayer_peer, guest.api.multiplayer_peer = server, client
    scene.until(lambda: len(guest.api.get_peers()) and len(host.api.get_peers()))
    assert frames_between(guest, host) >= 24
    host.probe.rpc("reliable", 1)
    host.api.disconnect_peer(guest.api.get_unique_id())
    scene.until(lambda: "left" in guest.story())
    assert guest.story() == ["reliable", "left"]


def test_gdscript_makes_one_and_reaches_enets_members(network):
    host, guest = Computer(network), Computer(network)
    script = add(host.node, load("res://checks/debugger_enet.gd").new())
    script.add_debugger()
    host.serve()
    guest.join(host)
    assert_adds(host, guest, 6)
    guest_port = guest.api.multiplayer_peer.host.get_local_port()
    assert list(script.ports(guest.id)) == [host.port, host.port, guest_port]
    host.api.multiplayer_peer.refuse_new_connections = True
    assert host.api.multiplayer_peer.inner.refuse_new_connections


def test_a_full_queue_empties_early_and_loses_nothing(scene, network):
    host, guest = pair(network, lag_ms=10_000)
    for limit, value in (("HELD_MAX", 20), ("HELD_BYTES_MAX", 2000)):
        host.probe.heard.clear()
        with mock.patch.object(lagged_peer, limit, value):
            for number in range(30):
                guest.probe.rpc("reliable", number, bytes(100))
        scene.step(5)
        assert 0 < len(host.probe.heard) < 30
        scene.step(310)
        assert host.probe.numbers("reliable") == list(range(30))


def test_an_exported_game_adds_nothing(network):
    with mock.patch.object(network_debugger, "OS", SimpleNamespace(has_feature=lambda _: False)):
        host, guest = pair(network, lag_ms=200, loss=0.5)
        assert_adds(host, guest, 0)
        assert "exported" in guest.label("Note")


def test_it_measures_ping_and_bytes(scene, network):
    host, guest = pair(network, {"lag_ms": 0}, lag_ms=200)
    for _ in range(240):
        guest.probe.rpc("reliable", 0, bytes(1000))
        scene.step(1)
    up, down = guest.debugger.get_bytes_per_s()
    assert 60_000 < up < 64_000 and down < 3000
    assert abs(host.debugger.get_bytes_per_s().y - up) < 1500
    for computer in (host, guest):
        assert 0.19 < computer.debugger.get_ping() < 0.27, computer.debugger.get_ping()
    assert guest.label("Up") == f"{up / 1000:.1f} kB/s" and guest.label("Ping").endswith(" ms")
    assert guest.label("Added") == "200 ms, ±0 ms, 0% loss"


def test_the_panel_lists_corrections_and_rests_when_hidden(scene, network):
    alone = Computer(network, visible=False)
    scene.step(2)
    replication = replication_of(alone.node)
    replication.corrections += 8
    for number in range(8):
        replication.corrected.emit(alone.probe, f"p{number}", number / 4)
    scene.step(20)
    assert alone.debugger.get_corrections() == 8 and alone.label("Corrections") == ""
    alone.debugger.show()
    scene.step(20)
    assert alone.label("Corrections") == "8"
    assert alone.label("Causes").split() == [f"Probe.p{number}" for number in (7, 6, 5, 4, 3)]
    assert alone.label("Errors").split()[0] == "1.75"


def test_the_panel_keeps_to_its_corner_and_ignores_the_mouse(scene, network):
    alone = Computer(network, lag_ms=0)
    screen = scene.tree.root.get_visible_rect()
    for corner in ("top left", "bottom right", "top right", "bottom left"):
        alone.debugger.corner = corner
        scene.step(20)
        box = alone.panel().get_global_rect()
        sides = ("left", "top", "right", "bottom")
        edges = zip(sides, (*box.position, *box.end), (*screen.position, *screen.end), strict=True)
        assert {side for side, own, outer in edges if own == outer} == set(corner.split())
    controls = alone.debugger.find_children("*", "Control", True, False)
    assert {control.mouse_filter for control in controls} == {godot.Control.MOUSE_FILTER_IGNORE}


def test_each_mistake_has_a_warning(scene):
    def warnings(**values):
        place = add(scene.root, Node())
        return add(place, NetworkDebugger(), **values)._get_configuration_warnings()

    assert warnings(lag_ms=100, jitter_ms=50, loss=0.05) == []
    for mistake in ({"lag_ms": -1}, {"jitter_ms": 20}, {"loss": 5}):
        (found,) = warnings(**mistake)
        assert next(iter(mistake)) in found
    add(scene.root, NetworkDebugger())
    assert "Another" in add(scene.root, NetworkDebugger())._get_configuration_warnings()[0]


def test_quitting_with_packets_held_and_a_close_under_way_prints_no_error(scene, network):
    """It must come last. An internal node outlives its test, so the engine quits with it."""
    scene.tree.root.add_child(home := Node(), False, Node.INTERNAL_MODE_BACK)
    host, guest = pair(network, {"lag_ms": 500}, home, lag_ms=500)
    host.probe.rpc("reliable", 0)
    guest.probe.rpc("reliable", 0)
    guest.api.multiplayer_peer.close()
