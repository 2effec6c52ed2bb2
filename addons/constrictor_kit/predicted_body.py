"""Client-side prediction and server reconciliation, for any body that a player steers."""

from collections.abc import Sequence
from typing import Any

from addons.constrictor_kit.netcode.footing import Footing
from addons.constrictor_kit.netcode.inputs import InputProperties
from addons.constrictor_kit.netcode.properties import complain, is_declared, naming_faults
from addons.constrictor_kit.netcode.replicated import Reading, Replicated
from addons.constrictor_kit.netcode.replication import Replication, own_peer, root_of
from addons.constrictor_kit.netcode.simulation import Simulation
from constrictor_kit.input_format import INT_MAX
from godot import (
    CharacterBody2D,
    CharacterBody3D,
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

    weight = 8

    def get_input_peer(self) -> int:
        if self.input_peer:
            return self.input_peer
        name = self.get_parent().name
        is_id = name.isascii() and name.isdigit() and 0 < int(name) <= INT_MAX
        return int(name) if is_id else root_of(self).get_multiplayer_authority()

    def is_owner(self) -> bool:
        """Whether this computer steers it."""
        return self.get_input_peer() == own_peer(self)

    def teleport(self, to: object = None) -> None:
        super().teleport(to)
        if self.simulation and self.simulation.footing:
            self.simulation.footing.restore(False, None, None)

    def now(self) -> float:
        """Return the time on `clock` of the parent's state. Within `_simulate` it is the same on
        the owner, in a replay and on the authority, so a timed trap can be predicted."""
        if self.simulation and self.replication and self.replication.simulates(self):
            return self.simulation.time_s
        return super().now()

    def _prepare(self, replication: Replication) -> None:
        parent = self.get_parent()
        if lacking := [name for name in _FUNCTIONS if not parent.has_method(name)]:
            complain(self, f"its parent has no {' or '.join(lacking)}, so it does not move")
            return
        footing = Footing(parent) if isinstance(parent, CharacterBody3D | CharacterBody2D) else None
        # After a move in the tree, the inputs' values are no longer the neutral ones.
        inputs = self.simulation.inputs if self.simulation else InputProperties(self, self.inputs)
        self.simulation = Simulation(self, replication, inputs, footing)

    def detach(self, replication: Replication) -> None:
        super().detach(replication)
        if self.simulation and self.simulation.footing:
            self.simulation.footing.board(None)

    def reset(self, is_client: bool) -> None:
        super().reset(is_client)
        self._set_hidden(is_client)

    def read(self) -> Reading:
        if self.simulation and (footing := self.simulation.footing):
            return Reading(footing.pose(), self.life, footing.platform)
        return super().read()

    def _extras(self) -> Sequence[int]:
        simulation = self.simulation
        is_on_floor = bool(simulation and simulation.footing and simulation.footing.is_on_floor)
        return int(is_on_floor), simulation.peer if simulation else 0

    def _show_extras(self, extras: Sequence[int], velocity: Any) -> None:
        """Give an animation what it needs: `velocity` and `is_on_floor()`."""
        is_on_floor, self.input_peer = extras
        if self.simulation and (footing := self.simulation.footing):
            self.moved.velocity = footing.still if velocity is None else velocity
            footing.is_on_floor = bool(is_on_floor)

    def _is_due(self, time_us: int) -> bool:
        """A player who steps out of hiding is shown without the interpolation's delay."""
        return True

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
