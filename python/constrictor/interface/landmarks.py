"""The places that the compass, the maps and the markers in the world point out."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from constrictor.client.view import View
from constrictor.core.limits import NOBODY
from constrictor.interface.feed import item_title
from constrictor.interface.pickups import tiered_title
from constrictor.shared import body
from constrictor.shared.items import PRIZE
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Point

LANDMARKS_MAX = 16
ALLIES_IN_SIGHT_MAX = 5
"""On the compass and in the world, where a whole large team would be clutter. Maps show more."""
AIRDROP_SHOWN_US = 60 * SECOND_US
"""After it lands."""
_OVERHEAD_M = 2.1
_STANDING_M2 = 1e10
"""Added to a squared distance, it ranks everyone who is up behind everyone who is down."""
_OVER_HILL_M = 4.0
_OBJECTIVE_M = 2.9
"""Clear of a carrier's head and name."""

Kind: TypeAlias = Literal[
    "zone",
    "hill",
    "next_hill",
    "airdrop",
    "ping",
    "ally",
    "downed",
    "objective",
    "own_objective",
    "enemy_objective",
    "ally_2",
    "ally_3",
    "enemy_ping",
    "loot_ping",
    "prize",
]
SQUAD_KINDS: tuple[Kind, ...] = ("ally", "ally_2", "ally_3")
"""Each of a squad's other members has a colour of their own."""


class Landmark(NamedTuple):
    kind: Kind
    position: Point
    name: str = ""


def landmarks(view: View, allies_max: int = LANDMARKS_MAX) -> list[Landmark]:
    """List them by importance, so that in a large team it is the farthest who are left out."""
    x, y, z = here = view.position.tolist()
    found = []
    if view.zone and (safety := way_to_safety(view.zone.target, x, z)):
        found.append(Landmark("zone", (safety[0], y, safety[1])))
    for hill in view.hills:
        is_open = hill is view.hills[0]
        top = hill.centre[0], hill.centre[1] + _OVER_HILL_M, hill.centre[2]
        found.append(Landmark("hill", top) if is_open else Landmark("next_hill", top, "Next"))
    for drop in view.airdrops[-2:]:
        if view.now_us < drop.end_us + AIRDROP_SHOWN_US:
            found.append(Landmark("airdrop", drop.at(view.now_us)))
    found += _objectives(view)
    found += [_ping(view, player, place) for player, (place, _) in view.marks.items()]
    del found[LANDMARKS_MAX:]
    return found + _allies(view, here, min(LANDMARKS_MAX - len(found), allies_max))


def way_to_safety(circle: Circle, x: float, z: float) -> tuple[float, float] | None:
    """Return the nearest point of a circle, or None from inside it."""
    distance_m = math.hypot(x - circle.x, z - circle.z)
    if distance_m <= circle.radius_m:
        return None
    share = circle.radius_m / distance_m
    return circle.x + (x - circle.x) * share, circle.z + (z - circle.z) * share


def teammates(view: View) -> list[int]:
    """List the others on the subject's side."""
    team = view.team_of(view.subject)
    rows = () if team == NOBODY else view.standings.values()
    return [row.player for row in rows if row.team == team and row.player != view.subject]


def ally_kinds(view: View) -> dict[int, Kind]:
    mates = sorted(teammates(view))
    is_squad = len(mates) <= len(SQUAD_KINDS) and not view.info.score_limit
    return dict(zip(mates, SQUAD_KINDS if is_squad else ["ally"] * len(mates), strict=False))


def legend(view: View) -> set[Kind]:
    """Name what the map can show in this match."""
    markers = {entity.kind for entity in view.shown("marker")}
    can_show: dict[Kind, object] = {
        "zone": view.zone,
        "hill": view.hills,
        "airdrop": view.zone and any(phase.airdrop for phase in view.rules.zone.phases),
        "prize": PRIZE in markers,
        "objective": markers - {PRIZE},
        "ally": view.info.teams,
        "downed": view.info.teams and view.zone,
        "ping": view.player is not None,
    }
    return {kind for kind, is_so in can_show.items() if is_so}


def stacked(labels: list[tuple[float, float, float]], height: float) -> list[float]:
    """Take each label's (x, y, width) on screen. Return each y, raised clear of those before it."""
    placed: list[tuple[float, float, float]] = []
    for x, lowest, width in labels:
        y = lowest
        for other_x, other_y, other_width in sorted(placed, key=lambda label: -label[1]):
            if abs(x - other_x) < (width + other_width) / 2 and abs(y - other_y) < height:
                y = other_y - height
        placed.append((x, y, width))
    return [y for _, y, _ in placed]


def _ping(view: View, player: int, place: Point) -> Landmark:
    marked, names = view.marked.get(player), view.armoury.item_names
    if marked and marked.kind == "loot" and marked.item < len(names):
        return Landmark("loot_ping", place, tiered_title(names[marked.item], marked.tier))
    if marked and marked.kind == "enemy":  # It is at their eyes, which the icon must not cover.
        return Landmark("enemy_ping", (place[0], place[1] + 1, place[2]))
    return Landmark("ping", place)


def _objectives(view: View) -> Iterator[Landmark]:
    """A mode's markers, less one that the subject carries."""
    team = view.team_of(view.subject)
    for entity in view.shown("marker"):
        if entity.kind == PRIZE:
            x, y, z = entity.position
            yield Landmark("prize", (x, y + 1, z), item_title(entity.label))
        elif not (entity.carried and entity.player == view.subject):
            x, y, z = view.place_of(entity)
            side: Kind = "own_objective" if entity.team == team else "enemy_objective"
            kind = "objective" if entity.team == NOBODY else side
            yield Landmark(kind, (x, y + _OBJECTIVE_M, z), entity.label)


def _allies(view: View, here: list[float], room: int) -> list[Landmark]:
    """List the downed and the nearest, in the order of their slots: each keeps its marker."""
    mates, avatars = ally_kinds(view), view.avatars
    if not mates:
        return []
    rows = [row for row, player in enumerate(avatars["player"].tolist()) if player in mates]
    if len(rows) > room:
        offsets = avatars["position"] - here
        ranks = np.vecdot(offsets, offsets) + _STANDING_M2 * (avatars["stance"] != body.DOWNED)
        rows = sorted(sorted(rows, key=ranks.tolist().__getitem__)[:room])
    columns = (avatars[field].take(rows, 0).tolist() for field in ("player", "stance", "position"))
    return [
        Landmark("downed", (x, y + 1.5, z), view.name_of(player))
        if stance == body.DOWNED
        else Landmark(mates[player], (x, y + _OVERHEAD_M, z), view.name_of(player))
        for player, stance, (x, y, z) in zip(*columns, strict=True)
    ]
