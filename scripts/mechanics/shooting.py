"""Shooting: runs the fire-rate accumulator on each Command, on the server and on the client."""

from typing import ClassVar

from constrictor.config.rules import Rules
from constrictor.core.arrays import Records
from constrictor.shared import hands
from constrictor.shared.armoury import Armoury
from godot import Node, export_group, exposed, signal
from scripts.mechanics.settings import DEFAULTS, RuleSettings, setting


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/fire_timer.svg", tool=True)
class Shooting(RuleSettings, Node):
    """Every player's FireTimer at once. It holds each weapon's seconds between shots.

    In a map it overrides the server's. On a client, `fired` also comes when a correction replays
    a shot.
    """

    KEYS: ClassVar = {
        f"{weapon}_interval_s": f"weapons.{weapon}.interval_s" for weapon in DEFAULTS["weapons"]
    }

    fired = signal(shots=int)

    export_group("Time between shots")
    vars().update({name: setting(key) for name, key in KEYS.items()})

    def use_hands(
        self, bodies: Records, commands: Records, rules: Rules, armoury: Armoury
    ) -> hands.Attacks:
        attacks = hands.use_hands(bodies, commands, rules, armoury)
        if shots := sum(attacks.shots.tolist()):
            self.fired.emit(shots)
        return attacks
