"""The Python half of the binding. Scripts use `godot`, which is its public face."""
