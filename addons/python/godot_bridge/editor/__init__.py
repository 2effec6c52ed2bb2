"""What the editor adds to the language.

It is imported before the editor is made, so `godot.EditorInterface` is fetched only when used.
"""
