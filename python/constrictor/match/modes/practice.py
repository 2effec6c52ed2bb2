"""The practice range: a rack of every item, and targets that take damage as players do."""

import math
from collections.abc import Sequence

import numpy as np

from constrictor.config.rules import RARITIES
from constrictor.core.arrays import FLAT, unit
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.match import loot, respawn
from constrictor.match.modes.base import Mode
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.commands import TURN, UNITS_PER_RADIAN, angles_of
from constrictor.shared.entities import Entity
from constrictor.shared.events import Casualty, Spawned
from constrictor.shared.mode_info import BUILT_IN_TITLES
from constrictor_kit.arrays import UP, Floats, Ints

SHOOTERS, TARGETS = 0, 1
"""The two teams."""
POSTS = ((10, 0, 0), (20, -6, 0), (20, 7, 3), (35, -3, 0), (50, 7, 4), (80, 2, 0))
"""Each target's metres ahead and to the right, and how far it strafes to either side."""
_SLOTS = range(PLAYERS_MAX - 1, PLAYERS_MAX - 1 - len(POSTS), -1)
"""A target is a body in a slot that players would be the last to take."""
_RESET_TICKS, _RESTOCK_TICKS = ticks_in(1.5), ticks_in(12)
_STRAFE_M_PER_S = 3.5
_RACK_M, _RACK_GAP_M = 3.0, 1.3


class Practice(Mode):
    """It has no score and no end."""

    name = "practice"
    title = BUILT_IN_TITLES[name]
    default_map = "island"

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        return dict.fromkeys(parties, SHOOTERS)

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        return SHOOTERS

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        return tuple(self.rules.weapons)[:1]

    def returns(self, state: State, player: int) -> bool:
        return bool(state.teams[player] == SHOOTERS)

    def stock(self, state: State) -> None:
        """The rack is laid once the firing line is known."""

    def start(self, state: State, players: Ints) -> None:
        super().start(state, players)
        self._line = max(state.layout.spawns, key=lambda line: _merit(state, line))
        self._due_ticks = dict.fromkeys(_SLOTS, state.tick)
        state.teams[[slot for slot in _SLOTS if slot not in players]] = TARGETS
        self._lay_rack(state)
        state.entities["hint"] = Entity(
            "hint", label="The rack refills, in new rarities", display="status"
        )

    def on_death(self, state: State, death: Casualty) -> None:
        if death.player in self._due_ticks:
            self._due_ticks[death.player] = state.tick + _RESET_TICKS

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        for event in state.events:
            if isinstance(event, Spawned):
                state.bodies["position"][event.player] = self._line
        if (state.tick - state.start_tick) % _RESTOCK_TICKS == _RESTOCK_TICKS - 1:
            self._lay_rack(state)
        for slot, post in zip(_SLOTS, POSTS, strict=True):
            if state.teams[slot] != SHOOTERS:
                self._work_target(state, slot, *post)
        return None

    def _lay_rack(self, state: State) -> None:
        """Weapons to the left and supplies to the right, each a tier up from last time."""
        armoury, turn = state.armoury, (state.tick - state.start_tick + 1) // _RESTOCK_TICKS
        loot.clear(state)
        for kind, name in enumerate(armoury.item_names[1:], 1):
            is_weapon = armoury.is_weapon(kind)
            tiers = len(RARITIES) if is_weapon else (len(RARITIES) - 1) * (kind == armoury.armour)
            right_m = (kind - armoury.ammo + (not is_weapon)) * _RACK_GAP_M
            if (place := _place(state, self._line, _RACK_M, right_m)) is not None:
                loot.lay_fresh(state, place, name, tiers and 1 + (kind + turn) % tiers)

    def _work_target(
        self, state: State, slot: int, ahead_m: int, right_m: int, strafe_m: int
    ) -> None:
        one = state.bodies[slot]
        is_up = one["stance"] != body.DEAD
        if (is_up and not strafe_m) or (not is_up and state.tick < self._due_ticks[slot]):
            return
        swing = math.sin(state.tick * TICK_S * _STRAFE_M_PER_S / max(strafe_m, 1))
        if (place := _place(state, self._line, ahead_m, right_m + strafe_m * swing)) is None:
            return
        if is_up:
            one["velocity"] = (place - one["position"]) * FLAT / TICK_S
        else:
            respawn.begin_life(state, slot, body.ON_FOOT, ())
            state.teams[slot], tier = TARGETS, (_SLOTS.index(slot) + state.deaths[slot]) % 4
            one["armour_tier"], one["armour"] = tier, state.armoury.tier_points[tier] * bool(tier)
            one["yaw"] = round(float(angles_of(self._line - place)[0]) * UNITS_PER_RADIAN) % TURN
        one["position"], one["grounded"] = place, True


def _place(state: State, line: Floats, ahead_m: float, right_m: float) -> Floats | None:
    """Find dry ground this far from a firing line, which faces the middle of the map."""
    area = state.layout.play_area
    way = unit((np.array([area.x, 0, area.z - 1e-3]) - line) * FLAT)
    top = line + way * ahead_m + np.array([-way[2], 0, way[0]]) * right_m + UP * 1.5
    top += UP * ahead_m / 8
    drop = UP * (3 + ahead_m / 4)
    fraction = state.world.cast_rays(top[None], (top - drop)[None]).fraction[0]
    place: Floats = top - drop * fraction
    return place if fraction < 1 and place[1] > state.layout.water_level_m else None


def _merit(state: State, line: Floats) -> tuple[int, float]:
    """The best line sees the most of the targets and the rack, over the most level ground."""
    spots = [(ahead, right + side * strafe) for ahead, right, strafe in POSTS for side in (-1, 1)]
    found = (_place(state, line, *spot) for spot in (*spots, (_RACK_M, -10), (_RACK_M, 8)))
    places = np.array([place for place in found if place is not None]).reshape(-1, 3)
    seen = state.world.are_clear(np.tile(line + UP * 1.5, (len(places), 1)), places + UP * 0.4)
    return int(seen.sum()), -float(np.abs(places[:, 1] - line[1]).sum())
