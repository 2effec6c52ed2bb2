"""Sends numbered messages, and notes the frame in which each arrives."""

from godot import Engine, Node, exposed, rpc


@exposed
class DebuggerProbe(Node):
    level = 0

    def __init__(self):
        self.heard = []
        """Each is (mode, number, frame)."""

    def numbers(self, mode):
        return [number for kind, number, _ in self.heard if kind == mode]

    def note(self, mode, number=0):
        self.heard.append((mode, number, Engine.get_process_frames()))

    def on_peer_left(self, peer=1):
        self.note("left", peer)

    @rpc("any_peer", "reliable")
    def reliable(self, number, padding=b""):
        self.note("reliable", number)

    @rpc("any_peer", "unreliable")
    def unreliable(self, number):
        self.note("unreliable", number)

    @rpc("any_peer", "unreliable_ordered", channel=2)
    def ordered(self, number):
        self.note("ordered", number)
