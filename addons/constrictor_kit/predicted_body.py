"""Client-side prediction and server reconciliation, for any body that a player steers."""

from typing import Any

from addons.constrictor_kit.netcode.inputs import InputProperties
from addons.constrictor_kit.netcode.properties import complain, is_declared, naming_faults
from addons.constrictor_kit.netcode.replicated import Replicated
from addons.constrictor_kit.netcode.replication import Replication, own_peer, root_of
from addons.constrictor_kit.netcode.simulation import Simulation
from addons.constrictor_kit.network import peer_named_by
from constrictor_kit.input_format import INT_MAX
from godot import (
    RigidBody2D,
    RigidBody3D,
    export,
    exposed,
    signal,
)

_FUNCTIONS = "_gather_input", "_simulate"


@exposed(global_name=True, icon="icons/predicted_body.svg", tool=True)
class PredictedBody(Replicated):
    """Lets a player steer its parent with no delay, while the authority decides what happens.

    Give the parent two functions. `_gather_input()` sets its `inputs`, once a tick on the owner.
    `_simulate(delta, is_replay)` moves it, on the owner and on the authority, and is run again
    when the owner has guessed wrong. Other peers get the parent interpolated.
    """

    corrected = signal(property=str, error=float)
    """On the owner, for each property that it had predicted wrongly."""

    input_peer = export(int, default=0, range=(0, INT_MAX))
    """The owner. 0 takes the parent's name if that is a number, and otherwise the authority."""
    inputs = export(list[str])
    """Properties of the parent that the owner sends: bools, ints, floats and vectors. The
    authority keeps each finite, of its first type, and within the range of its export."""
    private_state = export(list[str])
    """Like `state`, but sent to the owner alone. Between them, the two must name everything that
    `_simulate` carries from one tick to the next, such as a cooldown."""

    def __init__(self) -> None:
        super().__init__(is_player=True)
        self.simulation: Simulation | None = None

    def get_input_peer(self) -> int:
        return self.input_peer or self.get_default_peer()

    def get_default_peer(self) -> int:
        """Return the owner that an `input_peer` of 0 stands for."""
        return peer_named_by(self.get_parent()) or root_of(self).get_multiplayer_authority()

    def is_owner(self) -> bool:
        """Whether this computer steers it."""
        return self.get_input_peer() == own_peer(self)

    def teleport(self, to: object = None) -> None:
        super().teleport(to)
        if self.simulation:
            self.simulation.leave_the_ground()

    def now(self) -> float:
        """Return the time on `clock` of the parent's state. Within `_simulate` it is the same on
        the owner, in a replay and on the authority, so a timed trap can be predicted."""
        simulation, replication = self.simulation, self.replication
        if simulation and replication and replication.side.simulates(self.synced.trail.key):
            return simulation.state.time_s
        return super().now()

    def attach(self, replication: Replication) -> None:
        super().attach(replication)
        if lacking := [name for name in _FUNCTIONS if not self.get_parent().has_method(name)]:
            complain(self, f"its parent has no {' or '.join(lacking)}, so it does not move")
            return
        # After a move in the tree, the inputs' values are no longer the neutral ones.
        inputs = self.simulation.inputs if self.simulation else InputProperties(self, self.inputs)
        platforms = replication.registry.platforms
        self.simulation = Simulation(self.synced, inputs, platforms, self._report)
        self.simulation.state.time_s = self.time_on(self.clock)
        replication.add(self.synced, self.simulation)

    def detach(self, replication: Replication) -> None:
        if self.simulation:
            self.simulation.leave_the_ground()
            self.simulation.is_over = True
        super().detach(replication)

    def _report(self, errors: dict[str, float]) -> None:
        if replication := self.replication:
            replication.corrections += 1
            for name, error in errors.items():
                replication.corrected.emit(self.get_parent(), name, error)
                self.corrected.emit(name, error)

    def _get_configuration_warnings(self) -> list[str]:
        found = super()._get_configuration_warnings()
        parent: Any = self.get_parent()
        if self.owner is None:
            return found
        found += naming_faults(parent, "Inputs", self.inputs)
        found += naming_faults(parent, "Private State", self.private_state)
        found += [
            f"Give {parent.name}'s script a function called {name}."
            for name in _FUNCTIONS
            if not is_declared(parent, name)
        ]
        if not self.inputs:
            found.append("Inputs is empty. Name the properties that _gather_input sets.")
        found += [
            f"'{name}' is both an input and state. Copy it to another property in _simulate."
            for name in self.inputs
            if name in (*self.state, *self.private_state)
        ]
        if isinstance(parent, RigidBody3D | RigidBody2D):
            found.append(
                "A rigid body cannot be replayed. Use a CharacterBody, or a NetworkReplica."
            )
        if any(isinstance(node, PredictedBody) and node != self for node in parent.get_children()):
            found.append(f"{parent.name} has two PredictedBody nodes. Delete one.")
        return found
