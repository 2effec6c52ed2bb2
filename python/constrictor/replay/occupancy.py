"""Who held each slot of a recording at each tick, and on which team.

A stay runs from one arrival in a slot to the next. Its number is the tables' `player_id`.
"""

from collections import defaultdict

import numpy as np

from constrictor.core.arrays import Records
from constrictor.replay.contents import NONE
from constrictor.replay.recording import Recording
from constrictor.shared.mode_info import stand_in_name
from constrictor_kit.arrays import Ints

_TICK_BITS = 34
_STANDINGS_EVERY_S = 0.2


class SlotIndex:
    """Finds rows by slot and tick. Of rows that share both, the last counts as the latest."""

    def __init__(self, slots: Ints, ticks: Ints) -> None:
        keys = _keys(slots, ticks)
        order = keys.argsort(kind="stable")
        # A key beyond every slot ends the list, and is also what the index -1 finds.
        self._keys, self._rows = np.append(keys[order], 2**62), np.append(order, NONE)

    def latest(self, slots: Ints, ticks: Ints) -> Ints:
        """Return each slot's last row up to and including a tick, or NONE."""
        return self._own(slots, self._keys.searchsorted(_keys(slots, ticks), "right") - 1)

    def earliest(self, slots: Ints, ticks: Ints) -> Ints:
        """Return each slot's first row from a tick on, or NONE."""
        return self._own(slots, self._keys.searchsorted(_keys(slots, ticks)))

    def _own(self, slots: Ints, found: Ints) -> Ints:
        return np.where(self._keys[found] >> _TICK_BITS == slots, self._rows[found], NONE)


def _keys(slots: Ints, ticks: Ints) -> Ints:
    return (slots.astype(np.int64) << _TICK_BITS) + ticks + 1  # The least tick is -1.


def pick(column: Records, rows: Ints, missing: object = NONE) -> Records:
    """Return `column[rows]`, with `missing` for each row that is NONE."""
    picked: Records = np.append(column, np.array([missing], column.dtype))[rows]
    return picked


def _leave_ticks(slots: Ints, departures: Records) -> Ints:
    """A slot's holders leave in the order that they came, perhaps several between two ticks."""
    waiting: defaultdict[int, list[int]] = defaultdict(list)
    for tick, slot in departures[::-1].tolist():
        waiting[slot].append(tick)
    ticks = [waiting[slot].pop() if waiting[slot] else NONE for slot in slots.tolist()]
    return np.array(ticks, np.int64)


class Occupancy:
    """Each array has a row a stay."""

    def __init__(self, recording: Recording) -> None:
        story, header = recording.story, recording.header
        arrivals, departures = story["arrivals"], story["departures"]
        self._standings = standings = story["standings"]
        self._standing_index = SlotIndex(standings["player"], standings["tick"])

        # A mode's own bodies, such as practice targets, have a team and never arrive.
        sided = standings[standings["team"] != NONE]
        arrived = SlotIndex(arrivals["player"], arrivals["tick"])
        bodies = np.unique(sided["player"][arrived.latest(sided["player"], sided["tick"]) == NONE])
        names = recording.names + [stand_in_name(header.mode, slot) for slot in bodies.tolist()]
        self.names = np.array(names, object)
        self.slots: Ints = np.append(arrivals["player"], bodies)
        self.is_bot = np.append(arrivals["is_bot"] > 0, np.ones(len(bodies), bool))
        self.join_ticks: Ints = np.append(arrivals["tick"], np.full(len(bodies), header.start_tick))

        # People come and go between ticks, and a leaver dies on the next tick, which is still
        # theirs even if the slot has been given away.
        stays = np.arange(len(self.slots))
        is_founder = (stays < len(header.parties)) | (stays >= len(arrivals))
        leaving = SlotIndex(departures["player"], departures["tick"])
        vacated = pick(departures["tick"], leaving.latest(self.slots, self.join_ticks), -2)
        first_ticks = self.join_ticks + ~is_founder * (1 + (vacated == self.join_ticks))
        self._index = SlotIndex(self.slots, first_ticks)

        self.leave_ticks = _leave_ticks(self.slots, departures)
        """NONE for those who stayed to the end."""

        # A newcomer's slot shows its last holder's standing until the standings are next noted.
        wait_ticks = ~is_founder * round(_STANDINGS_EVERY_S * header.ticks_per_second)
        self._noted_ticks = np.minimum(self.join_ticks + wait_ticks, recording.last_tick)
        self.last_ticks = np.where(self.leave_ticks == NONE, recording.last_tick, self.leave_ticks)

    def stays_at(self, slots: Ints, ticks: Ints) -> Ints:
        """Return who held each slot as a tick began to run."""
        return self._index.latest(slots, ticks)

    def stays_after(self, slots: Ints, ticks: Ints) -> Ints:
        return self.stays_at(slots, ticks + 1)

    def teams_at(self, stays: Ints, ticks: Ints) -> Ints:
        """Return each one's team once a tick has run; for a leaver, the team that they left."""
        first, last = pick(self._noted_ticks, stays), pick(self.last_ticks, stays)
        rows = self._standing_index.latest(pick(self.slots, stays), ticks.clip(first, last))
        return np.where(first <= last, pick(self._standings["team"], rows), NONE)

    def final_standings(self) -> Records:
        """Return a row of the story's `standings` for each. One who only watched gets zeros."""
        rows = self._standing_index.latest(self.slots, self.last_ticks)
        teams = self.teams_at(np.arange(len(self.slots)), self.last_ticks)
        final = pick(self._standings, np.where(teams == NONE, NONE, rows), 0)
        final["team"] = teams
        return final
