"""A zone that counts how often its authority tells it anything."""

from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from godot import exposed


@exposed
class CountingZone(ShrinkingZone):
    answers = 0

    def _hear(self, announcement):
        self.answers += 1
        super()._hear(announcement)
