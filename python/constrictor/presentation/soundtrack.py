"""Decides what is heard each frame, from the view and from where the listener is."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from constrictor.client.view import Effect, Respawned, View, ViewEvent
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.shared import body
from constrictor.shared.entities import Entity
from constrictor.shared.events import Casualty, Corpse
from constrictor.shared.footwork import are_sliding
from constrictor.wire import packets
from constrictor.wire.messages import Marked
from constrictor_kit.timed import SECOND_US, Point

FAR_SHOT_M = 55.0
PLACED_AT_ONCE_MAX = 4
NEARBY_M = 28.0
"""Steps and reloads carry this far."""
_TASK_SOUNDS = {
    body.RELOADING: "unload",
    body.SWITCHING: "switch",
    body.HEALING: "heal",
    body.WINDING_UP: "swing",
    body.THROWING: "pin",
    body.CLIMBING: "climb",
}
_FEEDBACK = {
    packets.HIT: ("hit", -9),
    packets.HEADSHOT: ("headshot", -8),
    packets.HURT: ("hurt", -6),
    packets.ARMOUR_BROKEN: ("armour_break", -7),
}
LAST_CIRCLES = 3
"""Music plays while this many phases of the zone, or fewer, are left."""
_ENTITY_SOUNDS = {"explosion": ("explosion", -2, 22), "smoke": ("hiss", -9, 6)}
_LOAD_TICKS = 24
"""The magazine goes home this long before a reload ends."""


class Play(NamedTuple):
    name: str
    level_db: float
    position: Point | None = None
    """None is heard in the head."""
    full_m: float = 3.0
    """Beyond this it halves with each doubling of the distance."""


class Soundtrack:
    def __init__(self, view: View) -> None:
        self._models = [rule.model if rule else "" for rule in view.armoury.weapons]
        self._tasks = np.zeros(PLAYERS_MAX, np.uint8)
        self._before, self._subject = view.body.copy(), view.subject
        self._steps, self._was_closing, self._was_sliding = 0.0, False, False
        self._entities = dict(view.entities)

    def hear(self, view: View, ear: Point, walkers: list[int], delta_s: float) -> list[Play]:
        """`walkers` are the players who have just put a foot down."""
        # A shotgun has many pellets, and a long frame many shots: one of each is enough.
        plays = [play for event in view.events for play in self._plays_for(view, event, ear)]
        plays += self._others(view, ear, walkers)
        if view.entities or self._entities:
            plays += self._objects(view)
        if view.subject == self._subject and not view.is_watching:
            plays += self._own(view, delta_s)
        self._before, self._subject = body.copy_of(view.body)[0], view.subject
        closing = view.zone is not None and view.zone.is_under_way(view.now_us)
        if closing and not self._was_closing:
            plays.append(Play("surge", -9))
        self._was_closing = closing
        plays = list(dict.fromkeys(plays))
        if len(plays) > PLACED_AT_ONCE_MAX:  # The farthest would be drowned, and cut others short.
            plays.sort(key=lambda play: math.dist(play.position, ear) if play.position else -1)
            del plays[sum(play.position is None for play in plays) + PLACED_AT_ONCE_MAX :]
        return plays

    def _plays_for(self, view: View, event: ViewEvent, ear: Point) -> Iterator[Play]:
        match event:
            case Effect(packets.SHOT | packets.HIDDEN_SHOT) if event.detail != body.FISTS:
                yield from self._gunfire(view, event, ear)
            case Effect(packets.HIDDEN_STEP):
                yield Play("step", -8, event.position)
            case Effect() if event.kind in _FEEDBACK:
                yield Play(*_FEEDBACK[event.kind])
            case Casualty() if event.player == view.player:
                yield Play("death", -10)
            case Casualty() if event.by == view.subject:
                yield Play("kill", -7)
            case Corpse():
                yield Play("land", -4, event.position)
            case Marked():
                yield Play("ping", -12)
            case Respawned():
                yield Play("spawn", -14)

    def _gunfire(self, view: View, effect: Effect, ear: Point) -> Iterator[Play]:
        model, place = self._models[effect.detail], effect.position
        if effect.player is not None and effect.player == view.player:
            yield Play(f"shot_{model}", -7)
            return
        if effect.kind == packets.SHOT:
            if math.dist(place, ear) < 10:
                yield Play("impact", -7, place)
            if effect.player is None or (shooter := view.locate(effect.player)) is None:
                return
            x, y, z = shooter
            place = x, y + 1.3, z
        far = math.dist(place, ear) > FAR_SHOT_M
        yield Play(f"far_{model}", -6, place, 30) if far else Play(f"shot_{model}", -6, place, 12)

    def _objects(self, view: View) -> Iterator[Play]:
        """A grenade is sent anew at each bounce."""
        for row, entity in view.entities.items():
            before = self._entities.get(row)
            if entity is before or not _is_fresh(entity, view) or not view.concerns(entity):
                continue
            if entity.kind in _ENTITY_SOUNDS:
                name, level_db, full_m = _ENTITY_SOUNDS[entity.kind]
                yield Play(name, level_db, entity.position, full_m)
            elif before and before.kind == entity.kind and before.gravity_m_per_s2:
                yield Play("bounce", -8, entity.position)
        self._entities = dict(view.entities)

    def _others(self, view: View, ear: Point, walkers: list[int]) -> Iterator[Play]:
        players, tasks = view.avatars["player"], view.avatars["task"]
        begun = (tasks != self._tasks[players]).nonzero()[0].tolist()
        self._tasks[players] = tasks
        if not begun and not walkers:
            return
        places = dict(zip(players.tolist(), view.avatars["position"].tolist(), strict=True))
        noises = [(int(players[row]), _TASK_SOUNDS.get(int(tasks[row])), -9) for row in begun]
        noises += [(player, "step", -6) for player in walkers if player in places]
        for player, name, level_db in noises:
            if name and math.dist(places[player], ear) < NEARBY_M:
                yield Play(name, level_db, tuple(places[player]))

    def _own(self, view: View, delta_s: float) -> Iterator[Play]:
        now, before = view.body, self._before
        stance, task = int(now["stance"]), int(now["task"])
        if stance == body.PARACHUTING and before["stance"] != stance:
            yield Play("parachute", -6)
        if stance != body.ON_FOOT or now["life"] != before["life"] or before["stance"] == body.DEAD:
            return
        if task != before["task"] and task in _TASK_SOUNDS:
            yield Play(_TASK_SOUNDS[task], -11)
        if task == body.RELOADING and now["task_ticks"] <= _LOAD_TICKS < before["task_ticks"]:
            yield Play("load", -10)
        if _has_gained(now, before):
            yield Play("pickup", -12)
        if now["swimming"] and not before["swimming"]:
            yield Play("splash", -8)
        elif now["grounded"] and not before["grounded"] and before["velocity"][1] < -3:
            yield Play("land", -11)
        if now["launched"] and not before["launched"]:
            yield Play("launch", -7)
        was_sliding, pace = self._was_sliding, view.traits_of(view.subject).speed
        self._was_sliding = bool(now["crouched"] and are_sliding(now, view.rules.movement, pace))
        if self._was_sliding:
            yield from [Play("slide", -10)] * (not was_sliding)
            return
        east, _, south = now["velocity"].tolist()
        if (speed := math.hypot(east, south)) > 1 and (now["grounded"] or now["swimming"]):
            self._steps += (1.2 if now["swimming"] else 1.8 + 0.26 * speed) * delta_s
            if self._steps >= 1:
                self._steps %= 1
                wet = view.position[1] < view.layout.water_level_m
                yield Play("splash" if wet else "step", round(1.5 * speed / max(pace, 1)) - 29)


def _is_fresh(entity: Entity, view: View) -> bool:
    """One that is only now heard of may have been there for a while."""
    return view.now_us - entity.start_us < SECOND_US


def _has_gained(now: Records, before: Records) -> bool:
    if any(now[field] > before[field] for field in ("armour", *body.POUCHES)):
        return True
    held = zip(
        *(one[key].tolist() for key in ("weapons", "reserve") for one in (now, before)), strict=True
    )
    return any(
        weapon != body.FISTS and (weapon != old_weapon or spare > old_spare)
        for weapon, old_weapon, spare, old_spare in held
    )


def depth_in_zone_m(view: View, place: Point) -> float:
    """Measure how far inside the safe zone a place is: negative outside, infinite with no zone."""
    circle = view.circle
    if circle is None or view.phase != "playing":
        return math.inf
    return circle.radius_m - math.hypot(place[0] - circle.x, place[2] - circle.z)


def music_for(view: View) -> str:
    """Name the piece that should be playing, if any."""
    if view.result is not None:
        return "win_music" if view.player in view.result.winners else ""
    if view.phase == "lobby":
        return "menu_music"
    left = len(view.rules.zone.phases) - view.zone.phase if view.zone else math.inf
    return "last_circles_music" if left <= LAST_CIRCLES and len(view.zones) > 1 else ""


def loop_levels(view: View, ear: Point) -> dict[str, float]:
    """Return the amplitude, from 0 to 1, of the loops that are heard in the head."""
    stance = int(view.body["stance"]) if view.phase == "playing" else body.DEAD
    wind = {body.IN_PLANE: 0.1, body.SKYDIVING: 0.55, body.PARACHUTING: 0.18}.get(stance, 0.03)
    return {"wind": wind, "zone": 0.4 / (1 + max(depth_in_zone_m(view, ear), 0) / 3) ** 2}
