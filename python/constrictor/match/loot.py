"""Lays out items, hands them over and takes them back. An item is in one place at a time."""

from collections.abc import Callable

import numpy as np

from constrictor.arrays import UP, Floats, Ints, length
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.commands import TURN, ahead
from constrictor.shared.events import ItemMoved
from constrictor.shared.hands import SWITCH_TICKS
from constrictor.shared.items import ITEMS_MAX, item_in_reach

MAGAZINES_PER_BOX = 2
_TOSS_M = 0.9
_WALL_GAP_M = 0.25
_LONGEST_FALL_M = 2000.0


def scatter(state: State) -> None:
    """Clear the ground, and fill the map's loot points afresh."""
    table, armoury, random = state.rules.loot, state.armoury, state.loot_random
    state.items[:], state.item_ticks[:], state.stocked_tick = 0, state.tick, state.tick
    points = state.layout.loot[: ITEMS_MAX // 2]
    points = points[random.random(len(points)) < table.filled_share]
    if len(points):
        weights = np.array(list(table.weights.values()))
        kinds = [armoury.item_names.index(name) for name in table.weights]
        drawn = random.choice(kinds, len(points), p=weights / weights.sum())
        state.items[: len(points)] = [
            (point, kind, *_fresh_rounds(state, kind))
            for point, kind in zip(points, drawn.tolist(), strict=True)
        ]


def unpack_airdrop(state: State, position: Floats) -> None:
    names = state.rules.loot.airdrop
    for index, name in enumerate(names):
        kind = state.armoury.item_names.index(name)
        place = _resting_place(state, position + UP, TURN * index // len(names))
        _lay(state, place, kind, *_fresh_rounds(state, kind))


def pick_up(
    state: State, players: Ints, permit: Callable[[State, int, str], bool] | None = None
) -> None:
    """Give each of these players what they reach for. Of two after one item, the nearer gets it."""
    claims = []
    for player in players.tolist():
        one = state.bodies[player]
        row = item_in_reach(one, state.items, state.world, state.rules, state.armoury)
        if row is not None:
            claims.append(
                (float(length(state.items["position"][row] - one["position"])), player, row)
            )
    taken = set()
    for _, player, row in sorted(claims):
        name = state.armoury.item_names[state.items["kind"][row]]
        if row not in taken and (permit is None or permit(state, player, name)):
            taken.add(row)
            _hand_over(state, player, row)


def drop_held(state: State, player: int) -> None:
    one = state.bodies[player]
    if one["stance"] == body.ON_FOOT and one["task"] < body.WINDING_UP:
        _drop_weapon(state, player, int(one["slot"]), int(one["yaw"]))
        one["task"] = body.IDLE


def drop_everything(state: State, player: int) -> None:
    one, armoury = state.bodies[player], state.armoury
    for slot in range(len(one["weapons"])):
        _drop_weapon(state, player, slot, TURN * slot // 5)
    if one["armour"] > 0:
        _drop(state, player, TURN * 3 // 5, armoury.armour, int(np.ceil(one["armour"])), 0)
    if one["medkits"]:
        _drop(state, player, TURN * 4 // 5, armoury.medkit, int(one["medkits"]), 0)
    one["armour"] = one["medkits"] = 0


def _fresh_rounds(state: State, kind: int) -> tuple[int, int]:
    """A supply keeps its amount in `loaded`: armour points, or a number of medkits."""
    armoury = state.armoury
    if armoury.is_weapon(kind):
        return int(armoury.magazine[kind]), int(armoury.reserve[kind]) // 2
    return (int(body.ARMOUR_MAX) if kind == armoury.armour else 1), 0


def _hand_over(state: State, player: int, row: int) -> None:
    one, armoury, item = state.bodies[player], state.armoury, state.items[row].copy()
    kind, amount = int(item["kind"]), int(item["loaded"])
    state.items[row], state.item_ticks[row] = 0, state.tick
    state.events.append(ItemMoved(player, armoury.item_names[kind], picked_up=True))
    if kind == armoury.ammo:
        more = one["reserve"] + MAGAZINES_PER_BOX * armoury.magazine[one["weapons"]]
        one["reserve"] = np.minimum(more, armoury.reserve[one["weapons"]])
    elif kind == armoury.armour:
        one["armour"] = min(one["armour"] + amount, body.ARMOUR_MAX)
    elif kind == armoury.medkit:
        taken = min(amount, state.rules.health.medkits_max - int(one["medkits"]))
        one["medkits"] += taken
        if amount > taken:
            state.items[row] = (item["position"], kind, amount - taken, 0)
    else:
        held, free = int(one["slot"]), (one["weapons"] == body.FISTS).nonzero()[0]
        slot = int(free[0]) if len(free) and held not in free else held
        _drop_weapon(state, player, slot, int(one["yaw"]))
        one["weapons"][slot], one["loaded"][slot] = kind, amount
        one["reserve"][slot] = item["reserve"]
        if slot == held:  # Taking a weapon up takes as long as a switch, and cuts no punch short.
            punching = one["task"] >= body.WINDING_UP
            ticks = SWITCH_TICKS + (int(one["task_ticks"]) if punching else 0)
            one["task"] = body.RECOVERING if punching else body.SWITCHING
            one["task_ticks"] = ticks


def _drop_weapon(state: State, player: int, slot: int, yaw: int) -> None:
    one = state.bodies[player]
    if (weapon := int(one["weapons"][slot])) != body.FISTS:
        _drop(state, player, yaw, weapon, int(one["loaded"][slot]), int(one["reserve"][slot]))
        one["weapons"][slot] = one["loaded"][slot] = one["reserve"][slot] = 0


def _drop(state: State, player: int, yaw: int, kind: int, loaded: int, reserve: int) -> None:
    if not state.has_items:
        return
    _lay(
        state, _resting_place(state, body.chests(state.bodies[player]), yaw), kind, loaded, reserve
    )
    state.events.append(ItemMoved(player, state.armoury.item_names[kind], picked_up=False))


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


def _lay(state: State, position: Floats, kind: int, loaded: int, reserve: int) -> None:
    """Use a free row, or on a full map that of the item which has lain longest."""
    row = np.where(state.items["kind"] == 0, -1, state.item_ticks).argmin()
    state.items[row], state.item_ticks[row] = (position, kind, loaded, reserve), state.tick
