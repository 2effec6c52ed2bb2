"""Shooting: runs the fire-rate accumulator on each Command, on the server and on the client."""

from constrictor.arrays import Records
from constrictor.rules import Rules
from constrictor.shared import hands
from constrictor.shared.armoury import Armoury
from godot import Node, exposed, signal


@exposed
class Shooting(Node):
    fired = signal("shots")
    """On a client this also sounds when a correction replays a shot."""

    def use_hands(
        self, bodies: Records, commands: Records, rules: Rules, armoury: Armoury
    ) -> hands.Attacks:
        attacks = hands.use_hands(bodies, commands, rules, armoury)
        if shots := sum(attacks.shots.tolist()):
            self.fired.emit(shots)
        return attacks
