extends Node3D

const TICKS := 30

@onready var zone: ShrinkingZone = $ShrinkingZone


func _ready() -> void:
	zone.start()
	for _tick in TICKS:
		await get_tree().physics_frame
	print("shots ", Armoury.shots_by_frame())
	print("zone ", [zone.contains(Vector3.ZERO), zone.contains(Vector3(9000, 0, 0))])
	print("walked ", $Walker.position.x > 0.2)
	print("python ", $Report.describe())
	print("encrypted ", await $Call.say_to_a_host("hello"))
	get_tree().quit()
