"""The time between matches: teams that people pick, ready marks, and the countdown."""

from collections import Counter
from contextlib import suppress

from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.modes.teams import PICKED_TEAM
from constrictor.mods.faults import ModError
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.lobby import TEAMS_MAX, Member, PickTeam, Roster, SetReady
from constrictor.wire.messages import Lobby
from constrictor_kit.timed import SECOND_US

LOADING_WAIT_TICKS = ticks_in(60)
"""The countdown waits this long for the slowest to load a new map."""
_LOADING_SILENCE_US = 15 * SECOND_US
"""But not for a game that has been silent for this long, which has most likely died."""
_ROSTER_TICKS = 6


class LobbyState:
    def __init__(
        self, slots: PlayerSlots, outbox: Outbox, min_players: int, waits_for_start: bool
    ) -> None:
        self._slots, self._outbox, self._min_players = slots, outbox, min_players
        self._waits_for_start = waits_for_start
        self.announced: Lobby | None = Lobby(None, 0)
        """None from a match's start until the next lobby."""
        self._roster = Roster(waits_for_start=waits_for_start)
        self._asked_countdown_s: float | None = None
        self._loading_ticks = 0
        self._shape: tuple[int, int, int] | None = None
        """A number of players, with the teams that they make and the largest's size."""

    def set_mode(self, mode: GuardedMode) -> None:
        """Call before anything else. A countdown that is running starts again."""
        self.mode, self._shape, self._loading_ticks = mode, None, 0
        self._announce(Lobby(None, 0))

    @property
    def opponents_missing(self) -> int:
        present = sum(slot.is_bot or slot.connection is not None for slot in self._slots)
        return max((1 if self.mode.starts_joinable else 2) - present, 0)

    def start(self, countdown_s: float) -> None:
        """Begin the next countdown without waiting for more people."""
        self._asked_countdown_s = countdown_s

    def catch_up(self, slot: PlayerSlot) -> None:
        if self.announced:
            self._outbox.tell([slot], self.announced)
            self._outbox.tell([slot], self._roster)

    def request(self, slot: PlayerSlot, request: PickTeam | SetReady) -> None:
        """A request that comes too late, or for a team that has just filled, changes nothing."""
        if self.announced is None:
            return
        if isinstance(request, SetReady):
            slot.is_ready = request.is_ready
            return
        teams, size = self._teams()
        taken = sum(other.team == request.team for other in self._slots)
        if not request.team or (request.team <= teams and taken < size):
            _put_in_team(slot, request.team)

    def update(self, tick: int, countdown_s: float) -> bool:
        """Call on each tick with no match. Return whether one starts now."""
        connected, asked_s = self._slots.connected(), self._asked_countdown_s
        missing = self.opponents_missing
        if asked_s is None:
            missing = max(self._min_players - len(connected), missing)
        lately_us = tick_start_us(tick) - _LOADING_SILENCE_US
        is_loading = any(slot.is_changing_map and c.heard_us > lately_us for slot, c in connected)
        self._loading_ticks += is_loading
        is_held = (self._waits_for_start and asked_s is None) or (
            is_loading and self._loading_ticks < LOADING_WAIT_TICKS
        )
        starts_us = self.announced.starts_us if self.announced else None
        if starts_us is None:
            starts_us = tick_start_us(tick + ticks_in(countdown_s if asked_s is None else asked_s))
        if self.announced is None or tick % _ROSTER_TICKS == 0:
            self._update_roster()
        self._announce(Lobby(None if missing or is_held else starts_us, missing))
        if missing or is_held or tick_start_us(tick) < starts_us:
            return False
        self.announced = self._asked_countdown_s = None
        for slot in self._slots:
            slot.is_ready = False
        return True

    def _announce(self, lobby: Lobby) -> None:
        if lobby != self.announced:
            self.announced = lobby
            self._outbox.tell(self._slots, lobby)

    def _update_roster(self) -> None:
        teams, size = self._teams()
        people = [slot for slot in self._slots if not slot.is_bot]
        for slot in people:
            if slot.team > teams:
                _put_in_team(slot, 0)
        members = tuple(Member(slot.player, slot.team, slot.is_ready) for slot in people)
        roster = Roster(members, teams, size, self._waits_for_start)
        if roster != self._roster or self.announced is None:
            self._roster = roster
            self._outbox.tell(self._slots, roster)

    def _teams(self) -> tuple[int, int]:
        """Ask the mode how it would divide this many. Return the count, and the largest's size."""
        players = len(self._slots)
        if self._shape is None or self._shape[0] != players:
            sizes: Counter[int] = Counter()
            # A mod's fault is reported when the match asks the same of it.
            with suppress(ModError), blamed_on(type(self.mode.mode)):
                if players:
                    sizes.update(self.mode.form_teams(dict.fromkeys(range(players), "")).values())
            size = max(sizes.values(), default=1)
            self._shape = players, min(len(sizes), TEAMS_MAX) if size > 1 else 0, size
        return self._shape[1:]


def _put_in_team(slot: PlayerSlot, team: int) -> None:
    """A team is a party word to the match. It stands in for the word that the player came with."""
    if team and not slot.team:
        slot.own_party = slot.party
    if team or slot.team:
        slot.team, slot.party = team, f"{PICKED_TEAM}{team}" if team else slot.own_party
