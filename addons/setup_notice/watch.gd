# Starts the notice in an editor that has no Python. It loads nothing: the engine makes an instance
# of every named loader by itself, and of no other script until a plugin has been enabled.
@tool
class_name PythonSetupNotice
extends ResourceFormatLoader

const IN_EDITOR := "res://addons/setup_notice/in_editor.gd"
const NODE_NAME := "PythonSetupNotice"


func _init() -> void:
	if Engine.is_editor_hint() and not ClassDB.class_exists(&"PythonScript"):
		_start.call_deferred()


static func _start() -> void:
	var root: Window = Engine.get_main_loop().root
	if not root.has_node(NODE_NAME):  # Each change to a script makes the loaders again.
		var node: Node = load(IN_EDITOR).new()
		node.name = NODE_NAME
		root.add_child(node)


func _get_recognized_extensions() -> PackedStringArray:
	return []
