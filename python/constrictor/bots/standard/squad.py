"""Which of a squad's bots revives a teammate. The rest cover that one."""

import math
from collections.abc import Container

from constrictor.bots.think_context import ThinkContext
from constrictor.shared import body
from constrictor_kit.arrays import Floats

_RESCUE_M = 100.0


def patient_and_medic(now: ThinkContext, bots: Container[int]) -> tuple[Floats, int] | None:
    """Return where the nearest downed teammate is, and who is to revive them.

    Every bot of a squad works out the same answer: whoever has begun, or else the nearest bot.
    """
    downed = [now.place_of(mate) for mate in now.mates(body.DOWNED)]
    if not (downed := [place for place in downed if now.gap_m(place) <= _RESCUE_M]):
        return None
    bodies, standing = now.senses.bodies, [now.player, *now.mates(body.ON_FOOT)]

    def medic_for(patient: Floats) -> int:
        def unfitness(player: int) -> tuple[bool, bool, float, int]:
            gap_m = math.dist(now.place_of(player), patient)
            has_begun = bodies["revive_ticks"][player] > 0 and gap_m < 3
            return not has_begun, player not in bots, gap_m, player

        return min(standing, key=unfitness)

    cases = [(place, medic_for(place)) for place in downed]
    return min(cases, key=lambda case: (case[1] != now.player, now.gap_m(case[0])))
