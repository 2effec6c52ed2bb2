"""A hitscan gun that fires along its -Z. The server judges each shot by what the shooter saw."""

from typing import Any

from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.lag_compensator import LagCompensator
from addons.constrictor_kit.predicted_body import PredictedBody
from godot import Node3D, Vector3, export, exposed, onready, signal


@exposed
class Gun(Node3D):
    fired = signal(end=Vector3)
    """Once a shot, on every computer that sees the shooter. It is for effects."""
    struck = signal(target=Node3D, damage=float)
    """On the server only."""

    body = export(PredictedBody)
    damage = export(float, default=15.0)
    range_m = export(float, default=200.0)
    trigger = onready("FireTimer", FireTimer)
    compensator = onready("LagCompensator", LagCompensator)

    hits = 0
    """The server counts them, and the NetworkReplica sends the count, for the hit marker."""
    _shots = 0
    _is_watched = False

    @property
    def shots(self) -> int:
        """The PredictedBody sends this count, so others see each shot in time with the body."""
        return self._shots

    @shots.setter
    def shots(self, count: int) -> None:
        if count > self._shots and self._is_watched:
            self.fired.emit(self.cast()["position"])
        self._shots = count

    def _process(self, delta: float) -> None:
        # A frame late, so that the shots of a player who was hidden are not shown as they appear.
        is_simulated = self.body.is_owner() or self.multiplayer.is_server()
        self._is_watched = self.body.is_shown() and not is_simulated

    def step(self, delta: float, is_held: bool, is_replay: bool) -> None:
        """Call it in every `_simulate`. A replay counts its shots again, but fires none."""
        for _ in range(self.trigger.step(delta, is_held)):
            self.shots += 1
            if not is_replay:
                self.shoot()

    def shoot(self) -> None:
        hit = self.cast()
        self.fired.emit(hit["position"])
        if hit["hitbox"] and self.multiplayer.is_server():
            self.hits += 1
            self.struck.emit(hit["collider"], self.damage * hit["hitbox"].damage_factor)

    def cast(self) -> dict[str, Any]:
        """Return what a shot meets. A miss ends at the gun's range."""
        end = self.to_global(Vector3.FORWARD * self.range_m)
        hit = self.compensator.cast_ray(self.global_position, end, self.body)
        return hit or {"position": end, "hitbox": None}
