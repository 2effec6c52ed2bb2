## Calls a port on loopback twice: with a peer id that the engine refuses, and then unencrypted.
extends SceneTree


func _init():
	for id in [0, 2]:
		var host := ENetConnection.new()
		host.create_host_bound("127.0.0.1", 0, 1)
		var server := host.connect_to_host("127.0.0.1", int(OS.get_cmdline_user_args()[0]), 0, id)
		for step in 50:
			if host.service(10)[0] == ENetConnection.EVENT_CONNECT:
				server.send(0, "hi".to_utf8_buffer(), ENetPacketPeer.FLAG_RELIABLE)
				print("Called as ", id)
		host.destroy()
	quit()
