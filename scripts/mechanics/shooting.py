"""Shooting: runs the fire-rate accumulator on each Command, on the server and on the client."""

from typing import ClassVar

from constrictor.shared.step import Triggers
from constrictor_kit.arrays import Ints
from godot import Node, export_group, exposed, signal
from scripts.mechanics.leads import find_lead
from scripts.mechanics.settings import DEFAULTS, RuleSettings, setting


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/fire_timer.svg", tool=True)
class Shooting(RuleSettings, Triggers, Node):
    """Steps every player's fire accumulator, and holds each weapon's seconds between shots.

    In a map it overrides the server's.
    """

    KEYS: ClassVar = {
        f"{weapon}_interval_s": f"weapons.{weapon}.interval_s" for weapon in DEFAULTS["weapons"]
    }

    fired = signal(player=int, shots=int)
    """On a client it comes for the player's own shots, once, as they are predicted."""

    export_group("Time between shots")
    vars().update({name: setting(key) for name, key in KEYS.items()})

    def note_shots(self, players: Ints, shots: Ints) -> None:
        if self.has_connections("fired"):
            for player, count in zip(players.tolist(), shots.tolist(), strict=True):
                self._emit_fired(player, count)

    def _emit_fired(self, player: int, shots: int) -> None:
        self.fired.emit(player, shots)

    def _ready(self) -> None:
        if lead := find_lead(self, Shooting):
            lead.fired.connect(self._emit_fired)
