# Moves the add-on into the project under a running editor, and then uses it.
@tool
extends Node


func _ready() -> void:
	var files := EditorInterface.get_resource_filesystem()
	files.script_classes_updated.connect(_report, CONNECT_DEFERRED)
	get_tree().create_timer(1).timeout.connect(_unzip)


func _unzip() -> void:
	DirAccess.rename_absolute("res://.unzipped/addons", "res://addons")
	EditorInterface.get_resource_filesystem().scan_sources()  # As when its window gets the focus.


func _report() -> void:
	for known in ProjectSettings.get_global_class_list():
		if known["class"] == &"FireTimer":
			var user := GDScript.new()
			user.source_code = "@tool\nstatic func make(): return FireTimer.new()"
			user.reload()
			var timer: Node = user.make()
			print("shots ", timer.step(0.5, true))
			timer.free()
			var dialog := get_tree().root.find_children("*", "ScriptCreateDialog", true, false)[0]
			var menu: OptionButton = dialog.find_children("*", "OptionButton", true, false)[0]
			print("languages ", range(menu.item_count).map(menu.get_item_text))
			get_tree().create_timer(1).timeout.connect(get_tree().quit)
