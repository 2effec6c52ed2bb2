@tool
extends Node3D

var random: RandomNumberGenerator  # Declared only.
var drops: Dictionary  # Declared only.
var dusk: float  # Declared only.
@export_tool_button("Reseed") var button = reseed  # Declared only.

signal finished
@export_group("Round")
@export_range(1, 50) var apple_count := 12
@export var random_seed := 6
@onready var picker = get_node("Picker")
@onready var ledger = get_node("Ledger")
var apple_scene = preload("apple.tscn")


func reseed():
	random_seed += 1


func _ready():
	if Engine.is_editor_hint():
		return
	random = RandomNumberGenerator.new()
	drops = {}
	dusk = 0.0
	reseed()
	random.seed = random_seed
	ledger.milestone.connect(picker.dash)
	create_tween().tween_property(self, "dusk", 1.0, 9.0)
	for number in range(apple_count):
		await get_tree().create_timer(0.3, true, true).timeout
		drop(number)
	ledger.title = await wait_for_last_apple()
	finished.emit()


func drop(number):
	var apple = apple_scene.instantiate()
	if number % 3 == 0:
		apple.set_script(load("res://orchard/golden_apple.gd"))
		apple.worth += number
	var column = random.randi_range(-3, 3)
	drops[[column, number % 2]] = number
	apple.position.x = column
	apple.transform.origin.y += 4
	apple.body_entered.connect(on_caught.bind(apple))
	add_child.call_deferred(apple, true)


func on_caught(body, apple):
	announce.rpc(apple.worth, Vector2i(roundi(body.position.x), 0))
	apple.queue_free()


@rpc("authority", "call_local")
func announce(worth, cell):
	ledger.add(worth, 1, "caught")
	ledger.cells[cell] = ledger.cells.get(cell, 0) + 1


func wait_for_last_apple():
	while get_tree().get_node_count_in_group("apples"):
		await get_tree().physics_frame
	return "%d points" % await ledger.close()
