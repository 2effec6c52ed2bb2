extends CharacterBody3D

@export var speed := 5.0


func _physics_process(delta):
	velocity.x = Input.get_axis("ui_left", "ui_right") * speed
	velocity.y -= 20 * delta
	if position.y <= 0:
		position.y = 0
		velocity.y = 7 if Input.is_action_pressed("ui_accept") else 0
	var ahead = velocity
	ahead.y = 0
	if ahead:
		rotation.y = lerp_angle(rotation.y, -signf(ahead.x) * PI / 2, 0.2)
	move_and_slide()


func dash():
	speed *= 2
	await get_tree().create_timer(0.5).timeout
	speed /= 2
