"""Docstrings as the editor's help, and global classes in Add Node."""

from editing import frames_until
from editor_checks.global_classes import editor_of, inspect

from godot import EditorInterface


def check_the_string_under_an_export_is_its_tooltip():
    inspect("explained", "lighthouse")

    def tooltip():
        EditorInterface.get_script_editor().goto_help("class_property:Tower:reach_m")
        pages = EditorInterface.get_script_editor().find_children("*", "RichTextLabel", True, False)
        return "".join(page.get_parsed_text() for page in pages)

    yield from frames_until(lambda: "How far the light reaches, as in" in tooltip())
    assert editor_of("reach_m").tooltip_text == "property|Tower|reach_m"
