# Reaches for ENet's own members, as a maker's GDScript does.
extends Node


func ports(guest: int) -> Array:
	var peer = multiplayer.multiplayer_peer
	return [peer.host.get_local_port(), peer.get_host().get_local_port(), peer.get_peer(guest).get_remote_port()]


func add_debugger() -> Node:
	var debugger := NetworkDebugger.new()
	debugger.lag_ms = 200
	add_child(debugger)
	return debugger
