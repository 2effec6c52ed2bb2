extends Node
## Stays GDScript in both versions.

signal milestone

var title := ""
var points := 0
var notes := []
var missed: Array[int] = []
var cells := {}


func add(worth: int, times := 1, note := "") -> void:
	points += worth * times
	notes.append(note)
	if notes.size() % 2 == 0:
		milestone.emit()


func close() -> int:
	await get_tree().process_frame
	return points
