extends SceneTree
## Plays the orchard with fixed input, and prints its state at every tick.

var game: Node
var ticks := 0


func _initialize() -> void:
	game = load("res://orchard/game.tscn").instantiate()
	game.finished.connect(finish)
	root.add_child(game)


func _physics_process(_delta: float) -> bool:
	# Unpaced steps can starve the worker threads, until Jolt runs out of jobs and warns.
	OS.delay_msec(1)
	ticks += 1
	hold("ui_left", ticks % 120 < 30 or ticks % 120 >= 90)
	hold("ui_right", ticks % 120 >= 30 and ticks % 120 < 90)
	hold("ui_accept", ticks % 100 == 0)
	var apples := get_nodes_in_group("apples").map(func(apple): return [apple.position, apple.worth])
	var state := [game.picker.transform, game.picker.speed, game.dusk, game.drops, apples]
	print("tick ", var_to_str(state).replace("\n", ""))
	return ticks > 1000


func hold(action: String, is_held: bool) -> void:
	if is_held:
		Input.action_press(action)
	else:
		Input.action_release(action)


func finish() -> void:
	var ledger: Node = game.ledger
	print("language ", game.get_script().resource_path.get_extension())
	print("result ", JSON.stringify([ledger.title, ledger.notes, ledger.missed, ledger.cells]))
	quit()
