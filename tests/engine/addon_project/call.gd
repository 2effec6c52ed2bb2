# A host and a guest, each with its own MultiplayerAPI, who speak over an encrypted link.
extends Node

signal heard(text: String)


func say_to_a_host(text: String) -> String:
	var host := OnlinePeer.new()
	host.bind_ip = "127.0.0.1"
	host.key_file = ""
	host.create_server(0)
	api_for(host).peer_packet.connect(func(_id, data): heard.emit(data.get_string_from_utf8()))

	var guest := OnlinePeer.new()
	guest.failed.connect(heard.emit)
	guest.create_client("127.0.0.1:%d/%s" % [host.get_host().get_local_port(), host.fingerprint])
	var api := api_for(guest)
	api.connected_to_server.connect(api.send_bytes.bind(text.to_utf8_buffer(), 1))
	return await heard


func api_for(peer: MultiplayerPeer) -> SceneMultiplayer:
	var branch := Node.new()
	var api := SceneMultiplayer.new()
	add_child(branch)
	get_tree().set_multiplayer(api, branch.get_path())
	api.multiplayer_peer = peer
	return api
