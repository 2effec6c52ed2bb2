"""What the player's settings, device and record decide about the HUD's looks."""

from dataclasses import dataclass, field

from constrictor.client.view import View
from constrictor.core.limits import NOBODY
from constrictor.interface import palette
from constrictor.interface.career import Report
from constrictor.interface.settings import Settings
from godot import Color

PLAIN = Color(1, 1, 1)


@dataclass
class Style:
    """One is shared by all the parts of a HUD."""

    colours: palette.Colours = field(default_factory=lambda: palette.colours(False))
    captions: dict[str, str] = field(default_factory=dict)
    """The control for each action."""
    settings: Settings = field(default_factory=Settings)
    report: Report | None = None
    """Once the match is over for the player."""

    def colour(self, role: str) -> Color:
        return Color(*getattr(self.colours, role))

    def tier_colour(self, tier: int) -> Color:
        return Color(*palette.tier_colour(tier))

    def colour_of(self, player: int, view: View) -> Color:
        """Pick out the player and their side, whoever is being watched."""
        own = view.subject if view.player is None else view.player
        if player == own:
            return self.colour("own")
        return self.colour("ally") if view.team_of(player) == view.team_of(own) != NOBODY else PLAIN

    def urgency(self, is_urgent: bool) -> Color:
        return self.colour("danger").lerp(PLAIN, 0.3) if is_urgent else PLAIN
