# The lambda is all that keeps this script alive when Python lets go of the bell.
extends SceneTree

var bell = load("res://programs/bell.py").new()


func _initialize() -> void:
	bell.rang.connect(func(): print("rang"))
	bell.rang.emit()
	var knot = load("res://programs/bell.py").new()
	knot.rang.connect(func(): pass)
	knot.hold_itself()
	quit()
