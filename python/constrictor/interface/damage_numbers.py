"""The figures that rise from whoever the subject hits. A burst adds up into one."""

from dataclasses import dataclass

from constrictor.client.view import Effect, View
from constrictor.wire import packets
from constrictor_kit.timed import SECOND_US, Point

SHOWN_US = SECOND_US
NUMBERS_MAX = 8


@dataclass
class Number:
    feet: Point | None
    """Where the victim was last drawn. None if never: it is then shown by the crosshair."""
    amount: int = 0
    is_headshot: bool = False
    broke_armour: bool = False
    hit_us: int = 0


class DamageTally:
    def __init__(self) -> None:
        self._by_victim: dict[int, Number] = {}

    def hear(self, effect: Effect, view: View) -> None:
        kinds = packets.HIT, packets.HEADSHOT, packets.ARMOUR_BROKEN
        if effect.kind not in kinds or effect.player is None or effect.player == view.subject:
            return
        if effect.player not in self._by_victim and len(self._by_victim) == NUMBERS_MAX:
            del self._by_victim[next(iter(self._by_victim))]
        number = self._by_victim.setdefault(effect.player, Number(None))
        number.feet, number.hit_us = view.locate(effect.player) or number.feet, view.now_us
        number.amount += effect.detail
        if effect.kind == packets.ARMOUR_BROKEN:
            number.broke_armour = True
        else:
            number.is_headshot = effect.kind == packets.HEADSHOT

    def shown(self, now_us: int) -> list[tuple[Number, float]]:
        """List each with its age, from 0 to 1."""
        ages = {victim: (now_us - n.hit_us) / SHOWN_US for victim, n in self._by_victim.items()}
        self._by_victim = {v: n for v, n in self._by_victim.items() if 0 <= ages[v] < 1}
        return [(number, ages[victim]) for victim, number in self._by_victim.items()]
