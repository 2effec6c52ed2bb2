## Runs level.tscn alone, as behind a menu, then joins a host and prints what it believes.
extends SceneTree

var level: Node3D = load("res://checks/level.tscn").instantiate()
var clock: NetworkClock = level.get_node("Clock")
var zone: ShrinkingZone = level.get_node("Zone")
var route: DropRoute = level.get_node("Route")


func _initialize() -> void:
	Engine.max_fps = int(OS.get_cmdline_user_args()[1])
	root.add_child(level)
	await zone.phase_announced
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_client("127.0.0.1", int(OS.get_cmdline_user_args()[0]))
	get_multiplayer().multiplayer_peer = peer
	await zone.stopped
	zone.phase_announced.connect(func(phase: int) -> void: print("phase ", phase))
	zone.hurt.connect(func(_node: Node3D, _damage: float) -> void: push_error("a client hurt"))
	level.add_to_group("players")
	level.position.x = 5000
	zone.start()
	await route.departed
	print("round trip ", clock.round_trip())
	await zone.stopped
	peer.close()
	await clock.jumped
	print("alone ", clock.now() - Time.get_ticks_usec() / 1e6)
	quit()


func _physics_process(_delta: float) -> bool:
	if route.is_flying() and zone.get_phase() == 1:
		var row := [Time.get_unix_time_from_system()]
		var now: float = clock.now()
		var circle: Vector3 = zone.get_circle()
		route._fly()
		row += [Time.get_unix_time_from_system(), now, circle.x, circle.y, circle.z]
		row += [route.global_position.x, route.global_position.y, route.global_position.z]
		print("sample ", JSON.stringify(row, "", true, true))
	return false
