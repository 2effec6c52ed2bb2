"""The words for what has just happened: the kill feed, the chat and the announcements."""

from typing import NamedTuple

from constrictor.client.view import View, ViewEvent
from constrictor.config.rules import Rules
from constrictor.core.text import isolated
from constrictor.shared import zones
from constrictor.shared.entities import Entity, EntityChanged
from constrictor.shared.events import Casualty, Revived
from constrictor.shared.timed import Airdrop, OpenHill
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said
from constrictor_kit.timed import Shrink

_UNAIDED = {
    "zone": "fell to the zone",
    "fall": "fell too far",
    "frag": "was too near their own frag",
    "bleeding": "bled out",
    "left": "left the match",
    "hazard": "died in a hazard",
}


class FeedLine(NamedTuple):
    """Read as: actor, icon, words, target. Names stay apart, so that each is drawn on its own."""

    actor: int
    icon: str
    words: str
    target: int | None
    headshot: bool = False


def item_title(name: str) -> str:
    return "SMG" if name == "smg" else name.replace("_", " ").capitalize()


def item_icon(name: str, rules: Rules) -> str:
    """A host's own weapon looks like the model that it names."""
    return rules.weapons[name].model if name in rules.weapons else name


def feed_line(event: ViewEvent, rules: Rules) -> FeedLine | None:
    match event:
        case Revived():
            return FeedLine(event.by, "", "revived", event.player)
        case Casualty(by=None, knocked_down=True):
            return FeedLine(event.player, "", "is down", None)
        case Casualty(by=None) if event.cause in rules.weapons:
            return FeedLine(event.player, "", "was too near their own blast", None)
        case Casualty(by=None):
            return FeedLine(event.player, "", _UNAIDED.get(event.cause, "died"), None)
        case Casualty(by=int(by), cause=cause):
            icon = {"melee": "fists", "frag": "frag"}.get(cause, "")
            icon = item_icon(cause, rules) if cause in rules.weapons else icon
            words = "knocked down" if event.knocked_down else "" if icon else "finished"
            return FeedLine(by, icon, words, event.player, event.headshot)
    return None


def chat_line(event: ViewEvent, view: View) -> str | None:
    match event:
        case Said(player=None):
            return f"[Server] {isolated(event.text)}"
        case Said(player=int(player)):
            channel = "[Team] " * event.team_only
            return f"{channel}{isolated(view.name_of(player))}: {isolated(event.text)}"
        case PlayerJoined(is_bot=False) if event.player != view.player and view.now_us:
            return f"{isolated(event.name)} joined"
        case PlayerLeft() if event.player in view.slots and event.reason:
            return f"{isolated(view.name_of(event.player))} left"
    return None


def announcement(event: ViewEvent, view: View) -> str | None:
    """Return the large words, if any, that this deserves in the middle of the screen."""
    match event:
        case Casualty() if event.by == view.subject != event.player:
            verb = "Knocked down" if event.knocked_down else "Eliminated"
            return f"{verb} {isolated(view.name_of(event.player))}"
        case Revived() if event.player == view.subject:
            return f"Revived by {isolated(view.name_of(event.by))}"
        case Shrink() if 0 < event.phase < zones.STOPPED and event.start_us > view.now_us:
            return "The next zone is on the map"
        case Airdrop() if event.end_us > view.now_us:
            return "Airdrop on its way"
        case EntityChanged(entity=Entity(display="announcement") as entity) if view.concerns(
            entity
        ):
            return entity.label
        case OpenHill() if len(view.hills) > 1:
            return "The hill is about to move"
    return None


def death_notice(fall: Casualty, view: View) -> str:
    if fall.by is None:
        is_own_blast = fall.cause in ("frag", *view.rules.weapons)
        return "You blew yourself up" if is_own_blast else f"You {_UNAIDED.get(fall.cause, 'died')}"
    means = f" ({item_title(fall.cause)})" if fall.cause in view.rules.weapons else ""
    return f"Eliminated by {isolated(view.name_of(fall.by))}{means}"
