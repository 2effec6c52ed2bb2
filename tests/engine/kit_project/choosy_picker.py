"""A picker whose `__init__` does not call its parent's."""

from addons.constrictor_kit.spawn_picker import SpawnPicker
from godot import exposed


@exposed
class ChoosyPicker(SpawnPicker):
    def __init__(self):
        self.choices = 1
