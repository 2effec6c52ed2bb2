"""The game's own sandbox: a royale with no plane or loot, in which rifles shoot straight."""

import math

from constrictor import testing
from support.memory_game import ARMED

EXACT = {"spread_deg": 0, "aimed_spread_deg": 0, "recoil_deg": 0}
EAST, WEST = -math.pi / 2, math.pi / 2


class Sandbox(testing.Sandbox):
    def __init__(self, *places, rules=(), mode="royale", loadout=("rifle",), **options):
        rules = ARMED, {"weapons": {"rifle": EXACT, "sniper": EXACT}}, rules or {}
        super().__init__(*places, rules=rules, mode=mode, loadout=loadout, **options)
