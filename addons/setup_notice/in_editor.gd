# Without Python, a scene that is opened anyway and then saved loses its scripts and their values.
# So the notice stays in front of the editor, and the only ways past it save nothing.
@tool
extends Node

const Notice := preload("notice.gd")

var _notice: Notice


func _ready() -> void:
	set_process(false)
	var files := EditorInterface.get_resource_filesystem()
	if files.is_scanning():  # The first scan may yet find the binding, and load it.
		files.filesystem_changed.connect(_check, CONNECT_ONE_SHOT)
	else:
		_check()


func _check() -> void:
	if Notice.is_needed():
		printerr(Notice.message())
		set_process(Notice.can_be_seen())


func _process(_delta: float) -> void:
	if _notice == null:
		_notice = Notice.new()
		_notice.add_button("Open Again", true).pressed.connect(_open_again)
		add_child(_notice)
	# Such as the offer to open a scene without its "missing" scripts.
	for other: Window in get_tree().root.find_children("*", "AcceptDialog", true, false):
		if other != _notice and other.visible:
			other.hide()
	if not _notice.visible:
		_notice.popup_centered()


func _open_again() -> void:
	EditorInterface.restart_editor(false)
