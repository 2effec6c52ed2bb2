## A player as Godot's tutorials make one: the server moves it, and a synchronizer sends it on.
extends CharacterBody3D

const SPEED := 4.8
const JUMP_SPEED := 6.0
const GRAVITY := 20.0

var direction := Vector2.ZERO
var jumping := false


func _physics_process(delta: float) -> void:
	if not is_on_floor():
		velocity.y -= GRAVITY * delta
	elif jumping:
		velocity.y = JUMP_SPEED
	velocity.x = direction.x * SPEED
	velocity.z = direction.y * SPEED
	move_and_slide()
