## Plays the tutorial's arena. The host runs to and fro, and the guest shoots at what it sees.
extends SceneTree

var arena: Node


func _initialize() -> void:
	Engine.max_fps = 60
	await process_frame
	arena = load("res://arena.tscn").instantiate()
	root.add_child(arena)
	print("started")
	while not (me() and other() and other().visible):
		await process_frame
	await create_timer(2.5).timeout
	if "--join" in OS.get_cmdline_args():
		await hunt()
	else:
		await run_about()
	quit()


func me() -> Node3D:
	return arena.get_node_or_null(str(arena.multiplayer.get_unique_id()))


func other() -> Node3D:
	for child in arena.get_children():
		if child is CharacterBody3D and child != me():
			return child
	return null


func run_about() -> void:
	me().get_node("PredictedBody").teleport(Vector3(-10, 1.5, -20))
	var key := "ui_right"
	while other():
		Input.action_press(key)
		await create_timer(0.7).timeout
		Input.action_release(key)
		key = "ui_left" if key == "ui_right" else "ui_right"


func hunt() -> void:
	await create_timer(2).timeout
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	var healths := []
	while other().position.y < 5:
		await create_timer(0).timeout
		var line: Vector3 = other().position - me().camera.global_position
		me().look = Vector2(atan2(-line.x, -line.z), asin(line.normalized().y))
		if healths.is_empty():
			Input.parse_input_event(click)
		if other().health not in healths:
			healths.append(other().health)
	print("saw ", healths, " and a respawn, with ", arena.get_node("NetworkDebugger").get_corrections(), " corrections")
