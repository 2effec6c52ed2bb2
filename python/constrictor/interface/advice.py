"""The words for how things stand: what the player should know, and what they can do about it."""

import math
from typing import NamedTuple

from constrictor.client.view import View
from constrictor.core.limits import NOBODY
from constrictor.core.text import isolated, plain_line
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.interface.feed import item_icon
from constrictor.interface.landmarks import way_to_safety
from constrictor.interface.pickups import offer, tiered_title
from constrictor.interface.standings import contest_of, counted, match_title, ordinal
from constrictor.shared import body
from constrictor.shared.body_size import REVIVE_REACH_M
from constrictor.shared.items import item_in_reach
from constrictor.world.queries import World
from constrictor_kit.timed import SECOND_US, Shrink, microseconds

ZONE_WARNING_US = 10 * SECOND_US
_LOW_HEALTH_PERCENT = 35
MODE_LINES_MAX = 6


class Banner(NamedTuple):
    title: str = ""
    detail: str = ""
    is_urgent: bool = False


class Prompt(NamedTuple):
    action: str = ""
    """The one whose control to show."""
    text: str = ""
    icon: str = ""
    tier: int = 0
    detail: str = ""
    gain: int = 0
    """Whether the detail is an improvement (1) or a loss (-1)."""


class Progress(NamedTuple):
    text: str = ""
    share: float = 0.0
    is_urgent: bool = False


def clock_text(left_us: int) -> str:
    """Round up, so that 0:00 shows only when the time is over."""
    minutes, seconds = divmod(_whole_seconds(left_us), 60)
    return f"{minutes}:{seconds:02}"


def zone_timer(zone: Shrink | None, now_us: int) -> Progress:
    if zone is None:
        return Progress()
    if now_us < zone.start_us:
        left_us = zone.start_us - now_us
        return Progress(f"Zone moves in {clock_text(left_us)}", 0, left_us <= ZONE_WARNING_US)
    if now_us < zone.end_us:
        text = f"Zone closing {clock_text(zone.end_us - now_us)}"
        return Progress(text, zone.progress(now_us), is_urgent=True)
    return Progress("Zone closed", 1, is_urgent=True)


def time_limit(view: View) -> Progress:
    contest, deadline_us = contest_of(view), view.status.deadline_us
    if contest is None or view.started is None or not deadline_us:
        return Progress()
    full_time_us = tick_start_us(view.started.tick) + microseconds(contest.time_limit_s)
    left_us, overtime = deadline_us - view.now_us, deadline_us > full_time_us + 1
    return Progress("+" * overtime + clock_text(left_us), 0, overtime or left_us < 30 * SECOND_US)


def hill_state(view: View) -> str:
    if not view.hills:
        return ""
    holder = view.status.hill_holder
    if view.status.hill_contested:
        state = "Hill contested"
    elif holder == NOBODY:
        state = "Hill is free"
    else:
        state = "Holding the hill" if holder == view.team_of(view.subject) else "Enemy on the hill"
    return f"{state}  ·  moves in {clock_text(view.hills[0].end_us - view.now_us)}"


def mode_lines(view: View) -> list[str]:
    """List a mode's status entities, each with its time left if it has an end."""
    return [
        entity.label + (f" {clock_text(entity.end_us - view.now_us)}" if entity.end_us else "")
        for entity in view.shown("status")[:MODE_LINES_MAX]
    ]


def has_second_life(view: View) -> bool:
    """Tell whether the subject would return from a death now, in a battle royale."""
    royale, zone, own = view.rules.royale, view.zone, view.standings.get(view.subject)
    if zone is None or own is None:
        return False
    ended = zone.phase + (view.now_us >= zone.end_us)
    return ended < royale.second_life_phases and own.deaths < royale.extra_lives


def second_life_timer(view: View) -> str:
    """The time is known only once the last phase that grants one has been announced."""
    is_last = view.zone and view.zone.phase + 1 == view.rules.royale.second_life_phases
    left = clock_text(view.zone.end_us - view.now_us) if view.zone and is_last else ""
    return f"Second life {left}".rstrip()


def second_life_lesson(view: View) -> Banner:
    """Say where the player stands, for when they land, return, or lose the chance."""
    if not has_second_life(view):
        return Banner("Last life", "From now on, a death puts you out")
    zone = ordinal(view.rules.royale.second_life_phases)
    who = "Die" if view.rules.royale.squad_size == 1 else "Bleed out"
    return Banner("Second life", f"{who} before the {zone} zone has closed, and you come back")


def recap_line(view: View) -> str:
    """Say what felled the player, from how far, and how near they came to winning that fight."""
    recap = view.recap
    if recap is None or recap.by is None:
        return ""
    means = "Fists" if recap.cause == "melee" else tiered_title(recap.cause, recap.tier)
    left = f"{recap.health} health" + f" and {recap.armour} armour" * (recap.armour > 0)
    rest = f"they had {left} left" if recap.health > 0 else "they went down too"
    return f"{plain_line(means, 40)} from {recap.distance_m:.0f} m  ·  {rest}"


def banner(view: View, last_death: str) -> Banner:
    if view.phase != "playing":
        return _lobby_banner(view) if view.phase == "lobby" else Banner()
    stance = view.body["stance"]
    if view.is_watching or stance == body.DEAD:
        return _banner_of_the_dead(view, last_death)
    if stance == body.DOWNED:
        helped = view.body["revive_ticks"] > 0
        detail = "Hold on" if helped else "Crawl to cover. A teammate can revive you"
        return Banner("Knocked down", detail, is_urgent=True)
    if stance != body.IN_PLANE and (circle := view.circle):
        x, _, z = view.position.tolist()
        if safety := way_to_safety(circle, x, z):
            metres = math.ceil(math.dist(safety, (x, z)))
            return Banner("Outside the zone", f"{metres} m to safety", is_urgent=True)
    return Banner()


def prompt(view: View, world: World | None) -> Prompt:
    """Without a world to look through, items go unmentioned."""
    one = view.body
    if view.phase != "playing" or view.player is None:
        return Prompt()
    if view.is_watching:
        return Prompt("fire", f"Watching {isolated(view.name_of(view.subject))}  ·  next player")
    if one["stance"] == body.IN_PLANE and view.flight:
        return Prompt("jump", f"Jump  ·  {clock_text(view.flight.end_us - view.now_us)} left")
    if one["stance"] == body.SKYDIVING:
        return Prompt("jump", "Open the parachute")
    if one["stance"] != body.ON_FOOT or one["revive_ticks"]:
        return Prompt()
    for player in view.avatars["player"][view.avatars["stance"] == body.DOWNED].tolist():
        feet = view.locate(player)
        if feet and view.is_ally(player) and math.dist(feet, view.position) <= REVIVE_REACH_M:
            return Prompt("use", f"Hold to revive {isolated(view.name_of(player))}")
    tiers = view.item_tiers
    row = item_in_reach(one, view.items, tiers, world, view.armoury) if world else None
    if row is not None:
        title, comparison, gain = offer(view, row)
        icon = item_icon(view.armoury.item_names[view.items["kind"][row]], view.rules)
        return Prompt("use", title, icon, int(tiers[row]), comparison, gain)
    is_low = is_low_on_health(one["health"].item(), view.traits_of(view.subject).max_health)
    if is_low and one["task"] == body.IDLE:
        if one["medkits"]:
            return Prompt("heal", "Heal", "medkit")
        if one["bandages"]:
            return Prompt("heal", "Bandage", "bandage")
    return Prompt()


def is_low_on_health(health: float, max_health: int) -> bool:
    return 100 * health <= _LOW_HEALTH_PERCENT * max_health


def task(view: View) -> Progress:
    """Say what the subject's hands are busy with, if it takes long enough to watch."""
    one, health = view.body, view.rules.health
    if ticks := int(one["revive_ticks"]):
        return Progress("Reviving", ticks / ticks_in(health.revive_s))
    if one["task"] == body.HEALING:
        is_quick = bool(one["supply"] == body.BANDAGE)
        share = 1 - int(one["task_ticks"]) / view.armoury.heal_ticks[is_quick]
        return Progress("Bandaging" if is_quick else "Healing", share)
    if one["task"] == body.RELOADING:
        whole = max(int(view.armoury.reload_ticks[one["weapons"][one["slot"]]]), 1)
        return Progress("Reloading", 1 - int(one["task_ticks"]) / whole)
    return Progress()


def _lobby_banner(view: View) -> Banner:
    lobby, present = view.lobby, f"{match_title(view)}  ·  {counted(len(view.slots), 'player')}"
    if lobby.starts_us is not None and view.now_us:
        return Banner(f"Starting in {_whole_seconds(lobby.starts_us - view.now_us)}", present)
    if lobby.missing > 0:
        return Banner(f"Waiting for {counted(lobby.missing, 'more player')}", present)
    return Banner("Get ready", present)


def _banner_of_the_dead(view: View, last_death: str) -> Banner:
    watching = f"Watching {isolated(view.name_of(view.subject))}" if view.is_watching else ""
    recap = view.recap if view.player is None else None
    if recap and recap.player == view.subject and recap.by is not None:
        fate = "knocked down" if view.body["stance"] == body.DOWNED else "eliminated"
        victim, attacker = (isolated(view.name_of(who)) for who in (recap.player, recap.by))
        last_death = f"{victim} was {fate} by {attacker}"
    if view.returns_us is not None:
        what = "Second life" if view.zone or view.mode == "royale" else "Back"
        return Banner(f"{what} in {_whole_seconds(view.returns_us - view.now_us)}", last_death)
    if view.player is None:
        return Banner(last_death)  # A replay names a living subject elsewhere.
    own = view.standings.get(view.player)
    if own and own.placement:
        placed = f"You placed {ordinal(own.placement)}"
        return Banner(watching or placed, f"{placed}  ·  {last_death}" if watching else last_death)
    if not (own or watching):
        return Banner("A match is under way", "You join the next match")
    return Banner(watching or last_death, watching and (last_death or "You join the next match"))


def _whole_seconds(left_us: int) -> int:
    return max(-(-left_us // SECOND_US), 0)
