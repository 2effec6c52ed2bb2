"""What a bot's author writes: a class that answers each view with an action."""

from collections.abc import Sequence
from dataclasses import dataclass

from constrictor.bots.skill import SKILLS, Skill
from constrictor.bots.view import BotView, Place


@dataclass(slots=True)
class Action:
    """What to do until the next `act`. The default is to stand still."""

    move_to: Place | None = None
    """By a path. From the plane or the air, it is where to land."""
    step_to: Place | None = None
    """In a straight line. It goes before `move_to`, whose path waits meanwhile."""
    stick: Sequence[float] | None = None
    """(right, forward), each from -1 to 1. It goes before both, and minds no edge."""

    look_at: Place | None = None
    """An enemy, or its `head` or `chest`, is followed. With nothing, a bot faces its way."""
    aim_height: float = 0.7
    """How far up an enemy to aim, as a share of its height."""
    lead_s: float = 0.0
    """How far ahead of an enemy to aim."""
    fire: bool = False
    """Whenever the sights are on `look_at`. With no rounds left, it punches."""

    # Held.
    aim: bool = False
    sprint: bool = False
    crouch: bool = False
    revive: bool = False
    frag: bool = False
    smoke: bool = False
    """A grenade is thrown as it is let go."""
    buttons: int = 0
    """Raw, such as `FIRE | CROUCH`."""

    # Pressed once.
    jump: bool = False
    pick_up: bool = False
    reload: bool = False
    heal: bool = False
    bandage: bool = False
    slot: int | None = None
    """An index of `me.guns`."""


class Bot:
    """Each match makes a new object, with no arguments."""

    skill: Skill = SKILLS["hard"]
    """How its hand follows an enemy."""
    acts_per_s: int = 4
    """It must divide 60."""

    def start(self, view: BotView) -> None:
        """Begin a life. `act` comes next."""

    def act(self, view: BotView) -> Action | None:
        raise NotImplementedError
