"""Decides through whose eyes each client looks. Nobody may watch what would help a player."""

from constrictor.core.limits import NOBODY
from constrictor.core.ticks import ticks_in
from constrictor.match.state import State
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.shared import body
from constrictor.shared.events import Casualty, Spawned

OWN_FALL_TICKS = ticks_in(3)


class Spectating:
    def __init__(self, state: State, slots: PlayerSlots) -> None:
        self._state, self._slots = state, slots
        self._entrants = {slot.player: slot for slot in slots}
        """By slot, whoever last played in it. Leavers stay: their side may still be in play."""
        self._watchable: dict[tuple[int, str, str], list[int]] = {}
        for slot in slots:
            slot.watching, slot.watch_from_tick = None, 0
        self._teams = state.teams.copy()
        """Of the entrants."""

    def begin_tick(self) -> None:
        self._watchable.clear()

    def note(self, event: Casualty | Spawned) -> None:
        if event.player not in self._slots:
            return
        slot = self._slots[event.player]
        if isinstance(event, Spawned):
            slot.watching, self._entrants[slot.player] = None, slot
            self._teams[slot.player] = self._state.teams[slot.player]
        elif not event.knocked_down:
            slot.watching, slot.watch_from_tick = event.by, event.tick + OWN_FALL_TICKS

    def change_sides(self, player: int) -> None:
        if player in self._slots and self.has_played(self._slots[player]):
            self._teams[player] = self._state.teams[player]

    def has_played(self, slot: PlayerSlot) -> bool:
        """Tell whether the body in this slot is its holder's own, and not a former holder's."""
        return self._entrants.get(slot.player) is slot

    def subject(self, slot: PlayerSlot) -> int:
        state = self._state
        if state.bodies["stance"][slot.player] != body.DEAD or state.tick < slot.watch_from_tick:
            return slot.player
        watchable = self._allowed(slot)
        if slot.watching not in watchable:
            slot.watching = watchable[0] if watchable else None
        return slot.player if slot.watching is None else slot.watching

    def watch_next(self, slot: PlayerSlot, step: int) -> None:
        if slot.watching in (watchable := self._allowed(slot)):
            slot.watching = watchable[(watchable.index(slot.watching) + step) % len(watchable)]

    def _allowed(self, slot: PlayerSlot) -> list[int]:
        key = self._state.teams.item(slot.player), slot.address, slot.party
        if key not in self._watchable:
            self._watchable[key] = self._find_allowed(*key)
        return self._watchable[key]

    def _find_allowed(self, team: int, address: str, party: str) -> list[int]:
        state = self._state
        alive = (state.bodies["stance"] != body.DEAD).nonzero()[0].tolist()
        teams, sides = state.teams.tolist(), set(state.teams[state.in_play()].tolist())
        if team in sides:
            return [player for player in alive if teams[player] == team]
        if team == NOBODY and not state.rules.server.late_spectating:
            return []
        # Whoever shares an address or a party with a player sees only what that player does.
        kin = {
            player: side
            for player, other in self._entrants.items()
            if other.address == address != "" or other.party == party != ""
            if (side := self._teams.item(player)) in sides
        }
        dead_sides = {side for player, side in kin.items() if player not in alive}
        return [p for p in alive if not kin or p in kin or teams[p] in dead_sides]
