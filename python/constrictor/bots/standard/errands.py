"""Where a bot goes when it is not shooting. A method returns True if it has taken the bot on."""

import math
from collections.abc import Callable

import numpy as np

from constrictor.bots.map_queries import around
from constrictor.bots.standard.agenda import Agenda, Errand
from constrictor.bots.standard.attention import Attention
from constrictor.bots.standard.thought import Thought
from constrictor.core.arrays import FLAT, unit
from constrictor.core.ticks import ticks_in
from constrictor.shared.body_size import REVIVE_REACH_M
from constrictor.shared.items import PRIZE
from constrictor_kit.arrays import UP, Floats, dot, length

SQUAD_M = 30.0
"""How far a bot strays from its leader."""
_HOLD_TICKS = ticks_in(25)
"""How long a pinged place is held."""
_POST_M, _COVERING_M = 4.0, 9.0
_PRIZE_M = 32.0
_AIRDROP_M = 170.0
_HILL_LEAVE_S = 6.0
_CHASE_TICKS = ticks_in(6)
_CHASE_M = 40.0
"""In a royale, where a life is dear. In other modes any distance will do."""
_WITHDRAW_M = 30.0
_PAD_FROM_M, _PAD_NEAR_M = 70.0, 20.0
_STROLL_M = 50.0


class Errands:
    def __init__(self, attention: Attention, agenda: Agenda) -> None:
        self._attention, self._agenda = attention, agenda
        self.ping: Floats | None = None
        self._ping_kind, self._pinged_s, self._held_since = "place", -1.0, -1
        self._spurned: list[float] | None = None
        self._airdrop: Floats | None = None
        self._airdrop_s, self._chased_tick = -1.0, -1
        self._wait_until, self._gaze = 0, np.zeros(3)

    def flee_zone(self, now: Thought) -> bool:
        zone, agenda = now.zone, self._agenda
        if zone is None:
            return False
        goal = agenda.goal if agenda.is_on(Errand.ZONE) else None
        if goal is not None and zone.next.distances(goal) < zone.next.radius_m + 1:
            return True
        if now.spare_s(now.feet) > 0:
            return False
        inner = zone.next._replace(radius_m=zone.next.radius_m * 0.8)
        points = now.map.ground_in(inner, now.random, 24)
        if not len(points):
            points = np.array([[inner.x, now.feet[1], inner.z]])
        agenda.stop()
        agenda.go(Errand.ZONE, points[length(points - now.feet).argmin()])
        return True

    def crawl_to_help(self, now: Thought) -> None:
        mates = now.mates("on_foot")
        if not mates or mates[0].distance_m < 2 * REVIVE_REACH_M:
            self._agenda.stop()
        else:
            self._agenda.go(Errand.MATE, mates[0].position, 4)

    def revive(self, now: Thought, mate: Floats) -> None:
        in_reach = now.gap_m(mate) < REVIVE_REACH_M * 0.8
        if in_reach and now.map.in_view(now.feet + UP, mate + UP * 0.7):
            now.hold(crouch=True)
            now.action.revive, now.action.look_at = True, mate
            self._agenda.stop()
        else:
            self._agenda.go(Errand.MATE, mate, 1)

    def cover(self, now: Thought, mate: Floats) -> None:
        """Stand guard near a teammate whom another is reviving, facing where the enemy was."""
        if now.gap_m(mate) > _COVERING_M:
            self._agenda.go(Errand.MATE, mate, 2)
            return
        self.keep_watch(now)
        if (threat := self._attention.last_place) is not None:
            now.action.crouch, now.action.look_at = False, threat + UP * 1.5

    def note_ping(self, now: Thought) -> None:
        """Bots spread out round a pinged place. Pinged loot is left to people."""
        for ping in now.view.objectives:
            if ping.kind == "ping" and ping.start_s != self._pinged_s and ping.label != "loot":
                posts = now.map.ground_in(around(ping.position, _POST_M), now.random, 4)
                posts = posts[np.abs(posts[:, 1] - ping.position[1]) < 2]
                self.ping = posts[0] if len(posts) else ping.position
                self._ping_kind, self._pinged_s, self._held_since = ping.label, ping.start_s, -1

    def answer_ping(self, now: Thought) -> bool:
        """Go to it. A place is then held for a while; an enemy is only looked for."""
        if self.ping is not None and _is_safe(now, self.ping):
            if now.gap_m(self.ping) > _POST_M / (1 if self._held_since >= 0 else 2):
                self._agenda.go(Errand.MATE, self.ping)
                if self._agenda.is_on(Errand.MATE):
                    return True
            if self._held_since < 0:
                self._held_since = now.tick
            if self._ping_kind == "place" and now.tick < self._held_since + _HOLD_TICKS:
                self.keep_watch(now)
                return True
        self.ping = None
        return False

    def fetch_prize(self, now: Thought, wants: Callable[[str], bool]) -> bool:
        """Head for a marked prize nearby, until it is near enough to be seen and picked up."""
        agenda = self._agenda
        prizes = [(p.position.tolist(), p) for p in now.view.objectives if p.kind == PRIZE]
        if all(place != self._spurned for place, _ in prizes):  # Its successor gets a new try.
            self._spurned = None
        for place, prize in prizes:
            if prize.distance_m <= _PRIZE_M and place != self._spurned and wants(prize.label):
                agenda.go(Errand.PRIZE, prize.position)
                if prize.distance_m < 1 or not agenda.is_on(Errand.PRIZE):
                    self._spurned = place  # Out of reach, or not worth it after all.
                return agenda.is_on(Errand.PRIZE)
        return False

    def follow(self, now: Thought, leader: Floats) -> bool:
        leash_m = SQUAD_M / 3 if self._agenda.is_on(Errand.MATE) else SQUAD_M * 1.3
        if now.gap_m(leader) < leash_m or not _is_safe(now, leader):
            return False
        self._agenda.go(Errand.MATE, leader, max(now.gap_m(leader) / 3, 6))
        return True

    def make_for_hill(self, now: Thought) -> bool:
        """Go to the open hill, or to the next when it is nearly due. False once on it."""
        if not (hills := now.hills):
            return False
        left_s = (hills[0].end_s or math.inf) - now.view.time_s
        hill = hills[-1] if left_s < _HILL_LEAVE_S else hills[0]
        centre, agenda = hill.position, self._agenda
        if now.gap_m(centre) < hill.radius_m * 0.85 and abs(now.feet[1] - centre[1]) < 1:
            return False
        goal = agenda.goal if agenda.is_on(Errand.HILL) else None
        if goal is None or math.dist(goal, centre) > hill.radius_m:
            east, south = now.random.uniform(-0.5, 0.5, 2) * hill.radius_m
            agenda.go(Errand.HILL, centre + np.array([east, 0, south]))
        return True

    def pursue(self, now: Thought) -> bool:
        """Make for the nearest entity that the mode has sent this bot after. False once there."""
        goal = next((objective for objective in now.view.objectives if objective.is_assigned), None)
        if goal is None or goal.distance_m <= max(goal.radius_m * 0.6, 0.5):
            return False
        self._agenda.go(Errand.OBJECTIVE, goal.position, max(goal.distance_m / 4, 0.5))
        return True

    def hunt(self, now: Thought) -> bool:
        """Go to where an enemy has just slipped out of sight, or to gunfire nearby."""
        attention, agenda, zone = self._attention, self._agenda, now.zone
        if attention.seen_tick > self._chased_tick and attention.last_place is not None:
            self._chased_tick, place = attention.seen_tick, attention.last_place
            fresh = now.tick - attention.seen_tick < _CHASE_TICKS
            near = zone is None or now.gap_m(place) < _CHASE_M
            if fresh and near and _is_safe(now, place):
                agenda.go(Errand.HUNT, place, 8)
        elif attention.sound and attention.heard_tick == now.tick and not agenda.is_on(Errand.HUNT):
            place, gunfire = attention.sound.position, attention.sound.kind != "step"
            if gunfire and (zone is None or now.gap_m(place) < _CHASE_M):
                points = now.map.ground_in(around(place, 8), now.random, 4)
                if len(points) and _is_safe(now, points[0]):
                    agenda.go(Errand.HUNT, points[0])
        return agenda.is_on(Errand.HUNT)

    def seek(self, now: Thought) -> bool:
        """Look for a fight: where an enemy was last seen or heard, or else mid-circle."""
        attention, agenda, zone = self._attention, self._agenda, now.zone
        if zone is None:
            return False
        if attention.last_place is not None and now.tick - attention.seen_tick < _CHASE_TICKS:
            area = around(attention.last_place, 10)
        elif attention.sound is not None and now.tick - attention.heard_tick < _CHASE_TICKS:
            area = around(attention.sound.position, 10)
        elif agenda.is_on(Errand.HUNT):
            return True
        else:
            area = zone.next._replace(radius_m=zone.next.radius_m / 2)
        goal = agenda.goal if agenda.is_on(Errand.HUNT) else None
        if goal is None or area.distances(goal) > area.radius_m + now.gap_m(goal) / 3:
            points = now.map.ground_in(area, now.random, 6)
            if len(points) and _is_safe(now, points[0]):
                agenda.go(Errand.HUNT, points[0])
        return agenda.is_on(Errand.HUNT)

    def withdraw(self, now: Thought, threat: Floats) -> bool:
        """Put ground between itself and a threat, without leaving the next circle for it."""
        agenda, zone = self._agenda, now.zone
        if not agenda.is_on(Errand.COVER):
            points = now.map.ground_in(around(now.feet, _WITHDRAW_M), now.random)
            points = points[zone.next.contains(points)] if zone else points
            points = points[np.abs(points[:, 1] - now.feet[1]) < _WITHDRAW_M / 5]
            gains_m = length(points - threat) - now.gap_m(threat)
            if len(points) and gains_m.max() > _WITHDRAW_M / 4:
                agenda.go(Errand.COVER, points[gains_m.argmax()])
        return agenda.is_on(Errand.COVER)

    def meet_airdrop(self, now: Thought) -> bool:
        for crate in now.view.objectives:
            if crate.kind == "airdrop" and crate.end_s and crate.end_s > self._airdrop_s:
                self._airdrop_s = crate.end_s
                self._airdrop = crate.position if crate.distance_m < _AIRDROP_M else None
        if self._airdrop is None:
            return False
        arrived, landed = now.gap_m(self._airdrop) < 6, now.view.time_s > self._airdrop_s + 1
        if not arrived:
            self._agenda.go(Errand.AIRDROP, self._airdrop)
        elif not landed:
            self.keep_watch(now)
        if self._agenda.is_hopeless or (arrived and landed) or not _is_safe(now, self._airdrop):
            self._airdrop = None
        return self._airdrop is not None

    def take_launch_pad(self, now: Thought) -> None:
        """On a long way, step onto a pad nearby that throws in that direction."""
        goal = self._agenda.goal
        if goal is None or now.action.step_to is not None or now.gap_m(goal) < _PAD_FROM_M:
            return
        for pad in now.map.layout.volumes:
            if pad.effect == "launch" and now.gap_m(place := np.array(pad.position)) < _PAD_NEAR_M:
                helps = dot(unit(np.array(pad.velocity) * FLAT), unit((goal - place) * FLAT)) > 0.8
                if helps and now.me.is_grounded and now.map.can_step(now.feet, place):
                    now.action.step_to = place
                    return

    def roam(self, now: Thought, leader: Floats | None) -> None:
        """Stroll about the next circle, or near the leader. In a royale, pause to look around."""
        agenda, zone, random = self._agenda, now.zone, now.random
        if agenda.is_on(Errand.ROAM):
            return
        if zone and agenda.errand is Errand.ROAM:
            self._wait_until = now.tick + ticks_in(random.uniform(1, 5))
        if now.tick < self._wait_until and self._attention.threat is None:
            self.keep_watch(now)
            return
        area = zone.next if zone else now.map.layout.play_area
        points = now.map.ground_in(area if leader is None else around(leader, 15), random)
        if len(points):
            agenda.go(Errand.ROAM, points[np.abs(length(points - now.feet) - _STROLL_M).argmin()])

    def keep_watch(self, now: Thought) -> None:
        """Crouch, and look a new way every second or so."""
        self._agenda.stop()
        if not self._gaze.any() or now.random.random() < 0.25:
            angle = now.random.uniform(0, math.tau)
            self._gaze = np.array([math.cos(angle), 0, math.sin(angle)]) * 20
        now.hold(crouch=True)
        now.action.look_at = now.eyes + self._gaze


def _is_safe(now: Thought, place: Floats) -> bool:
    return now.spare_s(place) > 10
