import gc

from godot import RefCounted, exposed, signal


@exposed
class Bell(RefCounted):
    rang = signal()

    def hold_itself(self):
        gc.disable()
        self.knot = self
