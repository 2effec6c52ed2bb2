extends RefCounted


func use(turret: Node) -> Array:
	var heard := []
	turret.fired.connect(func(damage): heard.append(damage))
	turret.fired.emit(5)
	turret.speed = 3
	var made = load("res://actors/turret.py").new()
	var label = made.label
	made.free()
	return [turret.scaled(21), heard, turret.speed, label, turret.has_method("nothing")]


func echo(value):
	return value


func type_of(value) -> String:
	return type_string(typeof(value))


func call_back(callback: Callable):
	return callback.call(20) + 1
