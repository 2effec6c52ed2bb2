"""Whom a squad follows, and which of its bots revives a teammate. The rest cover that one."""

import math

from constrictor.bots.standard.thought import Thought
from constrictor_kit.arrays import Floats

_RESCUE_M = 100.0


def leader_of(now: Thought) -> Floats | None:
    """A squad follows a person if it has one, or else its lowest slot. None is this bot."""
    leader = min(now.mates("on_foot"), key=lambda mate: (mate.is_bot, mate.player), default=None)
    is_senior = leader is not None and (not leader.is_bot or leader.player < now.me.player)
    return leader.position if leader and is_senior else None


def patient_and_medic(now: Thought) -> tuple[Floats, int] | None:
    """Return where the nearest downed teammate is, and who is to revive them.

    Every bot of a squad works out the same answer: whoever has begun, or else the nearest bot.
    """
    if not (downed := [mate for mate in now.mates("downed") if mate.distance_m <= _RESCUE_M]):
        return None
    me = now.me
    standing = [(me.position, me.is_reviving, True, me.player)]
    standing += [(m.position, m.is_reviving, m.is_bot, m.player) for m in now.mates("on_foot")]

    def medic_for(patient: Floats) -> int:
        def unfitness(one: tuple[Floats, bool, bool, int]) -> tuple[bool, bool, float, int]:
            place, is_reviving, is_bot, player = one
            gap_m = math.dist(place, patient)
            return not (is_reviving and gap_m < 3), not is_bot, gap_m, player

        return min(map(unfitness, standing))[-1]

    cases = [(mate.position, medic_for(mate.position)) for mate in downed]
    return min(cases, key=lambda case: case[1] != me.player)
