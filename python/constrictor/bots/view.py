"""All that a bot is given. docs/bots.md explains it."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.path_follower import PathFollower, PathStatus
from constrictor.bots.perception import ITEM_SIGHT_M, Perception
from constrictor.bots.roaming import Roamer
from constrictor.bots.sightings import (
    Character,
    Enemy,
    Item,
    Me,
    Sound,
    Teammate,
    Thing,
    ZoneStatus,
)
from constrictor.config.rules import Rules
from constrictor.shared.timed import Flight
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import SECOND_US

Place: TypeAlias = Floats | Sequence[float] | Character | Item | Sound | Thing
"""(x, y, z) in metres with y up, or anything in a view that has a `position`."""
Value = TypeVar("Value")
_PLACED = Character, Item, Sound, Thing


def coordinates(place: Place) -> Sequence[float]:
    if isinstance(place, np.ndarray):
        return cast("list[float]", place.tolist())
    return coordinates(place.position) if isinstance(place, _PLACED) else place


class _Part(Generic[Value]):
    """A `cached_property` without the lock that makes Python 3.11's take three times as long."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out, self._name, self.__doc__ = work_out, work_out.__name__, work_out.__doc__

    def __get__(self, view: object, owner: type) -> Value:
        if view is None:
            return cast(Value, self)
        value = view.__dict__[self._name] = self._work_out(view)
        return value


class BotView:
    """A bot has one for the whole match, and it always shows the present.

    Each part is worked out when it is first read, and kept in `__dict__` until the next `act`.
    Lists come nearest first.
    """

    __slots__ = ("__dict__", "_perception", "_roamer", "_route", "map", "random", "rules")

    def __init__(
        self,
        perception: Perception,
        route: PathFollower,
        roamer: Roamer,
        map_queries: MapQueries,
        random: np.random.Generator,
    ) -> None:
        self._perception, self._route, self._roamer = perception, route, roamer
        self.map, self.random = map_queries, random
        self.rules: Rules = map_queries.rules

    def __repr__(self) -> str:
        parts = "me", "enemies", "teammates", "items", "sounds", "objectives", "objects", "zone"
        return f"BotView({', '.join(f'{part}={getattr(self, part)!r}' for part in parts)})"

    @property
    def tick(self) -> int:
        return self._perception.senses.tick

    @property
    def time_s(self) -> float:
        """The server's clock, which does not start with the match."""
        return self._perception.now_us / SECOND_US

    @property
    def players_left(self) -> int:
        return self._perception.senses.in_play

    @property
    def flight(self) -> Flight | None:
        return self._perception.senses.flight

    @property
    def path_status(self) -> PathStatus:
        """How the last action's `move_to` is going."""
        return self._route.status

    @_Part
    def me(self) -> Me:
        return self._perception.me()

    @_Part
    def enemies(self) -> list[Enemy]:
        return self._perception.enemies()

    @_Part
    def teammates(self) -> list[Teammate]:
        return self._perception.teammates()

    @_Part
    def items(self) -> list[Item]:
        return self._perception.items(ITEM_SIGHT_M)

    @_Part
    def item_in_reach(self) -> Item | None:
        """What `pick_up` would take."""
        return self._perception.item_in_reach()

    @_Part
    def sounds(self) -> list[Sound]:
        return self._perception.sounds()

    @_Part
    def objectives(self) -> list[Thing]:
        return self._perception.objectives()

    @_Part
    def hills(self) -> list[Thing]:
        """Of `objectives`: the open hill, and then the next once it is announced."""
        hills = [objective for objective in self.objectives if objective.kind == "hill"]
        return sorted(hills, key=lambda hill: hill.start_s) if hills else hills

    @_Part
    def objects(self) -> list[Thing]:
        return self._perception.objects()

    @_Part
    def zone(self) -> ZoneStatus | None:
        if (shrink := self._perception.senses.zone) is None:
            return None
        times_s = shrink.start_us / SECOND_US, shrink.end_us / SECOND_US
        now = shrink.at(self._perception.now_us)
        return ZoneStatus(now, shrink.target, *times_s, shrink.damage_per_s)

    def items_within(self, distance_m: float) -> list[Item]:
        """Return the nearer of `items`, at less cost."""
        return self._perception.items(distance_m)

    def distance_to(self, place: Place) -> float:
        return math.dist(coordinates(place), self._perception.point)

    def spare_s(self, place: Place) -> float:
        """Return how long one could stay there, and still reach the next circle in time."""
        perception = self._perception
        return self.map.spare_s(coordinates(place), perception.senses.zone, perception.now_us)

    def roam(self) -> Floats:
        """Return somewhere worth going. It stays the same until that is reached or given up."""
        if self.me.is_dropping:
            return self._roamer.landing(self.me, self.flight).copy()
        asked = [objective for objective in self.objectives if objective.is_assigned] or self.hills
        if asked:
            return asked[0].position.copy()
        blocked = self._route.goal if self.path_status == "blocked" else None
        return self._roamer.goal(self.me, self.zone, blocked).copy()
