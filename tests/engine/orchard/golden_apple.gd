extends "apple.gd"


func _init():
	worth = 5
