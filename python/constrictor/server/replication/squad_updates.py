"""Tells the members of each squad how healthy the others are."""

import numpy as np

from constrictor.match.state import State
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlots
from constrictor.shared.traits import MAX_HEALTH
from constrictor.wire.messages import Vitals

_MOST = int(MAX_HEALTH.high), 255


class SquadUpdates:
    def __init__(self, state: State, slots: PlayerSlots, outbox: Outbox) -> None:
        self._state, self._slots, self._outbox = state, slots, outbox
        self._told = np.full((len(state.bodies), 2), -1)

    def repeat_for(self, player: int) -> None:
        self._told[self._state.members(self._state.teams[player])] = -1

    def update(self) -> None:
        state = self._state
        vitals = (
            np.ceil([state.bodies["health"], state.bodies["armour"]]).T.clip(0, _MOST).astype(int)
        )
        changed = (vitals != self._told).any(axis=1) & (state.teams >= 0)
        self._told = vitals
        for player in changed.nonzero()[0].tolist():
            mates = (mate for mate in state.members(state.teams[player]).tolist() if mate != player)
            slots = [self._slots[mate] for mate in mates if mate in self._slots]
            self._outbox.tell(slots, Vitals(player, *vitals[player].tolist()))
