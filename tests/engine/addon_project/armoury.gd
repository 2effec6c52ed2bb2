# An autoload that names a class of the kit. The editor loads it before its first scan has ended.
extends Node


func shots_by_frame() -> Array:
	var timer := FireTimer.new()
	var shots := [true, true, true].map(func(held: bool) -> int: return timer.step(0.5, held))
	timer.free()
	return shots
