"""One bot's decisions, made a few times a second. `Crew` carries them out every tick."""

import math
from dataclasses import dataclass

import numpy as np

from constrictor.arrays import Floats, Records, dot, length
from constrictor.bots.judgement import Judgement
from constrictor.bots.route import Route
from constrictor.bots.senses import Senses
from constrictor.bots.skill import Skill
from constrictor.geometry import Circle
from constrictor.match.health import REVIVE_REACH_M
from constrictor.play import body
from constrictor.play.commands import AIM, CROUCH, HEAL, JUMP, RELOAD, SPRINT, USE, ahead
from constrictor.play.items import REACH_M, item_in_reach
from constrictor.play.timed import Flight
from constrictor.ticks import tick_start_us, ticks_in

NO_ENEMY = -1
_FIELD_OF_VIEW_COSINE = math.cos(math.radians(65))
_HEARD_M = 12.0
_ALERT_TICKS = ticks_in(4)
_SETBACKS_MAX = 3
_SHUNNED_MAX = 24
_GLIDE_M = 150.0


@dataclass
class Orders:
    held: int = 0
    pressed: int = 0
    slot: int = 0
    enemy: int = NO_ENEMY
    attacking: bool = False
    look_at: Floats | None = None
    strafe: float = 0.0
    straight_to: Floats | None = None
    """A place to make for without a path."""


class Mind:
    def __init__(
        self, player: int, skill: Skill, judgement: Judgement, random: np.random.Generator
    ) -> None:
        self.player, self.skill, self.route = player, skill, Route()
        self._judge, self._random = judgement, random
        self._errand = ""
        self._life = -1
        self._vitality = 0.0
        self._enemy, self._enemy_since = NO_ENEMY, 0
        self._enemy_place: Floats | None = None
        self._alert_until = self._enemy_seen_tick = self._item_tries = 0
        self._strafe = 0.0
        self._item: int | None = None
        self._shunned: set[int] = set()
        self._landing: Floats | None = None

    def think(self, senses: Senses) -> Orders:
        one, orders = senses.bodies[self.player], Orders()
        if one["life"] != self._life:
            self._life, self._enemy, self._enemy_place, self._item = (
                one["life"],
                NO_ENEMY,
                None,
                None,
            )
            self._go("", None)
        if one["stance"] == body.DEAD:
            return orders
        if one["stance"] < body.ON_FOOT:
            self._drop(senses, one, orders)
            return orders
        feet = one["position"].astype(np.float64)
        distance_m = self._notice(senses, one, feet)
        slot = self._judge.best_slot(one, distance_m if self._enemy != NO_ENEMY else 25.0)
        running = self._flee_zone(senses, feet)
        if one["stance"] == body.DOWNED:
            if not running:
                self._go("crawl", self._nearest_mate(senses, feet, body.ON_FOOT), 2)
        elif self._should_fight(senses, one, slot, distance_m):
            self._fight(senses, one, feet, orders, slot, distance_m, stay_on_errand=running)
        else:
            self._tidy_up(one, orders, slot, running)
            if not running and not self._revive(senses, feet, orders):
                self._explore(senses, one, feet, orders, armed=slot is not None)
        if self.route.check_stuck(feet, senses.tick, self._random):
            orders.pressed |= JUMP
        return orders

    def _go(self, errand: str, goal: Floats | None, tolerance_m: float = 0.3) -> None:
        self._errand = errand
        self.route.head_for(goal, tolerance_m)

    def _is_on(self, errand: str) -> bool:
        """Tell whether this errand is under way, and neither done nor hopeless."""
        going = self.route.waypoint is not None and self.route.setbacks < _SETBACKS_MAX
        return self._errand == errand and going

    def _drop(self, senses: Senses, one: Records, orders: Orders) -> None:
        if self._landing is None:
            self._landing = self._choose_landing(senses)
        orders.straight_to = orders.look_at = self._landing
        if one["stance"] == body.IN_PLANE and (flight := senses.flight):
            offset = (self._landing - flight.at(tick_start_us(senses.tick))) * (1, 0, 1)
            heading = np.subtract(flight.target, flight.origin)
            if dot(offset, heading) < 0 or length(offset) < _GLIDE_M / 2:
                orders.pressed = JUMP

    def _choose_landing(self, senses: Senses) -> Floats:
        """Pick loot within a glide of the line. A squad's members all pick alike."""
        layout, flight = self._judge.layout, senses.flight
        points = layout.loot if len(layout.loot) else layout.spawns
        if flight is not None:
            off_line_m = _off_line_m(points, flight)
            points = points[off_line_m <= max(_GLIDE_M, off_line_m.min())]
        shared = (flight.start_us + round(abs(flight.origin[0]) * 1000)) if flight else 0
        squad = np.random.default_rng([shared, int(senses.teams[self.player]) + 1])
        landing: Floats = points[squad.integers(len(points))] + self._random.uniform(-5, 5, 3)
        return landing

    def _notice(self, senses: Senses, one: Records, feet: Floats) -> float:
        """Choose an enemy among those in sight, and return how far off it is."""
        vitality = float(one["health"] + one["armour"])
        if vitality < self._vitality:
            self._alert_until = senses.tick + _ALERT_TICKS
        self._vitality = vitality
        enemies = senses.sees[self.player].nonzero()[0]
        before, self._enemy = self._enemy, NO_ENEMY
        if not len(enemies):
            return math.inf
        offsets = senses.bodies["position"][enemies] - feet
        distances_m = length(offsets)
        noticed = dot(offsets, ahead(one["yaw"])) > distances_m * _FIELD_OF_VIEW_COSINE
        noticed |= (
            (distances_m < _HEARD_M) | (enemies == before) | (senses.tick < self._alert_until)
        )
        stances = senses.bodies["stance"][enemies]
        cost = distances_m * (1 + 3 * (stances != body.ON_FOOT)) * (1 - 0.4 * (enemies == before))
        if not noticed[best := np.where(noticed, cost, np.inf).argmin()]:
            return math.inf
        self._enemy = int(enemies[best])
        if self._enemy != before:
            self._enemy_since = senses.tick
        self._enemy_place, self._enemy_seen_tick = feet + offsets[best], senses.tick
        return float(distances_m[best])

    def _should_fight(self, senses: Senses, one: Records, slot: int | None, gap_m: float) -> bool:
        if self._enemy == NO_ENEMY or one["swimming"]:
            return False
        alert = senses.tick < self._alert_until
        if slot is None:
            return gap_m < (2.5 if self._is_on("loot") else 8 if senses.zone else 30)
        weapon = int(one["weapons"][slot])
        if self._judge.damage_rate(weapon, gap_m) < 4:
            return gap_m < self.skill.engage_m and (alert or not senses.zone)
        return gap_m < self.skill.engage_m * (2 if alert else 1)

    def _fight(
        self,
        senses: Senses,
        one: Records,
        feet: Floats,
        orders: Orders,
        slot: int | None,
        distance_m: float,
        *,
        stay_on_errand: bool,
    ) -> None:
        random, skill, foe = self._random, self.skill, senses.bodies[self._enemy]
        orders.enemy = self._enemy
        reacted = senses.tick - self._enemy_since >= ticks_in(skill.reaction_s)
        if slot is None:
            orders.attacking = reacted and distance_m < self._judge.rules.melee.reach_m + 0.5
            orders.held, orders.straight_to = SPRINT, foe["position"].astype(np.float64)
            return
        weapon = int(one["weapons"][slot])
        in_range = self._judge.damage_rate(weapon, distance_m) >= 4
        orders.slot, orders.attacking = slot + 1, reacted and in_range
        orders.held = AIM if in_range and distance_m > 10 and not stay_on_errand else SPRINT
        if stay_on_errand or (senses.hills and self._contest_hill(senses, feet)):
            return
        vulnerable = one["task"] == body.RELOADING or (one["health"] < 35 and one["medkits"] > 0)
        if vulnerable and not self._is_on("cover") and random.random() < skill.footwork:
            self._go("cover", self._judge.cover(feet, body.eyes(foe), random))
        if vulnerable and self._is_on("cover"):
            orders.held = SPRINT
        elif self._judge.damage_rate(weapon, distance_m) < 0.4 * self._judge.damage_rate(weapon, 0):
            self._go("close in", self._enemy_place, 6)
        else:
            self._go("", None)
            if random.random() < 0.35:
                self._strafe = random.choice([-1.0, 1.0]) * (random.random() < skill.footwork)
            orders.strafe = self._strafe
            orders.held |= CROUCH * (not self._strafe and distance_m > 40)

    def _flee_zone(self, senses: Senses, feet: Floats) -> bool:
        zone = senses.zone
        if zone is None or not self._judge.must_run(feet, zone, tick_start_us(senses.tick)):
            return False
        goal = self.route.goal
        if (
            not self._is_on("zone")
            or goal is None
            or zone.target.distances(goal) > zone.target.radius_m
        ):
            inner = zone.target._replace(radius_m=zone.target.radius_m * 0.75)
            points = self._judge.ground_in(inner, self._random)
            centre = np.array([inner.x, feet[1], inner.z])
            self._go("zone", points[length(points - feet).argmin()] if len(points) else centre)
        return True

    def _tidy_up(self, one: Records, orders: Orders, slot: int | None, running: bool) -> None:
        orders.held = SPRINT
        if one["health"] < (35 if running else 70) and one["medkits"]:
            orders.pressed |= HEAL
        elif slot is not None and one["task"] == body.IDLE:
            orders.slot = slot + 1
            if one["loaded"][slot] < self._judge.armoury.magazine[one["weapons"][slot]] * 0.65:
                orders.pressed |= RELOAD

    def _nearest_mate(self, senses: Senses, feet: Floats, stance: int) -> Floats | None:
        mates = (senses.teams == senses.teams[self.player]) & (senses.bodies["stance"] == stance)
        mates[self.player] = False
        places = senses.bodies["position"][mates].astype(np.float64)
        return places[length(places - feet).argmin()] if len(places) else None

    def _revive(self, senses: Senses, feet: Floats, orders: Orders) -> bool:
        mate = self._nearest_mate(senses, feet, body.DOWNED)
        if mate is None or math.dist(mate, feet) > 80:
            return False
        if math.dist(mate, feet) < REVIVE_REACH_M:
            orders.held, orders.look_at = USE | CROUCH, mate
        self._go("revive", mate if math.dist(mate, feet) > REVIVE_REACH_M / 2 else None, 1)
        return True

    def _explore(
        self, senses: Senses, one: Records, feet: Floats, orders: Orders, *, armed: bool
    ) -> None:
        if one["task"] == body.HEALING and self._errand == "cover":
            orders.held = CROUCH
        elif senses.hills and armed:
            self._contest_hill(senses, feet)
        elif armed and self._enemy_place is not None and senses.tick - self._enemy_seen_tick < 60:
            if self._errand in ("", "close in"):  # It was fighting, and has just lost sight.
                self._go("search", self._enemy_place, 3)
            elif not self._is_on("search") and not self._loot(senses, one, feet, orders):
                self._roam(senses, feet, armed)
        elif not self._is_on("search") and not self._loot(senses, one, feet, orders):
            self._roam(senses, feet, armed)

    def _contest_hill(self, senses: Senses, feet: Floats) -> bool:
        """Make for the hill, and mill about on it. Return whether it is still some way off."""
        hill = senses.hills[0]
        if len(senses.hills) > 1 and hill.end_us - tick_start_us(senses.tick) < 5_000_000:
            hill = senses.hills[1]
        centre, goal = np.array(hill.centre), self.route.goal
        if not self._is_on("hill") or goal is None or math.dist(goal, centre) > hill.radius_m:
            self._go(
                "hill",
                centre + self._random.uniform(-0.5, 0.5, 3) * (hill.radius_m, 0, hill.radius_m),
            )
        return math.dist(feet, centre) > hill.radius_m * 0.6

    def _loot(self, senses: Senses, one: Records, feet: Floats, orders: Orders) -> bool:
        judge, items = self._judge, senses.items
        if self._item is not None and self._errand == "loot":
            if self.route.setbacks >= _SETBACKS_MAX or self._item_tries > 8:
                self._shunned = {self._item} | set(sorted(self._shunned)[:_SHUNNED_MAX])
                self._item = None
            elif not items["kind"][self._item]:
                self._item = None
        if self._item is None or self._errand != "loot":
            self._item, self._item_tries = judge.best_item(one, items, self._shunned), 0
        if self._item is None:
            return False
        place = items["position"][self._item].astype(np.float64)
        if senses.zone and judge.must_run(place, senses.zone, tick_start_us(senses.tick + 300)):
            self._item = None
            return False
        self._go("loot", place)
        if math.dist(place, feet) < REACH_M:
            orders.look_at, self._item_tries = place, self._item_tries + 1
            spent = (one["loaded"] == 0) & (one["reserve"] == 0)
            if judge.armoury.is_weapon(int(items["kind"][self._item])):
                orders.slot = int(spent.argmax()) + 1  # Put the new one in place of a spent one.
            reached = item_in_reach(one, items, judge.world, judge.rules, judge.armoury)
            orders.pressed |= USE * (reached == self._item)
        return True

    def _roam(self, senses: Senses, feet: Floats, armed: bool) -> None:
        layout = self._judge.layout
        mates = (senses.teams == senses.teams[self.player]) & (
            senses.bodies["stance"] == body.ON_FOOT
        )
        if senses.zone and (leader := int(mates.argmax())) != self.player:
            place = senses.bodies["position"][leader].astype(np.float64)
            if math.dist(place, feet) > 25:
                self._go("follow", place, 12)
                return
        if self._is_on("roam"):
            return
        area: Circle = senses.zone.target if senses.zone else layout.play_area
        points = self._judge.ground_in(area, self._random)
        if not armed and len(stocked := layout.loot[area.contains(layout.loot)]):
            points = stocked[self._random.integers(len(stocked), size=12)]
        if len(points):
            self._go("roam", points[np.abs(length(points - feet) - 40).argmin()])


def _off_line_m(points: Floats, flight: Flight) -> Floats:
    line = np.subtract(flight.target, flight.origin)
    offsets = (points - flight.origin) * (1, 0, 1)
    along = (dot(offsets, line) / dot(line, line)).clip(0, 1)
    return length(offsets - along[:, None] * line)
