from godot import MultiplayerPeerExtension, exposed
from godot.cells import int_cells


@exposed
class CelledPeer(MultiplayerPeerExtension):
    def __init__(self):
        channel = "_get_transfer_channel", "_set_transfer_channel"
        self.cells = int_cells(self, "_get_unique_id", channel)
