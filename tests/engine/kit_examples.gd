# Runs each example scene, works its controls, and prints what it shows.
extends SceneTree


func open(name: String) -> Node:
	change_scene_to_file("res://examples/kit/%s.tscn" % name)
	await scene_changed
	return current_scene


func _initialize() -> void:
	Engine.max_fps = 60
	var scene := await open("fire_rate")
	var chart := scene.get_node("Rows/Chart")
	chart.set_process(false)
	scene.get_node("Rows/Frames/RateSlider").value = 30
	scene.get_node("Rows/Frames/RateSlider").value = 2
	chart._process(2.0)
	print(scene.get_node("%Naive").text, "\n", scene.get_node("%Accumulator").text)

	scene = await open("spawns")
	await physics_frame
	await physics_frame
	var picker: SpawnPicker = scene.get_node("Picker")
	var enemies := [scene.get_node("Enemy1"), scene.get_node("Enemy2")]
	var before = picker.judge(enemies)
	enemies[0].position = Vector3(-24, 0, -4)
	print("moving an enemy changes the verdicts: ", picker.judge(enemies) != before)
	scene.get_node("Page/Rows/Bar/Respawn").pressed.emit()
	print(scene.verdict.text)

	scene = await open("zone_sync")
	scene.get_node("Rows/Link/LagSlider").value = 400
	var nearer := 0
	var frames := 0
	while frames < 60:
		await process_frame
		if scene.client.zone.is_shrinking() and scene.server.zone.is_shrinking():
			var real: Vector3 = scene.server.zone.get_circle()
			frames += 1
			nearer += int(real.distance_to(scene.client.zone.get_circle()) < real.distance_to(scene.client.streamed))
	print("by timestamp is nearer than streamed: ", nearer > 50)
	quit()
