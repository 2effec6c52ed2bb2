extends CharacterBody3D

var pace := 0.0


func _gather_input() -> void:
	pace = 1.0


func _simulate(_delta: float, _is_replay: bool) -> void:
	velocity = Vector3(pace, 0, 0)
	move_and_slide()
