# It must be made before the main scene, which needs Python to load. watch.gd does that once the
# editor has opened the project; as an autoload, it also serves a fresh clone.
extends Node

const NOTICE := "res://addons/setup_notice/notice.gd"

var _notice: AcceptDialog
var _blank_scene: PackedScene


func _init() -> void:
	if ClassDB.class_exists(&"PythonScript"):
		return
	_notice = load(NOTICE).new()
	printerr(_notice.message())
	add_child(_notice)
	# The engine would exit, with the notice unseen, on failing to load the real main scene.
	var blank := Node.new()
	_blank_scene = PackedScene.new()
	_blank_scene.pack(blank)
	_blank_scene.take_over_path(ProjectSettings.get_setting("application/run/main_scene"))
	blank.free()


func _ready() -> void:
	if _notice == null:
		queue_free()
	elif _notice.can_be_seen():
		_notice.popup_centered()
	else:
		get_tree().quit(1)
