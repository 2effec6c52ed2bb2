"""Each player's traits, and their way into the player's body."""

import numpy as np

from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.shared import body
from constrictor.shared.traits import USUAL, Traits, TraitsChanged

_NOW, _NEXT = (
    [f"{when}_{trait}" for trait in ("speed", "jump", "gravity")] for when in ("extra", "next")
)


class TraitTable:
    def __init__(self) -> None:
        self._traits: dict[int, Traits] = {}
        self._told: dict[int, Traits] = {}
        """For each player who has changed in this tick, what they had before it."""
        self._waiting: dict[int, int] = {}
        """Whose body has yet to learn of a new way to move, and the notice that it is to get."""

    def __getitem__(self, player: int) -> Traits:
        return self._traits.get(player, USUAL)

    def changed(self, player: int, changes: dict[str, object]) -> Traits:
        """Return a player's traits with these changes. Raises `ValidationError`."""
        plain = {name: x.item() if isinstance(x, np.generic) else x for name, x in changes.items()}
        return schema.build(Traits, vars(self[player]) | plain)

    def put(self, bodies: Records, player: int, traits: Traits, notice_ticks: int = 0) -> None:
        old, one = self[player], bodies[player]
        self._told.setdefault(player, old)
        self._traits[player] = traits
        if traits.max_health != old.max_health:
            one["health"] = one["health"].item() * traits.max_health / old.max_health
            one["extra_health"] = traits.max_health - USUAL.max_health
        if traits.extras != old.extras:
            self._waiting[player] = min(notice_ticks, self._waiting.get(player, notice_ticks))

    def embody(self, bodies: Records, player: int) -> None:
        """Give a new life its traits at once, and full health."""
        traits, one = self[player], bodies[player]
        one["health"], one["extra_health"] = traits.max_health, traits.max_health - USUAL.max_health
        for field, extra in zip(_NOW, traits.extras, strict=True):
            one[field] = extra
        self._waiting.pop(player, None)

    def schedule(self, bodies: Records) -> None:
        """Call once a tick. A change that a client has been promised is not put off by the next."""
        for player, notice_ticks in list(self._waiting.items()):
            one = bodies[player]
            if one["change_ticks"] and notice_ticks and one["stance"] != body.DEAD:
                continue
            del self._waiting[player]
            for field, extra in zip(_NEXT, self[player].extras, strict=True):
                one[field] = extra
            one["change_ticks"] = max(notice_ticks, 1)

    def take_changes(self) -> list[TraitsChanged]:
        told, self._told = self._told, {}
        return [TraitsChanged(p, self[p]) for p, old in told.items() if self[p] != old]
