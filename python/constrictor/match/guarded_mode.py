"""The one way that the game calls a mode, on a server, in the sandbox and under `--verify`.

Every answer is checked. A mod is also stopped if it never returns, and what it writes into the
state is checked after each hook, and undone if the hook fails.
"""

import copy
import inspect
import math
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from constrictor.config.rules import WEAPON_SLOTS, Rules
from constrictor.core import schema
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.text import check_sendable, plain_line
from constrictor.match.checkpoint import Checkpoint
from constrictor.match.modes import Mode
from constrictor.match.modes.scored import ScoredMode
from constrictor.match.state import PendingDamage, State
from constrictor.mods import mod_calls
from constrictor.mods.faults import (
    ModError,
    blame,
    error_at,
    file_of,
    is_in,
    mod_packages,
    place_of,
)
from constrictor.mods.mod_calls import SET_UP_PATIENCE, Result
from constrictor.shared.events import Casualty
from constrictor.shared.mode_info import ModeInfo
from constrictor.world.layout import Layout

_DAMAGE_MAX = 1e6
"""More than any body has, and little enough for single precision."""
_LINES_SEARCHED_MAX = 20_000
_ENTRIES_COPIED_MAX = PLAYERS_MAX
_TEAM_HOOKS = "form_teams", "team_for_newcomer"


@contextmanager
def blamed_on(mode_class: type) -> Iterator[None]:
    """Turn what a mod raises into a `ModError`. A built-in mode's faults are ours, and pass."""
    try:
        yield
    except schema.ValidationError as error:
        raise ModError(f"{mode_class.__name__} cannot use these rules: {error}") from None
    except BaseException as error:  # A mod's `sys.exit()` must not stop a server either.
        if not mod_packages(mode_class):
            raise
        raise blame(error, mode_class) from None


class GuardedMode:
    """Its methods raise `ModError`, or whatever the mode does."""

    def __init__(self, mode_class: type[Mode], rules: Rules) -> None:
        self._packages = mod_packages(mode_class)
        self.rules = copy.deepcopy(rules) if self._packages else rules
        """A mod has its own, so that nothing it does to them outlasts its match."""
        self.mode = mode = self._run(mode_class, self.rules, patience=SET_UP_PATIENCE)
        self.info = self._run(lambda: schema.build(ModeInfo, schema.flatten(mode.info, named=True)))
        check_sendable(self.info.title)
        self.starts_joinable, self._has_moved_players = self.has("joinable"), False
        self._state_fields: list[str] = []
        """The game's own. A mod may hang others on the state."""

    def layout_from(self, layout: Layout) -> Layout:
        """The same goes for the map's markers."""
        if not self._packages:
            return layout
        return replace(
            layout, spawns=layout.spawns.copy(), loot=layout.loot.copy(), hills=layout.hills.copy()
        )

    def has(self, attribute: str) -> bool:
        """Read a flag, which may be a property."""
        return self._run(lambda: bool(getattr(self.mode, attribute)))

    def overrides(self, hook: str) -> bool:
        """Tell whether a mod has put its own in the place of the game's."""
        module = getattr(getattr(self.mode, hook), "__module__", None)
        return str(module).partition(".")[0] != "constrictor"

    @property
    def evens_sides(self) -> bool:
        """Tell whether it has two teams, and leaves their making to the game."""
        is_own = self._has_moved_players or any(map(self.overrides, _TEAM_HOOKS))
        return isinstance(self.mode, ScoredMode) and self.info.teams and not is_own

    def lacks(self, layout: Layout) -> str:
        lacking = self._run(lambda: str(self.mode.lacks(self.layout_from(layout)) or ""))
        return plain_line(lacking, 200)

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        teams = self._run(self.mode.form_teams, dict(parties))
        if not isinstance(teams, Mapping):
            raise self._bad("form_teams", f"returned {teams!r}, and not a dict from player to team")
        return {player: self._team("form_teams", teams.get(player)) for player in parties}

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        return self._team("team_for_newcomer", self.call("team_for_newcomer", state, friends))

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        names, known = self.call("loadout", state, player), state.rules.weapons
        is_short = isinstance(names, Collection) and len(names) <= WEAPON_SLOTS
        if not (is_short and all(isinstance(name, str) and name in known for name in names)):
            cure = f"give a tuple of up to {WEAPON_SLOTS} of {', '.join(known)}"
            raise self._bad("loadout", f"returned {names!r:.100}; {cure}")
        return tuple(names)

    def on_pickup(self, state: State, player: int, item: str) -> bool:
        answer = self.call("on_pickup", state, player, item)
        return answer is not False and answer is not np.False_

    def on_damage(self, state: State, damage: PendingDamage) -> float:
        # The zone can hurt everyone on one tick, which is too many checkpoints to take for nothing.
        is_own = self.overrides("on_damage")
        amount = self.call("on_damage", state, damage) if is_own else damage.amount
        if not isinstance(amount, float | Real) or not math.isfinite(amount):
            raise self._bad("on_damage", f"returned {amount!r}, and not a number")
        return max(min(float(amount), _DAMAGE_MAX), 0.0)

    def returns(self, state: State, player: int) -> bool:
        answer = self.call("returns", state, player)
        try:
            return bool(answer)
        except ValueError:  # An array's.
            raise self._bad("returns", f"returned {answer!r}, and not True or False") from None

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        team = self.call("advance", state, deaths)
        return None if team is None else self._team("advance", team, lowest=NOBODY)

    def call(self, hook: str, state: State, *arguments: Any) -> Any:
        method = getattr(self.mode, hook)
        if not self._packages:
            return method(state, *arguments)
        self._state_fields = self._state_fields or list(vars(state))
        before, attributes = Checkpoint(state, self._state_fields), _attributes_of(self.mode)
        patience = SET_UP_PATIENCE if hook == "start" else 1
        try:
            answer = self._run(method, state, *arguments, patience=patience)
        except BaseException as error:
            # A bad write may be what the game's own part of the hook has tripped over.
            if isinstance(error, ModError) or not (problem := before.problem()):
                before.restore()
                raise
        else:
            if not (problem := before.problem()):
                self._has_moved_players |= "teams" in before.changed
                return answer
        before.restore()
        self.mode.__dict__ = attributes
        place = self._find_line(before, problem, lambda: method(state, *arguments))
        before.restore()
        raise error_at(place or self._place_of(hook), problem)

    def _find_line(self, before: Checkpoint, problem: str, hook: Callable[[], object]) -> str:
        """Run a hook again, a line at a time. To check every write as it is made would be slow."""
        places: list[str] = []
        subject, culprit = problem.partition(" ")[0].partition("[")[0], ""

        def check(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal culprit
            if not is_in(self._packages, frame):
                return None
            if places and before.problem().startswith(subject):
                culprit = places[-1]
            if culprit or len(places) > _LINES_SEARCHED_MAX:
                raise SystemExit
            outer = frame.f_back if event == "return" else frame  # Whose line runs next.
            if outer and is_in(self._packages, outer):
                places.append(place_of(outer))
            return check

        def search() -> None:
            with mod_calls.tracing(check):
                hook()

        with suppress(BaseException):
            self._run(search)
        return culprit

    def _run(self, function: Callable[..., Result], *arguments: Any, patience: int = 1) -> Result:
        return mod_calls.run(self._packages, function, *arguments, patience=patience)

    def _team(self, hook: str, team: object, lowest: int = 0) -> int:
        is_number = not isinstance(team, bool)
        if is_number and isinstance(team, int | np.integer) and lowest <= team < PLAYERS_MAX:
            return int(team)
        raise self._bad(hook, f"gave {team!r}, and teams are numbered 0 to {PLAYERS_MAX - 1}")

    def _bad(self, hook: str, problem: str) -> ModError:
        return error_at(self._place_of(hook), f"{hook}() {problem}")

    def _place_of(self, hook: str) -> str:
        code = getattr(inspect.unwrap(getattr(self.mode, hook)), "__code__", None)
        if code is None or not self.overrides(hook):
            return file_of(type(self.mode))
        return f"{code.co_filename}, line {code.co_firstlineno}"


def _attributes_of(mode: Mode) -> dict[str, Any]:
    """Copy as much as is cheap, so that a hook which is run again takes the same path."""
    attributes = vars(mode).copy()
    for name, value in attributes.items():
        if isinstance(value, list | dict | set | deque) and len(value) <= _ENTRIES_COPIED_MAX:
            attributes[name] = value.copy()
    return attributes
