## One end of the stock game. The server runs one of these, and the load runs one for each client.
extends Node

const PLAYER := preload("res://benchmarks/stock/player.tscn")
const LEASH_M := 15.0

var peer := ENetMultiplayerPeer.new()
var places: PackedVector3Array
var players := {}
var heading := randf() * TAU
var home := Vector3.INF

@onready var spawner: MultiplayerSpawner = $Spawner


func _enter_tree() -> void:
	var api := SceneMultiplayer.new()
	api.server_relay = false
	get_tree().set_multiplayer(api, get_path())


func serve(spawn_places: PackedVector3Array) -> int:
	places = spawn_places
	spawner.spawn_function = make_player
	set_physics_process(false)
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0, places.size())
	multiplayer.multiplayer_peer = peer
	multiplayer.peer_connected.connect(welcome)
	return peer.host.get_local_port()


func join(port: int) -> void:
	spawner.spawn_function = make_puppet
	peer.create_client("127.0.0.1", port)
	peer.get_peer(1).set_timeout(32, 60_000, 60_000)
	multiplayer.multiplayer_peer = peer


func welcome(id: int) -> void:
	# As on our server: left on, ENet's throttle would flatter the figures by dropping packets.
	peer.get_peer(id).throttle_configure(5000, ENetPacketPeer.PACKET_THROTTLE_SCALE, 0)
	peer.get_peer(id).set_timeout(32, 60_000, 60_000)
	spawner.spawn(id)


func make_player(id: int) -> Node:
	var player: Node3D = PLAYER.instantiate()
	player.position = places[players.size()]
	players[id] = player
	return player


## Clients only hold what they are sent, so that a hundred of them fit in one process.
func make_puppet(id: int) -> Node:
	var puppet := Node3D.new()
	var player := PLAYER.instantiate()
	puppet.add_child(player.get_node("Synchronizer").duplicate())
	player.free()
	players[id] = puppet
	return puppet


func _physics_process(_delta: float) -> void:
	if peer.get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
		return
	var own: Node3D = players.get(multiplayer.get_unique_id())
	if own == null or Engine.get_physics_frames() % 2:
		return
	home = home if home.is_finite() else own.position
	heading += randfn(0.0, 0.19)
	if own.position.distance_to(home) > LEASH_M:
		heading = Vector2(home.x - own.position.x, home.z - own.position.z).angle()
	steer.rpc_id(1, Vector2.from_angle(heading), heading, randf() < 0.007)


@rpc("any_peer", "unreliable")
func steer(direction: Vector2, yaw: float, jumping: bool) -> void:
	var player: CharacterBody3D = players[multiplayer.get_remote_sender_id()]
	player.direction = direction.limit_length()
	player.rotation.y = yaw
	player.jumping = jumping
