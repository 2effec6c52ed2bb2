# Hands a scene that was started with F6 to scene_runner.py. GDScript, since an autoload is loaded
# even before Python has been set up.
extends Node

const RUNNER := "res://scripts/editor/scene_runner.py"


func _enter_tree() -> void:
	var scene := get_tree().current_scene
	var main: String = ProjectSettings.get_setting("application/run/main_scene")
	if scene and scene.scene_file_path != main and ClassDB.class_exists(&"PythonScript"):
		add_child(load(RUNNER).new())
	else:
		queue_free()
