"""Checks what a mod has written into the state, before the network or a recording meets it."""

import operator
import typing
from collections.abc import Iterable

import numpy as np

from constrictor.config.rules import RARITIES
from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.match.state import NEVER, State
from constrictor.shared import body
from constrictor.shared.body_limits import impossible_field
from constrictor.shared.entities import COORDINATE_MAX_M
from constrictor.shared.events import Event
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor_kit.arrays import Ints
from constrictor_kit.timed import Shrink

_PLAYER, _COUNT, _TICK = (NOBODY, PLAYERS_MAX - 1), (-(2**31), 2**31), (-(2**32), 2**32)
_PLACE = -COORDINATE_MAX_M, COORDINATE_MAX_M
_ARRAYS = {
    **dict.fromkeys(("teams", "last_attacker"), _PLAYER),
    **dict.fromkeys(("scores", "kills", "deaths", "damage_dealt"), _COUNT),
    **dict.fromkeys(("spawn_tick", "protected_until", "last_attacked_tick", "item_ticks"), _TICK),
    **dict.fromkeys(("layout.spawns", "layout.loot", "layout.hills"), _PLACE),
    **dict.fromkeys(("bodies", "items"), _PLACE),  # Of their positions.
    "placements": (0, PLAYERS_MAX),
    "item_tiers": (0, len(RARITIES)),
}
_NUMBERS = {
    "deadline_us": (0, 2**52),
    "hill_holder": _PLAYER,
    "hill_contested": (0, 1),
    "stocked_tick": _TICK,
}
_LISTS: dict[str, tuple[type, ...]] = {
    "events": typing.get_args(Event),
    "hills": (OpenHill,),
    "airdrops": (Airdrop,),
}
_TIMED: dict[str, type] = {"flight": Flight, "zone": Shrink}
_MAY_BE_REPLACED = {"has_items", *_ARRAYS, *_NUMBERS, *_LISTS, *_TIMED}
_SPEED_MAX_M_PER_S = 1000
"""Any faster, and a body could fly out of the range of positions."""
_arrays_of = operator.attrgetter(*_ARRAYS)


class Checkpoint:
    """The state as it was before a hook ran. Only what has changed since is examined."""

    def __init__(self, state: State, fields: Iterable[str]) -> None:
        self._state, self._attributes = state, {name: getattr(state, name) for name in fields}
        self._arrays = [(array, array.tobytes()) for array in _arrays_of(state)]
        self._lists = {name: (getattr(state, name), getattr(state, name).copy()) for name in _LISTS}
        self._random_state = state.mode_random.bit_generator.state
        self.changed: set[str] = set()
        """The arrays that `problem` has found altered."""

    def restore(self) -> None:
        """Entities stay as they are, since each was checked as it was stored."""
        vars(self._state).update(self._attributes)
        for array, data in self._arrays:
            array[...] = np.frombuffer(data, array.dtype).reshape(array.shape)
        for own, entries in self._lists.values():
            own[:] = entries
        self._state.mode_random.bit_generator.state = self._random_state

    def problem(self) -> str:
        """Say what cannot be played with, if anything."""
        state, attributes = self._state, vars(self._state)
        for name, old in self._attributes.items():
            if attributes.get(name, self) is not old and (problem := self._replacement(name)):
                return f"state.{name} {problem}"
        for name, (old, data), array in zip(_ARRAYS, self._arrays, _arrays_of(state), strict=True):
            if array is not old and not _is_like(array, old):
                return f"state.{name} must stay an array of {len(old)}; change it in place"
            if array.tobytes() != data and (problem := self._change(name, array, data)):
                return f"state.{name}{problem}"
        for name, (_, entries) in self._lists.items():
            for at, entry in enumerate(getattr(state, name)):
                is_old = at < len(entries) and entry is entries[at]
                if not (is_old or _is_sound(entry, _LISTS[name])):
                    return f"state.{name} cannot hold {entry!r:.80}"
        return ""

    def _replacement(self, name: str) -> str:
        if name not in _MAY_BE_REPLACED or name not in vars(self._state):
            return "cannot be replaced"
        value = getattr(self._state, name)
        if name in _LISTS and type(value) is not list:
            return "must stay a list"
        if name in _TIMED and not (value is None or _is_sound(value, (_TIMED[name],))):
            return f"cannot be {value!r:.80}"
        if name in _NUMBERS:
            low, high = _NUMBERS[name]
            if not (isinstance(value, int | np.integer | np.bool_) and low <= value <= high):
                return f"is {value!r:.40}; use a whole number from {low} to {high}"
            setattr(self._state, name, type(self._attributes[name])(value))  # Not numpy's.
        return ""

    def _change(self, name: str, array: Records, before: bytes) -> str:
        self.changed.add(name)
        low, high = _ARRAYS[name]
        numbers = array["position"] if array.dtype.names else array
        is_sound = (numbers >= low) & (numbers <= high)
        if numbers.dtype == np.int64 and _ARRAYS[name] is _TICK:
            is_sound |= numbers == NEVER
        if not is_sound.all():
            row = np.argwhere(~is_sound).item(0)
            at = f'[{row}]["position"]' if array.dtype.names else f"[{row}]"
            return f"{at} is {numbers[row].tolist()}; use numbers from {low} to {high}"
        field_of = self._body_field if name == "bodies" else self._item_field
        for row in _changed_rows(array, before).tolist() if array.dtype.names else ():
            if field := field_of(array[row]):
                return f'[{row}]["{field}"] is {array[row][field].tolist()}, which is out of range'
        return ""

    def _body_field(self, one: Records) -> str:
        is_using = one["task"] in (body.HEALING, body.THROWING) and one["supply"] <= body.SMOKE
        if is_using and not one[body.POUCHES[one["supply"]]]:
            one["task"] = body.IDLE  # The mod has taken it out of their hands.
        if max(map(abs, one["velocity"].tolist())) > _SPEED_MAX_M_PER_S:
            return "velocity"
        return impossible_field(one, self._state.armoury)

    def _item_field(self, item: Records) -> str:
        armoury, kind = self._state.armoury, int(item["kind"])
        if kind >= len(armoury.item_names):
            return "kind"
        is_overfull = armoury.is_weapon(kind) and item["loaded"] > armoury.magazine[kind]
        return "loaded" if is_overfull else ""


def _is_like(array: object, old: Records) -> bool:
    return type(array) is np.ndarray and (array.dtype, array.shape) == (old.dtype, old.shape)


def _changed_rows(array: Records, before: bytes) -> Ints:
    differs = np.frombuffer(array.tobytes(), np.uint8) != np.frombuffer(before, np.uint8)
    return np.flatnonzero(differs.reshape(len(array), -1).any(axis=1))


def _is_sound(event: object, kinds: tuple[type, ...]) -> bool:
    """Tell whether a client could read it."""
    if type(event) not in kinds:
        return False
    try:
        schema.build(type(event), schema.flatten(event, named=False))
    except schema.ValidationError:
        return False
    return True
