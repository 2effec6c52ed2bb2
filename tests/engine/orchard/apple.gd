extends Area3D

var worth = 1


func _ready():
	await get_tree().create_timer(2).timeout
	get_parent().ledger.missed.append(worth)
	queue_free()


func _physics_process(delta):
	position.y -= 3 * delta
