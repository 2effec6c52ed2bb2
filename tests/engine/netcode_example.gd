# Works the netcode example's controls, and prints the figures that it then shows.
extends SceneTree

const SWITCHES = ["Predict", "Smooth", "Replica", "Rewind", "Sight"]
const ENEMY_LAP_S = 14


func control(name: String) -> Control:
	return current_scene.get_node("%" + name)


func wait(seconds: float) -> void:
	await create_timer(seconds).timeout


func report(what: String, value: Variant) -> void:
	print("found ", JSON.stringify([what, value]))


func report_figures(what: String) -> void:
	await wait(ENEMY_LAP_S * 2)
	var figures := {}
	for name in SWITCHES:
		figures[name] = control(name + ("On" if control(name).button_pressed else "Off")).text
	report(what, figures)


func press(key: Key, is_pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_pressed
	Input.parse_input_event(event)


func longest_step_after_a_shove() -> float:
	var model: Node3D = current_scene.client.player_model
	var longest := 0.0
	await wait(1)
	control("Shove").pressed.emit()
	for frame in 60:
		var before := model.global_position
		await wait(0)  # Timers run after _process, which is where a smoother draws.
		longest = maxf(longest, before.distance_to(model.global_position))
	return longest


# On simulated time a busy computer steps Jolt faster than its jobs are freed, and it warns.
func _physics_process(_delta: float) -> bool:
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(OS.get_name, true))
	return false


func _initialize() -> void:
	change_scene_to_file("res://examples/kit/netcode.tscn")
	await scene_changed
	await report_figures("all on")
	for name in SWITCHES:
		control(name).button_pressed = false
		await report_figures(name)
		control(name).button_pressed = true
	await report_figures("on again")

	for name in ["Predict", "Replica"]:
		control(name).button_pressed = false
	for name in ["Lag", "Jitter", "Loss"]:
		control(name + "Slider").value = 0
	await report_figures("clean link")
	control("Predict").button_pressed = true
	control("LagSlider").value = 200

	var real: Node3D = current_scene.server.player
	press(KEY_DOWN, true)
	press(KEY_A, true)
	await wait(10)
	press(KEY_DOWN, false)
	press(KEY_A, false)
	await wait(3)
	report("steered to", [roundi(real.position.x), roundi(real.position.z)])
	report("smoothed shove", await longest_step_after_a_shove())
	control("Smooth").button_pressed = false
	report("raw shove", await longest_step_after_a_shove())
	unload_current_scene()
	report("ticks after", Engine.physics_ticks_per_second)
	quit()
