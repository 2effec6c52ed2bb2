## Godot's CharacterBody3D template in two functions, with a gun. It matches player.py.
extends CharacterBody3D

const SPEED := 4.8
const JUMP_SPEED := 6.0
const GRAVITY := 20.0
const REACH_M := 100.0

@export_range(-4, 4) var yaw := 0.0
@export_range(-1.5, 1.5) var pitch := 0.0
var walk := Vector2.ZERO
var jump := false
var fire := false
var reads_keys := true
var shots := 0
var head_hits := 0

@onready var head: Node3D = $Drawn/Head
@onready var trigger: Node = $Trigger
@onready var rays: Node = $Rays


func _gather_input() -> void:
	if reads_keys:
		walk = Input.get_vector("left", "right", "forward", "back")
		jump = Input.is_action_just_pressed("jump")
		fire = Input.is_action_pressed("fire")


func _simulate(delta: float, is_replay: bool) -> void:
	rotation.y = yaw
	head.rotation.x = pitch
	for _shot in trigger.step(delta, fire):
		if not is_replay:
			shoot()
	if not is_on_floor():
		velocity.y -= GRAVITY * delta
	elif jump:
		velocity.y = JUMP_SPEED
	var direction := (basis * Vector3(walk.x, 0, walk.y)).normalized()
	velocity.x = direction.x * SPEED
	velocity.z = direction.z * SPEED
	move_and_slide()


func shoot() -> void:
	var eye := head.global_position
	var hit: Dictionary = rays.cast_ray(eye, eye - head.global_basis.z * REACH_M, self)
	shots += 1
	if hit.get("hitbox") and hit.hitbox.name == "Head":
		head_hits += 1
