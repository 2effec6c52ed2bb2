## Godot's CharacterBody2D template in two functions.
extends CharacterBody2D

enum Stance {UP = 2, DOWN = 5}

@export_range(-1, 1) var direction := 0.0
@export var stance := Stance.UP
var jump := false
var jumps := 0
var ticks := 0
var is_running := false


func _gather_input() -> void:
	ticks += 1
	direction = 7.0 * signf(sin(ticks / 50.0)) if is_running else 0.0
	jump = is_running and ticks % 70 == 0
	set("stance", 3)


func _simulate(delta: float, _is_replay: bool) -> void:
	assert(stance == Stance.UP and absf(direction) <= 1)
	if not is_on_floor():
		velocity += get_gravity() * delta
	if jump and is_on_floor():
		velocity.y = -400
		jumps += 1
	velocity.x = direction * 300
	move_and_slide()
