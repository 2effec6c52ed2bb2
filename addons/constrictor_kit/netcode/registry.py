"""All that the netcode of one MultiplayerAPI looks after."""

from addons.constrictor_kit.netcode.simulation import Simulation
from addons.constrictor_kit.netcode.synced import SyncedNode
from addons.constrictor_kit.netcode.ticks import Timebase
from addons.constrictor_kit.netcode.trail import Trail


class Registry:
    def __init__(self) -> None:
        self.time = Timebase()
        self.synced: dict[int, SyncedNode] = {}
        """By key."""
        self.simulations: dict[int, Simulation] = {}
        """Of those that are PredictedBody nodes, by key."""
        self.platforms: dict[int, Trail] = {}
        """Those that can be stood on, by their colliders' ids."""
        self.readdressed: set[int] = set()
        """The keys of those whose audience or owner has changed since the last snapshot."""
