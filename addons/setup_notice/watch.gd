# Starts the notice in an editor, or a game run from source, that has no Python.
# It loads nothing. It is a loader because the engine makes those by itself, with no setting.
@tool
class_name PythonSetupNotice
extends ResourceFormatLoader

const IN_EDITOR := "res://addons/setup_notice/in_editor.gd"
const IN_GAME := "res://addons/setup_notice/in_game.gd"
const NODE_NAME := "PythonSetupNotice"


func _init() -> void:
	if ClassDB.class_exists(&"PythonScript") or not OS.has_feature("editor"):
		return
	if Engine.is_editor_hint():
		_start.call_deferred()
	elif not ProjectSettings.has_setting("autoload/SetupNotice"):
		Engine.get_main_loop().root.add_child.call_deferred(load(IN_GAME).new())


static func _start() -> void:
	var root: Window = Engine.get_main_loop().root
	if not root.has_node(NODE_NAME):  # Each change to a script makes the loaders again.
		var node: Node = load(IN_EDITOR).new()
		node.name = NODE_NAME
		root.add_child(node)


func _get_recognized_extensions() -> PackedStringArray:
	return []
