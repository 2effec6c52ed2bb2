"""Entities: whatever a match holds that is neither a player nor an item.

A flag, a rocket and a line on the HUD are all one record. The wire, the client's view, bots and
recordings carry that record without knowing its kinds, so a mod can make up its own.
"""

import dataclasses
import operator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.schema import Within
from constrictor_kit.timed import SECOND_US, Point

ENTITIES_MAX = 1024
LABEL_CHARS_MAX = 80
COORDINATE_MAX_M = 100_000

Display = Literal["marker", "object", "status", "announcement"]
Audience = Literal["everyone", "team", "player", "in_sight"]

_Player = Annotated[int, Within(0, PLAYERS_MAX - 1)]
_Time = Annotated[int, Within(0, 2**52)]
_Coordinate = Annotated[float, Within(-COORDINATE_MAX_M, COORDINATE_MAX_M)]
_Vector = tuple[_Coordinate, _Coordinate, _Coordinate]


@dataclass(frozen=True)
class Entity:
    kind: Annotated[str, Within(1, 24)]
    """Any word. A client that has a scene of this name draws it with that."""
    position: _Vector = (0.0, 0.0, 0.0)
    """At `start_us`."""
    velocity: _Vector = (0.0, 0.0, 0.0)
    gravity_m_per_s2: Annotated[float, Within(0, 100)] = 0.0
    start_us: _Time = 0
    end_us: _Time | None = None
    """When it removes itself."""
    label: Annotated[str, Within(0, LABEL_CHARS_MAX)] = ""
    radius_m: Annotated[float, Within(0, 1000)] = 0.0
    """Of a marker's ring on the ground, or of an object's ball."""
    team: Annotated[int, Within(NOBODY, PLAYERS_MAX - 1)] = NOBODY
    """Its colour tells each player whether this is their side."""
    player: _Player | None = None
    carried: bool = False
    """Drawn on `player` for whoever can see them, and at `position` for the rest."""
    pursuers: Annotated[tuple[_Player, ...], Within(0, PLAYERS_MAX)] = ()
    """Whichever of these players are bots make for it."""
    display: Display = "marker"
    audience: Audience = "everyone"
    """Who is sent it: all, `team`, `player`, or `team` and whoever has had a clear view of it."""

    def __post_init__(self) -> None:
        """Take numpy's arrays and numbers, which is what a match's state is made of."""
        plain = {name: of.item() for name, of in vars(self).items() if isinstance(of, np.generic)}
        plain |= {
            "position": tuple(map(float, self.position)),
            "velocity": tuple(map(float, self.velocity)),
            "radius_m": float(self.radius_m),
            "team": operator.index(self.team),
            "player": None if self.player is None else operator.index(self.player),
            "carried": bool(self.carried),
            "pursuers": tuple(map(operator.index, self.pursuers)),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def at(self, now_us: int) -> Point:
        age_s = self._age_s(now_us)
        x, y, z = (p + v * age_s for p, v in zip(self.position, self.velocity, strict=True))
        return x, y - self.gravity_m_per_s2 * age_s * age_s / 2, z

    def from_time(self, now_us: int) -> "Entity":
        """Return the rest of the same motion, which does not say where it began."""
        east, up, south = self.velocity
        velocity = east, up - self.gravity_m_per_s2 * self._age_s(now_us), south
        start_us = max(now_us, self.start_us)
        return dataclasses.replace(
            self, position=_held(self.at(now_us)), velocity=_held(velocity), start_us=start_us
        )

    def is_for(self, player: int, team: int) -> bool:
        """Tell whether a player may know of it without having seen it."""
        if self.audience == "player":
            return self.player == player
        return self.audience == "everyone" or self.team == team != NOBODY

    def _age_s(self, now_us: int) -> float:
        return max(now_us - self.start_us, 0) / SECOND_US


def _held(vector: Point) -> Point:
    """What flies or falls for ever would leave the range that a client accepts."""
    x, y, z = (max(-COORDINATE_MAX_M, min(part, COORDINATE_MAX_M)) for part in vector)
    return x, y, z


@dataclass(frozen=True)
class EntityChanged:
    """Both a match's event and the message that tells a client of it."""

    row: Annotated[int, Within(0, ENTITIES_MAX - 1)]
    entity: Entity | None
    """None when it has gone."""
