"""Tells each client of the entities that it may know of, and takes back those that it may not."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor.match.state import State
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.shared import body, smoke
from constrictor.shared.entities import Entity, EntityChanged
from constrictor_kit.arrays import UP, length

EARSHOT_M = 12.0
"""An `in_sight` entity this near is known through walls, so a grenade always gives warning."""
RAYS_PER_UPDATE_MAX = 64
ENTITIES_PER_UPDATE_MAX = 64
"""The rest wait their turn, and only the latest state of each is sent."""


class EntityUpdates:
    """A spectator knows what the watched player would."""

    def __init__(
        self, state: State, slots: PlayerSlots, outbox: Outbox, subject: Callable[[PlayerSlot], int]
    ) -> None:
        self._state, self._slots, self._outbox, self._subject = state, slots, outbox, subject
        self._entities: dict[int, Entity] = {}
        self._told: dict[int, set[int]] = {}
        """By row, the clients that have it."""
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._due: dict[int, bool] = {}
        """Rows whose audience may have changed, and whether the entity itself has."""
        self._viewers: dict[int, tuple[int, int]] = {}
        """Each client's subject, and the subject's team."""
        self._groups: defaultdict[tuple[str, int | None], set[int]] = defaultdict(set)
        """The same by subject and by team, so that a private entity costs no pass over all."""
        self._looks = 0

    def note(self, change: EntityChanged) -> None:
        self._due[change.row] = True
        if change.entity is None:
            self._entities.pop(change.row, None)
            self._seen.pop(change.row, None)
        else:
            self._entities[change.row] = change.entity

    def forget(self, viewer: int) -> None:
        """This slot has a new connection, which knows nothing."""
        self._viewers = {}
        self._groups.clear()
        for viewers in (*self._told.values(), *self._seen.values()):
            viewers.discard(viewer)

    def update(self) -> None:
        if not (self._entities or self._due):
            return
        subjects = {slot.player: self._subject(slot) for slot, _ in self._slots.connected()}
        teams = self._state.teams.tolist()
        viewers = {viewer: (subject, teams[subject]) for viewer, subject in subjects.items()}
        if viewers != self._viewers:
            self._viewers = viewers
            self._groups.clear()
            for viewer, (subject, team) in viewers.items():
                self._groups["player", subject].add(viewer)
                self._groups["team", team].add(viewer)
            self._due |= {row: False for row in self._entities if row not in self._due}
        if viewers:
            self._look()
        for row in list(islice(self._due, ENTITIES_PER_UPDATE_MAX)):
            self._tell(row, has_changed=self._due.pop(row))

    def _tell(self, row: int, *, has_changed: bool) -> None:
        entity, told = self._entities.get(row), self._told.pop(row, set())
        audience: set[int] = set()
        if entity is not None:
            group = (
                ("player", entity.player) if entity.audience == "player" else ("team", entity.team)
            )
            candidates = self._viewers if entity.audience == "everyone" else self._groups[group]
            audience = {v for v in candidates if entity.is_for(*self._viewers[v])}
            if entity.audience == "in_sight":
                audience |= self._seen[row]
                entity = entity.from_time(self._state.now_us)  # Its origin would betray a player.
            self._told[row] = audience
            self._send(audience if has_changed else audience - told, EntityChanged(row, entity))
        self._send(told - audience, EntityChanged(row, None))

    def _send(self, viewers: set[int], change: EntityChanged) -> None:
        self._outbox.tell((self._slots[v] for v in sorted(viewers) if v in self._slots), change)

    def _look(self) -> None:
        """Find who has newly sighted an `in_sight` entity. Short of rays, pairs take turns."""
        state = self._state
        rows = [row for row, entity in self._entities.items() if entity.audience == "in_sight"]
        if not rows:
            return
        viewers = list(self._viewers)
        subjects, teams = np.array(list(self._viewers.values())).T
        eyes = body.eyes(body.take(state.bodies, subjects))
        places = np.array([self._entities[row].at(state.now_us) for row in rows]) + UP * 0.05
        gaps_m = length(places[:, None] - eyes)
        wanted = (gaps_m <= state.rules.server.sight_m) & (teams != NOBODY)
        column_of = {viewer: column for column, viewer in enumerate(viewers)}
        for index, row in enumerate(rows):
            wanted[index, [column_of[v] for v in self._told.get(row, ()) if v in column_of]] = False
        sighted = wanted & (gaps_m <= EARSHOT_M)
        far = np.roll((wanted & ~sighted).ravel().nonzero()[0], -self._looks)[:RAYS_PER_UPDATE_MAX]
        if len(far):
            self._looks += len(far)
            index_of, columns = np.divmod(far, len(viewers))
            sight = smoke.sight(state.world, self._entities.values(), state.now_us)
            sighted.put(far, sight.are_clear(eyes[columns], places[index_of]))
        for index, column in np.argwhere(sighted).tolist():
            self._seen[rows[index]].add(viewers[column])
            self._due.setdefault(rows[index], False)
