"""The words for what has just happened: the kill feed, the chat and the announcements."""

from typing import NamedTuple

from constrictor.client.view import Happening, View
from constrictor.config.rules import Rules
from constrictor.core.text import isolated
from constrictor.shared.entities import Entity, EntityChanged
from constrictor.shared.events import Casualty, Revived
from constrictor.shared.timed import Airdrop, Hill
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


def feed_line(happening: Happening, rules: Rules) -> FeedLine | None:
    match happening:
        case Revived():
            return FeedLine(happening.by, "", "revived", happening.player)
        case Casualty(by=None, knocked_down=True):
            return FeedLine(happening.player, "", "is down", None)
        case Casualty(by=None) if happening.cause in rules.weapons:
            return FeedLine(happening.player, "", "was too near their own blast", None)
        case Casualty(by=None):
            return FeedLine(happening.player, "", _UNAIDED.get(happening.cause, "died"), None)
        case Casualty(by=int(by), cause=cause):
            icon = {"melee": "fists", "frag": "frag"}.get(cause, "")
            icon = item_icon(cause, rules) if cause in rules.weapons else icon
            words = "knocked down" if happening.knocked_down else "" if icon else "finished"
            return FeedLine(by, icon, words, happening.player, happening.headshot)
    return None


def chat_line(happening: Happening, view: View) -> str | None:
    match happening:
        case Said(player=None):
            return f"[Server] {isolated(happening.text)}"
        case Said(player=int(player)):
            channel = "[Team] " * happening.team_only
            return f"{channel}{isolated(view.name_of(player))}: {isolated(happening.text)}"
        case PlayerJoined(is_bot=False) if happening.player != view.player and view.now_us:
            return f"{isolated(happening.name)} joined"
        case PlayerLeft() if happening.player in view.seats and happening.reason:
            return f"{isolated(view.name_of(happening.player))} left"
    return None


def announcement(happening: Happening, view: View) -> str | None:
    """Return the large words, if any, that this deserves in the middle of the screen."""
    match happening:
        case Casualty() if happening.by == view.subject != happening.player:
            verb = "Knocked down" if happening.knocked_down else "Eliminated"
            return f"{verb} {isolated(view.name_of(happening.player))}"
        case Revived() if happening.player == view.subject:
            return f"Revived by {isolated(view.name_of(happening.by))}"
        case Shrink() if happening.phase and happening.start_us > view.now_us:
            return "The next zone is on the map"
        case Airdrop() if happening.end_us > view.now_us:
            return "Airdrop on its way"
        case EntityChanged(entity=Entity(display="announcement") as entity) if view.concerns(
            entity
        ):
            return entity.label
        case Hill() if len(view.hills) > 1:
            return "The hill is about to move"
    return None


def death_notice(fall: Casualty, view: View) -> str:
    if fall.by is None:
        is_own_blast = fall.cause in ("frag", *view.rules.weapons)
        return "You blew yourself up" if is_own_blast else f"You {_UNAIDED.get(fall.cause, 'died')}"
    means = f" ({item_title(fall.cause)})" if fall.cause in view.rules.weapons else ""
    return f"Eliminated by {isolated(view.name_of(fall.by))}{means}"
