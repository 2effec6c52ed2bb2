"""Who wears what: a side's colour, and the looks that tell one player from the next."""

import numpy as np

from constrictor.arrays import Floats
from constrictor.client.view import View
from constrictor.interface.palette import colours
from constrictor.limits import NOBODY, PLAYERS_MAX
from constrictor.stage.person import HEADGEAR


def _rgb(*codes: int) -> Floats:
    return np.array([[part / 255 for part in code.to_bytes(3)] for code in codes])


_RIVALS = _rgb(0xF2493F, 0x3D8BFF, 0xFF62B0, 0xFF8A24, 0x9B62F2, 0x22C4E0)
_RIVALS_COLOUR_BLIND = _rgb(0xF28C00, 0xD55E00, 0xCC79A7, 0xB5651D)
"""Neither set comes near its palette's colour for allies."""
_SKINS = _rgb(0xF5BE96, 0xC98A5B, 0xFAD2B0, 0x8D5A3A, 0xE3A574)
_TRIMS = _rgb(0xF7F3EA, 0xFFD447, 0x2F3447, 0xF7F3EA)

HEADGEAR_OF = np.arange(PLAYERS_MAX) % len(HEADGEAR)


def dress(view: View, colour_blind: bool) -> Floats:
    """Return (PLAYERS_MAX, 3, RGB): each slot's team, skin and accent colours."""
    palette, players = colours(colour_blind), np.arange(PLAYERS_MAX)
    teams = np.full(PLAYERS_MAX, NOBODY)
    teams[list(view.standings)] = [row.team for row in view.standings.values()]
    rivals = _RIVALS_COLOUR_BLIND if colour_blind else _RIVALS
    jackets = rivals[np.where(teams == NOBODY, players, teams) % len(rivals)]
    if len(set(teams.tolist()) - {NOBODY}) == 2:
        jackets[:] = palette.enemy
    # A player keeps their own side's colours while they watch somebody else.
    own = view.player if view.player in view.standings else view.subject
    allies = (teams == teams[own]) & (teams != NOBODY)
    if allies.sum() > 1:
        jackets[allies] = palette.ally
    elif own == view.player:
        jackets[own] = palette.own
    return np.stack([jackets, _SKINS[players % len(_SKINS)], _TRIMS[players % len(_TRIMS)]], axis=1)
