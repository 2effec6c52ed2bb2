"""Lays out items, hands them over and takes them back. An item is in one place at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.commands import TURN, ahead
from constrictor.shared.entities import Entity
from constrictor.shared.events import ItemMoved, point
from constrictor.shared.hands import SWITCH_TICKS
from constrictor.shared.items import ITEMS_MAX, PRIZE, armour_with, item_in_reach, slot_for
from constrictor_kit.arrays import UP, Floats, Ints, length

MAGAZINES_PER_BOX = 2
BANDAGES_PER_ROLL = 3
_TOSS_M = 0.9
_WALL_GAP_M = 0.25
_LONGEST_FALL_M = 2000.0


@dataclass(frozen=True)
class _PrizeKey:
    """In `state.entities`, where a mod may use any key and any kind of its own."""

    row: int


def clear(state: State) -> None:
    """Take everything off the ground. What is laid in this tick is the map's own stock."""
    state.items[:], state.item_tiers[:] = 0, 0
    state.item_ticks[:], state.stocked_tick = state.tick, state.tick
    for key in [key for key in state.entities if isinstance(key, _PrizeKey)]:
        del state.entities[key]


def scatter(state: State) -> None:
    """Clear the ground, and fill the map's loot points afresh."""
    table, armoury, random = state.rules.loot, state.armoury, state.loot_random
    clear(state)
    points = state.layout.loot[: ITEMS_MAX // 2]
    points = points[random.random(len(points)) < table.filled_share]
    if len(points):
        weights = np.array(list(table.weights.values()))
        kinds = [armoury.item_names.index(name) for name in table.weights]
        drawn = random.choice(kinds, len(points), p=weights / weights.sum())
        tiers = _draw_tiers(state, drawn)
        state.item_tiers[: len(points)] = tiers
        state.items[: len(points)] = [
            (place, kind, *_fresh_rounds(state, kind, tier))
            for place, kind, tier in zip(points, drawn.tolist(), tiers.tolist(), strict=True)
        ]


def lay_prizes(state: State) -> None:
    """Put each prize on a loot point of the map's inner half, and mark it until it is taken."""
    points, names = state.layout.loot, state.rules.loot.prizes
    if not state.rules.loot.filled_share:
        return
    inner = state.layout.play_area.distances(points).argsort(kind="stable")
    inner = inner[: max(len(inner) // 2, len(names))]
    for name, place in zip(names, points[state.loot_random.permutation(inner)], strict=False):
        state.items["kind"][length(state.items["position"] - place) < _WALL_GAP_M] = 0
        row = lay_fresh(state, place, name)
        state.entities[_PrizeKey(row)] = Entity(PRIZE, point(place), label=name)


def unpack_airdrop(state: State, position: Floats) -> None:
    names = state.rules.loot.airdrop
    for index, name in enumerate(names):
        lay_fresh(state, _resting_place(state, position + UP, TURN * index // len(names)), name)


def lay_fresh(state: State, position: Floats, name: str, tier: int | None = None) -> int:
    """Put a new item on the ground, by default in its top tier. Return its row."""
    kind = state.armoury.item_names.index(name)
    tier = len(_tier_weights(state, kind)) if tier is None else tier
    return _lay(state, position, kind, tier, *_fresh_rounds(state, kind, tier))


def pick_up(state: State, players: Ints, permit: Callable[[State, int, str], bool]) -> None:
    """Give each of these players what they reach for. Of two after one item, the nearer gets it."""
    claims = []
    for player in players.tolist():
        one = state.bodies[player]
        row = item_in_reach(one, state.items, state.item_tiers, state.world, state.armoury)
        if row is not None:
            gap_m = float(length(state.items["position"][row] - one["position"]))
            claims.append((gap_m, player, row))
    taken = set()
    for _, player, row in sorted(claims):
        name = state.armoury.item_names[state.items["kind"][row]]
        if row not in taken and permit(state, player, name):
            taken.add(row)
            _hand_over(state, player, row)


def drop_held(state: State, player: int) -> None:
    one = state.bodies[player]
    if one["stance"] == body.ON_FOOT and not body.is_committed(one["task"]):
        _drop_weapon(state, player, int(one["slot"]), int(one["yaw"]))
        one["task"] = body.IDLE


def drop_everything(state: State, player: int) -> None:
    one, armoury = state.bodies[player], state.armoury
    turn = TURN // (len(one["weapons"]) + 1 + len(body.POUCHES))
    for slot in range(len(one["weapons"])):
        _drop_weapon(state, player, slot, turn * slot)
    if one["armour"] > 0:
        points = min(int(np.ceil(one["armour"])), np.iinfo(np.uint16).max)  # A mod may give more.
        _drop(state, player, turn * 3, armoury.armour, int(one["armour_tier"]), points)
    one["armour"] = one["armour_tier"] = 0
    for supply, pouch in enumerate(body.POUCHES):
        if one[pouch]:
            _drop(state, player, turn * (4 + supply), armoury.medkit + supply, 0, int(one[pouch]))
            one[pouch] = 0


def _tier_weights(state: State, kind: int) -> tuple[float, ...]:
    tiers, armoury = state.rules.tiers, state.armoury
    if armoury.is_weapon(kind):
        return tiers.weapon_weights
    return tiers.armour_weights if kind == armoury.armour else ()


def _draw_tiers(state: State, kinds: Ints) -> Ints:
    tiers = np.zeros(len(kinds), np.uint8)
    for kind in np.unique(kinds).tolist():
        if len(weights := np.array(_tier_weights(state, kind))):
            rows, odds = (kinds == kind).nonzero()[0], weights / weights.sum()
            tiers[rows] = 1 + state.loot_random.choice(len(weights), len(rows), p=odds)
    return tiers


def _fresh_rounds(state: State, kind: int, tier: int) -> tuple[int, int]:
    """A supply keeps its amount in `loaded`: armour points, or how many there are."""
    armoury = state.armoury
    if armoury.is_weapon(kind):
        return int(armoury.magazine[kind]), int(armoury.reserve[kind]) // 2
    if kind == armoury.armour:
        return armoury.tier_points[tier], 0
    return (BANDAGES_PER_ROLL if kind == armoury.bandage else 1), 0


def _hand_over(state: State, player: int, row: int) -> None:
    one, armoury, item = state.bodies[player], state.armoury, state.items[row].copy()
    kind, amount, tier = int(item["kind"]), int(item["loaded"]), int(state.item_tiers[row])
    state.items[row], state.item_tiers[row], state.item_ticks[row] = 0, 0, state.tick
    state.entities.pop(_PrizeKey(row), None)
    state.events.append(ItemMoved(player, armoury.item_names[kind], picked_up=True, tier=tier))
    if kind == armoury.ammo:
        more = one["reserve"] + MAGAZINES_PER_BOX * armoury.magazine[one["weapons"]]
        one["reserve"] = np.minimum(more, armoury.reserve[one["weapons"]])
    elif kind == armoury.armour:
        one["armour_tier"], most = armour_with(one, tier, armoury)
        one["armour"] = min(one["armour"] + amount, most)
    elif (supply := kind - armoury.medkit) >= 0:
        pouch = body.POUCHES[supply]
        taken = min(amount, armoury.carried_max[supply] - int(one[pouch]))
        one[pouch] += taken
        if amount > taken:
            state.items[row] = (item["position"], kind, amount - taken, 0)
    else:
        held, slot, reserve = int(one["slot"]), slot_for(one, kind, tier), int(item["reserve"])
        if one["weapons"][slot] == kind:  # An upgrade keeps the spare rounds that it has room for.
            kept = min(int(one["reserve"][slot]), max(int(armoury.reserve[kind]) - reserve, 0))
            one["reserve"][slot] -= kept
            reserve += kept
        _drop_weapon(state, player, slot, int(one["yaw"]))
        one["weapons"][slot], one["tiers"][slot] = kind, tier
        one["loaded"][slot], one["reserve"][slot] = amount, reserve
        if slot == held:  # Taking a weapon up takes as long as a switch, and cuts no punch short.
            punching = body.is_committed(one["task"])
            ticks = SWITCH_TICKS + (int(one["task_ticks"]) if punching else 0)
            one["task"] = body.RECOVERING if punching else body.SWITCHING
            one["task_ticks"] = ticks


def _drop_weapon(state: State, player: int, slot: int, yaw: int) -> None:
    one = state.bodies[player]
    if (weapon := int(one["weapons"][slot])) != body.FISTS:
        fields = "tiers", "loaded", "reserve"
        _drop(state, player, yaw, weapon, *(int(one[field][slot]) for field in fields))
        for field in ("weapons", *fields):
            one[field][slot] = 0


def _drop(
    state: State, player: int, yaw: int, kind: int, tier: int, loaded: int, reserve: int = 0
) -> None:
    if not state.has_items:
        return
    place = _resting_place(state, body.chests(state.bodies[player]), yaw)
    _lay(state, place, kind, tier, loaded, reserve)
    name = state.armoury.item_names[kind]
    state.events.append(ItemMoved(player, name, picked_up=False, tier=tier))


def _resting_place(state: State, origin: Floats, yaw: int) -> Floats:
    """Toss an item a little way: short of any wall, and never off the ledge or onto a shelf."""
    way = ahead(np.array(yaw))
    room_m = _TOSS_M + _WALL_GAP_M
    room_m *= state.world.cast_rays(origin[None], (origin + way * room_m)[None]).fraction[0]
    tops = np.stack([origin, origin + way * max(room_m - _WALL_GAP_M, 0)])
    # Short rays first: the engine answers in single precision, as a share of the length.
    for fall_m in (4.0, _LONGEST_FALL_M):
        fractions = state.world.cast_rays(tops, tops - UP * fall_m).fraction
        if fractions[0] < 1:
            break
    floors: Floats = tops - UP * (fractions[:, None] * fall_m)
    floors[:, 1] = np.maximum(floors[:, 1], state.layout.water_level_m)
    place: Floats = floors[int(abs(floors[1, 1] - floors[0, 1]) < 0.5)]
    return place


def _lay(state: State, position: Floats, kind: int, tier: int, loaded: int, reserve: int) -> int:
    """Use a free row, or on a full map that of the item which has lain longest."""
    row = int(np.where(state.items["kind"] == 0, -1, state.item_ticks).argmin())
    state.items[row], state.item_ticks[row] = (position, kind, loaded, reserve), state.tick
    state.item_tiers[row] = tier
    return row
