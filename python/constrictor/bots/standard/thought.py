"""One `act` of the built-in bot: its view, and the action that its parts fill in."""

from constrictor.bots.bot import Action
from constrictor.bots.sightings import Stance, Teammate
from constrictor.bots.standard.gear import GearValues
from constrictor.bots.view import BotView


class Thought:
    def __init__(self, view: BotView, gear: GearValues) -> None:
        self.view, self.gear, self.action = view, gear, Action()
        self.me, self.tick, self.zone = view.me, view.tick, view.zone
        self.health_percent = 100 * self.me.health / self.me.max_health
        self.map, self.random = view.map, view.random
        self.feet, self.eyes = self.me.position, self.me.head
        self.gap_m, self.spare_s = view.distance_to, view.spare_s
        hills = [objective for objective in view.objectives if objective.kind == "hill"]
        self.hills = sorted(hills, key=lambda hill: hill.start_s)
        """The open one, and the next once it is announced."""

    def hold(self, *, aim: bool = False, sprint: bool = False, crouch: bool = False) -> None:
        """Let go of the others."""
        self.action.aim, self.action.sprint, self.action.crouch = aim, sprint, crouch

    def mates(self, stance: Stance) -> list[Teammate]:
        return [mate for mate in self.view.teammates if mate.stance == stance]
