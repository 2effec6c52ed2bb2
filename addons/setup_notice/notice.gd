# What is shown while Python scripts cannot load. So it is GDScript.
@tool
extends AcceptDialog

const BINDING := "res://addons/python/"
const NOT_SET_UP := """This project's scripts are Python, which is not set up here yet.
Run this in %s

    %s %s setup

and then open the project again. That needs Python 3.11 or newer."""
const NO_BUILD := """This project's Constrictor add-on has no build for this computer (%s).
Unzip the add-on for this system into %s
and then open the project again.

There are add-ons for Linux, for Windows on x86-64, and for macOS on Apple silicon."""
const DID_NOT_LOAD := """This project's Constrictor add-on did not load.
If files are missing or damaged, unzip it again into %s
and then open the project again."""
const QUARANTINE := """

If macOS blocked it as a download, run this in that folder:

    xattr -dr com.apple.quarantine addons"""


static func is_needed() -> bool:
	return not ClassDB.class_exists(&"PythonScript")


static func can_be_seen() -> bool:
	return DisplayServer.get_name() != "headless"


static func message() -> String:
	var project := ProjectSettings.globalize_path("res://")
	if DirAccess.dir_exists_absolute(BINDING + "core"):  # The add-on comes without that source.
		var python := "py" if OS.has_feature("windows") else "python3"
		var script := "run_kit.py" if FileAccess.file_exists("res://run_kit.py") else "run.py"
		return NOT_SET_UP % [project, python, script]
	var system := "%s-%s" % [OS.get_name().to_lower(), Engine.get_architecture_name()]
	if not DirAccess.dir_exists_absolute(BINDING + "bin/" + system):
		return NO_BUILD % [system, project]
	return DID_NOT_LOAD % project + (QUARANTINE if OS.has_feature("macos") else "")


func _init() -> void:
	title = "Set-up is needed"
	dialog_text = message()
	ok_button_text = "Quit"
	confirmed.connect(_quit)
	canceled.connect(_quit)


func _quit() -> void:
	get_tree().quit(1)
