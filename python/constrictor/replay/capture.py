"""A match that keeps notes of itself. This runs in the tick, so it only copies and appends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from constrictor.config.rules_file import as_toml
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.match.match import Batch, Match, MatchConfig
from constrictor.match.modes.teams import PICKED_TEAM
from constrictor.match.sides import Claim
from constrictor.replay import contents
from constrictor.replay.build import SIMULATION
from constrictor.replay.contents import Header
from constrictor.shared.events import Casualty, Event, Located, TeamChanged
from constrictor.wire.messages import Marked
from constrictor_kit.arrays import Floats, Ints

BLOCK_TICKS = 3 * TICKS_PER_SECOND
SAMPLE_TICKS = 6
SUMMARY_TICKS = 12


class Entrant(NamedTuple):
    name: str
    is_bot: bool
    look: int = 0


class PoseSample(NamedTuple):
    """What a pose needs besides its body."""

    tick: int
    protected_until: Ints
    spawn_tick: Ints


class Changes(NamedTuple):
    """What has changed since the last one."""

    tick: int
    standings: Ints
    """(rows, 7) As the fields of a `Standing`."""
    status: tuple[int, ...] | None
    item_rows: Ints
    items: Records
    item_tiers: Ints


@dataclass
class RawBlock:
    """One block's worth of raw notes. Nothing in it is shared with the running match."""

    first_tick: int
    bodies: list[bytes] = field(default_factory=list)
    batches: list[Sequence[Batch]] = field(default_factory=list)
    """These two have an entry a tick."""
    calls: list[tuple[int, int, int]] = field(default_factory=list)
    arrivals: list[tuple[int, int, Entrant]] = field(default_factory=list)
    events: list[tuple[int, Event]] = field(default_factory=list)
    falls: list[tuple[Casualty, Floats]] = field(default_factory=list)
    """With where the fallen player and the attacker stood."""
    pings: list[tuple[int, Marked]] = field(default_factory=list)
    samples: list[PoseSample] = field(default_factory=list)
    summaries: list[Changes] = field(default_factory=list)
    is_last: bool = False


class RecordedMatch(Match):
    """Hands `deliver` a `RawBlock` for each block, the last once the result has been taken."""

    def __init__(
        self,
        config: MatchConfig,
        secret: bytes,
        start_tick: int,
        parties: dict[int, str],
        entrant: Callable[[int], Entrant],
        deliver: Callable[[RawBlock], None],
        teams: Sequence[int] = (),
    ) -> None:
        """`teams` are a header's, when its match is run again."""
        self._teams = tuple(teams)
        self._entrant, self._deliver, self._raw = entrant, deliver, RawBlock(start_tick)
        self._ran_tick, self._is_stepping = start_tick - 1, False
        super().__init__(config, secret, start_tick, parties)
        self._secret, self._parties = secret, parties
        self._slots = max([*parties, *self.state.players().tolist()], default=0) + 1
        self._standings = np.zeros((len(self.state.bodies), 7), np.int64)
        self._standings[:, 0], self._standings[:, 1] = range(len(self._standings)), NOBODY
        self._status: tuple[int, ...] = ()
        self._items_tick, self._stocked = start_tick - 1, np.zeros(len(self.state.items), bool)
        self._raw.arrivals += [(start_tick, player, entrant(player)) for player in sorted(parties)]

    def _form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        """A mod may go by the party words themselves, which a recording does not hold."""
        teams = super()._form_teams(parties)
        if self.guard.overrides("form_teams") and any(parties.values()):
            teams |= zip(parties, self._teams, strict=False)
            self._teams = tuple(teams.values())
        return teams

    def header(self, unix_time_s: int, build: dict[str, str]) -> Header:
        config, armoury = self._config, self.state.armoury
        # A typed word lets anyone into a party, so a number takes its place.
        words = sorted({"", *self._parties.values()})
        parties = [
            (player, word if word.startswith(PICKED_TEAM) else word and str(words.index(word)))
            for player, word in self._parties.items()
        ]
        return Header(
            unix_time_s=unix_time_s,
            mode=config.mode,
            map=config.layout.name,
            map_digest=config.layout.digest,
            build=build,
            rules=as_toml(config.rules),
            items=armoury.item_names,
            causes=armoury.cause_names,
            ticks_per_second=TICKS_PER_SECOND,
            block_ticks=BLOCK_TICKS,
            start_tick=self.state.start_tick,
            secret=self._secret,
            parties=tuple(parties),
            simulation=SIMULATION,
            mode_facts=contents.ModeFacts(**vars(self.guard.info)),
            teams=self._teams,
            match_number=self.number,
        )

    def join(self, player: int, friends: Sequence[int] = (), claim: Claim | None = None) -> None:
        if claim:
            call = contents.RETURN if claim.is_whole else contents.WAIT
            self._raw.calls.append((self._ran_tick, call, claim.number))
        self._raw.calls += [(self._ran_tick, contents.FRIEND, friend) for friend in friends]
        self._raw.calls.append((self._ran_tick, contents.JOIN, player))
        self._raw.arrivals.append((self.state.tick, player, self._entrant(player)))
        self._slots = max(self._slots, player + 1)
        super().join(player, friends, claim)

    def leave(self, player: int) -> int | None:
        self._raw.calls.append((self._ran_tick, contents.LEAVE, player))
        return super().leave(player)

    def note_ping(self, ping: Marked) -> None:
        is_known = ping.item < len(self.state.armoury.item_names)  # A client may name any.
        kept = ping if is_known else Marked(ping.player, ping.position)
        self._raw.pings.append((self._ran_tick, kept))

    def end(self, winning_team: int = NOBODY) -> None:
        if not self._is_stepping:
            self._raw.calls.append((self._ran_tick, contents.STOP, winning_team))
        super().end(winning_team)

    def step(self, tick: int, batches: Sequence[Batch]) -> list[Event]:
        if len(self._raw.bodies) == BLOCK_TICKS:
            self.cut()
        self._ran_tick, self._is_stepping = tick, True
        events = super().step(tick, batches)
        self._is_stepping = False
        raw = self._raw
        if len(raw.bodies) % SAMPLE_TICKS == 0:
            self._sample()
        if len(raw.bodies) % SUMMARY_TICKS == 0 or TeamChanged in map(type, events):
            self._summarise()
        raw.bodies.append(self.state.bodies[: self._slots].tobytes())
        raw.batches.append(batches)
        self._note(events)
        return events

    def take_events(self) -> list[Event]:
        events = super().take_events()
        if not self._is_stepping:
            self._note(events)
        return events

    def cut(self) -> None:
        """Deliver what there is. Only a recording's last block may be short."""
        raw, self._raw = self._raw, RawBlock(self._ran_tick + 1)
        if raw.bodies:
            self._deliver(raw)

    def _note(self, events: list[Event]) -> None:
        raw, tick = self._raw, self.state.tick
        for event in events:
            raw.events.append((tick, event))
            if isinstance(event, Located) and isinstance(event.event, Casualty):
                raw.falls.append((event.event, event.positions[[0, -1]]))
        if self.result is not None and raw.bodies:
            if raw.samples[-1].tick != tick:
                self._sample()
            self._summarise()
            raw.is_last = True
            self.cut()

    def _sample(self) -> None:
        state = self.state
        sample = PoseSample(state.tick, state.protected_until.copy(), state.spawn_tick.copy())
        self._raw.samples.append(sample)

    def _summarise(self) -> None:
        state, standings = self.state, self._standings.copy()
        rows = state.players()  # A leaver's row keeps all but its team.
        own = state.kills, state.deaths, np.rint(state.damage_dealt), state.placements
        standings[rows, 2:] = np.array([state.scores[state.teams], *own]).T[rows]
        standings[:, 1] = state.teams
        changed = standings[(standings != self._standings).any(axis=1)]
        in_play = int(state.in_play().sum())
        status = in_play, state.deadline_us, state.hill_holder, state.hill_contested
        was_stocked, self._stocked = self._stocked, state.items["kind"] > 0
        is_touched = state.item_ticks > self._items_tick
        item_rows = (is_touched & (was_stocked | self._stocked)).nonzero()[0]
        new_status = status if status != self._status else None
        items = item_rows, state.items[item_rows], state.item_tiers[item_rows]
        summary = Changes(state.tick, changed, new_status, *items)
        self._raw.summaries.append(summary)
        self._standings, self._status, self._items_tick = standings, status, state.tick
