"""One picture of a whole match: the map with its circles, routes and kills, beside the result."""

import colorsys
import math

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.text import isolated
from constrictor.interface.palette import Rgb
from constrictor.replay import contents, numbering
from constrictor.replay.drawing import Caption, Drawing
from constrictor.replay.recording import Recording
from constrictor.replay.wording import MAP_CHANGED, clock, title
from constrictor.shared import body
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Floats, Ints

MAP_PX, PANEL_PX = 1120, 480
ROUTE_POINTS_MAX = 150_000
ROUTES_PX_MAX = 1_000_000
CIRCLES_MAX = 200
MARKS_MAX = 5000
"""Of each kind. More would only hide each other."""

NIGHT: Rgb = (0.06, 0.07, 0.1)
RULE: Rgb = (0.17, 0.19, 0.25)
GREY: Rgb = (0.62, 0.66, 0.74)
WHITE: Rgb = (0.96, 0.97, 1.0)
GOLD: Rgb = (1.0, 0.82, 0.28)
RED: Rgb = (1.0, 0.33, 0.3)
VIOLET: Rgb = (0.76, 0.6, 1.0)
ORANGE: Rgb = (1.0, 0.6, 0.22)
# From green to blue, so that no route can be taken for the winner's or for a kill.
_ROUTE_COLOURS = np.array(
    [colorsys.hsv_to_rgb(0.3 + 0.36 * (n * 0.618 % 1), 0.6, 1) for n in range(contents.SLOTS)]
)
_LEFT, _RIGHT = 36, PANEL_PX - 36
_TABLE_ROWS = 12


def draw_report(recording: Recording, layout: Layout) -> tuple[Drawing, Drawing]:
    """Return the chart, which goes over the minimap, and the panel."""
    panel = Drawing(PANEL_PX, MAP_PX)
    panel.box(0, 0, PANEL_PX, MAP_PX, NIGHT)
    _draw_heading(panel, recording)
    _draw_standings(panel, recording)
    _draw_history(panel, recording)
    _draw_legend(panel, recording)
    return _Chart(recording, layout).draw(), panel


def read_routes(recording: Recording) -> Ints:
    """Return (points, 5) of player, life, stance, x and z in millimetres, player by player."""
    allowance, parts = ROUTE_POINTS_MAX // recording.blocks, []
    for block in range(recording.blocks):
        poses = recording.motion(block)["poses"]
        ticks = np.unique(poses["tick"])[:: len(poses) // allowance + 1]
        poses = poses[np.isin(poses["tick"], ticks)][: allowance + contents.SLOTS]
        parts.append(np.stack([poses[c] for c in ("player", "life", "stance", "x_mm", "z_mm")], 1))
    points = np.concatenate(parts).astype(np.int32)
    return points[points[:, 0].argsort(kind="stable")]


class _Chart:
    def __init__(self, recording: Recording, layout: Layout) -> None:
        self._recording, self._layout = recording, layout
        self._drawing = Drawing(MAP_PX, MAP_PX)
        self._story = {name: table[:MARKS_MAX] for name, table in recording.story.items()}
        self._px_per_m = MAP_PX / (2 * layout.play_area.radius_m)

    def draw(self) -> Drawing:
        self._drawing.shade_corners(NIGHT, 0.6)
        self._draw_plane()
        self._draw_routes()
        self._draw_circles()
        self._draw_deaths()
        self._draw_labels()
        return self._drawing

    def _at(self, x_mm: Ints | float, z_mm: Ints | float) -> Floats:
        area = self._layout.play_area
        metres = np.stack([x_mm, z_mm], axis=-1) / 1000 - (area.x, area.z)
        points: Floats = metres * self._px_per_m + MAP_PX / 2
        return points

    def _places(self, table: Records, prefix: str = "") -> Floats:
        return self._at(table[f"{prefix}x_mm"], table[f"{prefix}z_mm"])

    def _circles(self, table: Records, prefix: str = "") -> Floats:
        radii = table[f"{prefix}radius_mm"] / 1000 * self._px_per_m
        return np.column_stack([self._places(table, prefix), radii])

    def _draw_plane(self) -> None:
        flights = self._story["flights"][:1]
        origin, target = self._places(flights, "from_"), self._places(flights, "to_")
        if len(flights):
            dashes = origin + (target - origin) * np.linspace(0, 1, 80)[:, None]
            self._drawing.lines(dashes.reshape(-1, 2, 2), WHITE, 2, 0.8)
            east, south = (target - origin)[0] / max(math.dist(origin[0], target[0]), 1)
            arrow = np.array([(-east - south, east - south), (0, 0), (south - east, -south - east)])
            self._drawing.lines(dashes[[11, 39, 69], None] + arrow * 9, WHITE, 2.5)

    def _draw_routes(self) -> None:
        players, lives, stances, x, z = read_routes(self._recording).T
        points = self._at(x, z)
        steps_px = np.hypot(*np.diff(points, axis=0).T)
        is_out = body.is_in_world(numbering.STANCES[stances])
        joined = (np.diff(players) == 0) & (np.diff(lives) == 0) & is_out[1:] & is_out[:-1]
        walked = body.has_landed(numbering.STANCES[stances[1:]])
        won = np.isin(players[1:], self._story["winners"]["player"])
        # Where players respawn, or half of them win, bold routes would cover everything.
        is_sparse = (joined & won & walked).sum() < (joined & walked).sum() / 4
        colours = np.where(won[:, None], GOLD, _ROUTE_COLOURS[players[1:]])
        for chosen, paint, width, alpha in (
            (joined & ~walked, colours, 1.5, 0.16),
            (joined & walked & ~won, colours, 1.8, 0.6),
            (joined & walked & won, np.full_like(colours, NIGHT), 5.5 if is_sparse else 3.5, 0.7),
            (joined & walked & won, colours, 3 if is_sparse else 2, 1),
        ):
            drawn = chosen & ((steps_px * chosen).cumsum() < ROUTES_PX_MAX)
            runs = np.flatnonzero(np.diff(drawn, prepend=False, append=False)).reshape(-1, 2)
            paths = [points[first : last + 1] for first, last in runs]
            self._drawing.lines(paths, paint[runs[:, 0]], width, alpha)

    def _draw_circles(self) -> None:
        zones = self._circles(self._story["zones"][:CIRCLES_MAX], "to_")
        hills = np.unique(self._circles(self._story["hills"]), axis=0)[:CIRCLES_MAX]
        self._drawing.rings(np.vstack([zones, hills]), NIGHT, 4.5, 0.45)
        self._drawing.rings(zones, WHITE, 2, 0.95)
        self._drawing.rings(hills, ORANGE, 2.5)
        drops = self._places(self._story["airdrops"], "to_")
        self._drawing.dots(drops, NIGHT, 13)
        self._drawing.dots(drops, ORANGE, 9)

    def _draw_deaths(self) -> None:
        deaths = self._recording.deaths[-MARKS_MAX:]
        places, is_kill = self._places(deaths), deaths["by"] != contents.NONE
        killers = self._places(deaths[is_kill], "by_")
        self._drawing.lines(np.stack([killers, places[is_kill]], axis=1), RED, 1.5, 0.5)
        self._drawing.crosses(places, NIGHT, 8, 4.5)
        self._drawing.crosses(places[~is_kill], VIOLET, 8, 2)
        self._drawing.crosses(places[is_kill], RED, 8, 2)

    def _draw_labels(self) -> None:
        for place in self._layout.places:
            x, y = self._at(place.area.x * 1000, place.area.z * 1000)
            above = min(place.area.radius_m * self._px_per_m, 40) + 4
            self._drawing.write(Caption(place.name, x, y - above, 14, WHITE, align=0.5, halo=NIGHT))
        zones = self._story["zones"][:32]
        pairs = zip(self._circles(zones, "from_"), self._circles(zones, "to_"), strict=True)
        for number, (outer, (x, y, radius)) in enumerate(pairs, start=1):
            if radius > 24:
                angle = math.atan2(outer[1] - y, outer[0] - x)  # Away from where the two touch.
                x, y = x + radius * math.cos(angle), y + radius * math.sin(angle)
                self._drawing.dots((x, y), WHITE, 19)
                self._drawing.write(Caption(str(number), x + 0.5, y + 5, 13, NIGHT, align=0.5))
        rough_m = 160 / self._px_per_m
        unit_m = 10 ** math.floor(math.log10(rough_m))
        bar_m = unit_m * max(n for n in (1, 2, 5) if n * unit_m <= rough_m)
        self._drawing.box(28, MAP_PX - 30, bar_m * self._px_per_m, 3, WHITE)
        self._drawing.write(Caption(f"{bar_m:g} m", 28, MAP_PX - 38, 15, WHITE, halo=NIGHT))
        if self._recording.header.map_digest != self._layout.digest:
            self._drawing.write(Caption(MAP_CHANGED, 28, 36, 17, ORANGE, halo=NIGHT))


def _names(recording: Recording) -> dict[int, str]:
    players = recording.story["arrivals"]["player"].tolist()
    return dict(zip(players, map(isolated, recording.names), strict=True))


def _draw_heading(panel: Drawing, recording: Recording) -> None:
    names, winners = _names(recording), recording.story["winners"]["player"].tolist()
    kills = int((recording.deaths["by"] != contents.NONE).sum())
    length = clock(recording.end_us - recording.start_us)
    width = _RIGHT - _LEFT
    panel.write(Caption(title(recording.header), _LEFT, 64, 28, WHITE, width_max=width))
    facts = f"{len(recording.names)} players  ·  {length}  ·  {kills} kill{'s' * (kills != 1)}"
    panel.write(Caption(facts, _LEFT, 94, 17, GREY))
    if named := [names[player] for player in winners if player in names]:
        label, words = "WINNERS" if named[1:] else "WINNER", ", ".join(named[:4])
    else:
        label, words = "RESULT", "A draw" if winners else "Not recorded"
    panel.write(Caption(label, _LEFT, 144, 13, GREY))
    panel.write(Caption(words, _LEFT, 176, 26, GOLD if named else WHITE, width_max=width))


def _draw_standings(panel: Drawing, recording: Recording) -> None:
    changes, names = recording.story["standings"][::-1], _names(recording)
    rows = changes[np.unique(changes["player"], return_index=True)[1]]
    has_left = rows["team"] == contents.NONE
    keys = -rows["damage"], -rows["kills"], -rows["score"], rows["placement"], has_left
    rows, winners = rows[np.lexsort(keys)], recording.story["winners"]["player"]
    columns = ["score" if rows["score"].any() else "deaths", "kills", "damage"]
    edges = _RIGHT - 135, _RIGHT - 75, _RIGHT
    for column, edge in zip(columns, edges, strict=True):
        panel.write(Caption(column.upper(), edge, 228, 13, GREY, align=1))
    panel.write(Caption("PLAYER", _LEFT, 228, 13, GREY))
    for line, row in enumerate(rows[:_TABLE_ROWS]):
        y, player = 262 + 32 * line, int(row["player"])
        colour = GOLD if player in winners else WHITE
        panel.box(_LEFT, y - 22, _RIGHT - _LEFT, 1, RULE)
        panel.write(Caption(str(row["placement"] or line + 1), _LEFT + 22, y, 15, GREY, align=1))
        panel.box(_LEFT + 32, y - 7, 14, 3, GOLD if player in winners else _ROUTE_COLOURS[player])
        panel.write(Caption(names.get(player, ""), _LEFT + 54, y, 17, colour, width_max=170))
        for column, edge in zip(columns, edges, strict=True):
            panel.write(Caption(str(row[column]), edge, y, 17, colour, align=1))


def _draw_history(panel: Drawing, recording: Recording) -> None:
    """Chart who is left where the zone closes, and elsewhere how the deaths mount up."""
    top, height, width = 712, 150, _RIGHT - _LEFT
    statuses, zones = recording.story["statuses"], recording.story["zones"][:32]
    ticks = np.linspace(recording.header.start_tick, recording.last_tick, width)
    if len(zones) and len(statuses):
        label = "PLAYERS LEFT"
        counts = statuses["in_play"][(statuses["tick"].searchsorted(ticks, "right") - 1).clip(0)]
    else:
        label, counts = "DEATHS SO FAR", recording.deaths["tick"].searchsorted(ticks, "right")
    panel.write(Caption(label, _LEFT, top - 28, 13, GREY))
    panel.write(Caption(f"at most {counts.max()}", _RIGHT, top - 28, 13, GREY, align=1))
    heights = counts / max(counts.max(), 1) * height
    points = np.column_stack([_LEFT + np.arange(width), top + height - heights])
    panel.polygon([(_LEFT, top + height), *points, (_RIGHT, top + height)], RULE)
    for phase, tick in zones[["phase", "tick"]].tolist():
        x = _LEFT + int(ticks.searchsorted(tick))
        panel.box(x, top, 0.5, height, GREY)
        panel.write(Caption(str(phase + 1), x + 2, top - 6, 12, GREY))
    panel.lines([points], WHITE, 2)
    panel.write(Caption("0:00", _LEFT, top + height + 20, 13, GREY))
    length = clock(recording.end_us - recording.start_us)
    panel.write(Caption(length, _RIGHT, top + height + 20, 13, GREY, align=1))


def _draw_legend(panel: Drawing, recording: Recording) -> None:
    story = recording.story
    entries = [
        ("line", GOLD, "A winner's route"),
        ("line", (0.4, 1.0, 0.85), "Other routes"),
        ("cross", RED, "Kill, and its line of fire"),
        ("cross", VIOLET, "Any other death"),
        *[("ring", WHITE, "Zone, by phase")] * bool(len(story["zones"])),
        *[("ring", ORANGE, "Hill")] * bool(len(story["hills"])),
        *[("dashes", WHITE, "The plane")] * bool(len(story["flights"])),
        *[("dot", ORANGE, "Airdrop")] * bool(len(story["airdrops"])),
    ]
    panel.box(_LEFT, 924, _RIGHT - _LEFT, 1, RULE)
    for number, (mark, colour, words) in enumerate(entries):
        x, y = _LEFT + 10 + 224 * (number % 2), 958 + 34 * (number // 2)
        if mark == "cross":
            panel.crosses((x, y), colour, 8, 2)
        elif mark == "ring":
            panel.rings((x, y, 8), colour, 2)
        elif mark == "dot":
            panel.dots((x, y), colour, 9)
        else:
            dash = 7 if mark == "dashes" else 10
            panel.box(x - 10, y - 1, dash, 2.5, colour)
            panel.box(x + 10 - dash, y - 1, dash, 2.5, colour)
        panel.write(Caption(words, x + 20, y + 5, 15, GREY))
