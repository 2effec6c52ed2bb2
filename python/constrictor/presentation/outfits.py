"""Who wears what: a side's colour, and the looks that tell one player from the next."""

from typing import NamedTuple

import numpy as np

from constrictor.client.view import View
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.interface.palette import Rgb, colours
from constrictor_kit.arrays import Floats


def _rgb(*codes: int) -> Floats:
    return np.array([[part / 255 for part in code.to_bytes(3)] for code in codes])


_RIVALS = _rgb(0xF2493F, 0x3D8BFF, 0xFF62B0, 0xFF8A24, 0x9B62F2, 0x22C4E0)
_RIVALS_COLOUR_BLIND = _rgb(0xF28C00, 0xD55E00, 0xCC79A7, 0xB5651D)
"""Neither set comes near its palette's colour for allies."""
SKINS = {"Fair": 0xF5BE96, "Brown": 0xC98A5B, "Pale": 0xFAD2B0, "Dark": 0x8D5A3A, "Tan": 0xE3A574}
TRIMS = {"White": 0xF7F3EA, "Gold": 0xFFD447, "Black": 0x2F3447, "Copper": 0xB4652E}
_SKINS, _TRIMS = _rgb(*SKINS.values()), _rgb(*TRIMS.values())


class Look(NamedTuple):
    """All that a player chooses. Never the jacket, which tells friend from foe."""

    style: int
    """Which character and hat. It wraps round, since a client may have fewer than its wearer."""
    skin: int
    trim: int

    @staticmethod
    def of(number: int, player: int) -> "Look":
        if not number:
            return Look(player, player % len(SKINS), player % len(TRIMS))
        rest, skin = divmod(number - 1, len(SKINS))
        style, trim = divmod(rest, len(TRIMS))
        return Look(style, skin, trim)

    @property
    def number(self) -> int:
        """As settings, the wire and recordings hold it."""
        return 1 + self.skin + len(SKINS) * (self.trim + len(TRIMS) * self.style)

    def colours(self, jacket: Rgb) -> Floats:
        return np.array([jacket, _SKINS[self.skin], _TRIMS[self.trim]])


_UNCHOSEN = [Look.of(0, player) for player in range(PLAYERS_MAX)]


def looks(view: View) -> list[Look]:
    """List each slot's."""
    worn = _UNCHOSEN.copy()
    for player, slot in view.slots.items():
        if slot.look:
            worn[player] = Look.of(slot.look, player)
    return worn


def dress(view: View, colour_blind: bool) -> Floats:
    """Return (PLAYERS_MAX, 3, RGB): each slot's team, skin and accent colours.

    A mode's tint takes the place of the last two.
    """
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
    _, skins, trims = map(list, zip(*looks(view), strict=True))
    worn = np.stack([jackets, _SKINS[skins], _TRIMS[trims]], axis=1)
    for player, traits in view.traits.items():
        if traits.rgb is not None:
            worn[player, 1:] = _rgb(traits.rgb)
    return worn
