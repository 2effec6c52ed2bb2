"""Tells a match of those who come and go, and which of its leavers a newcomer is."""

from constrictor.match.match import Match
from constrictor.match.sides import Claim
from constrictor.server.player_slots import PlayerSlot, PlayerSlots


class Rejoiners:
    """It acts only through the match's public calls, which a recording holds."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._leavers: dict[int, PlayerSlot] = {}
        """By the number of their record, the latest first."""

    def join(self, slot: PlayerSlot, slots: PlayerSlots) -> None:
        """Quitting wipes no record, and another name shortens no respawn delay."""
        friends = [other.player for other in slots if other.party == slot.party != ""]
        leavers = self._leavers
        neighbours = [number for number, old in leavers.items() if old.address == slot.address]
        selves = [number for number, old in leavers.items() if old.token in slot.former_tokens]
        selves += [number for number in neighbours if leavers[number].name == slot.name]
        claim = Claim(neighbours[0], is_whole=False) if neighbours else None
        if selves:
            del leavers[selves[0]]
            claim = Claim(selves[0], is_whole=True)
        self._match.join(slot.player, friends, claim)

    def leave(self, slot: PlayerSlot) -> None:
        if (number := self._match.leave(slot.player)) is not None:
            self._leavers.pop(number, None)
            if not slot.is_bot:
                self._leavers = {number: slot} | self._leavers
