"""For the add-on's own pytest."""

from godot import Node3D


def test_a_guest_joins_over_a_bad_link(scene, network):
    host = network.host(Node3D)
    guest = network.join(host, Node3D, lag_ms=100, loss=0.05)
    scene.until(lambda: guest.id in host.api.get_peers())
