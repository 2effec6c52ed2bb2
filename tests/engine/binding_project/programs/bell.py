from godot import RefCounted, exposed, signal


@exposed
class Bell(RefCounted):
    rang = signal()
