# What is shown until set-up has built the Python binding. GDScript, since Python cannot run yet.
@tool
extends AcceptDialog

const TEXT := """This project's scripts are Python, which is not set up here yet.
Run this in %s

    %s run.py setup

and then open the project again."""


static func is_needed() -> bool:
	return not ClassDB.class_exists(&"PythonScript")


static func can_be_seen() -> bool:
	return DisplayServer.get_name() != "headless"


static func message() -> String:
	var python := "py" if OS.get_name() == "Windows" else "python3"
	return TEXT % [ProjectSettings.globalize_path("res://"), python]


func _init() -> void:
	title = "Set-up is needed"
	dialog_text = message()
	ok_button_text = "Quit"
	confirmed.connect(_quit)
	canceled.connect(_quit)


func _quit() -> void:
	get_tree().quit(1)
