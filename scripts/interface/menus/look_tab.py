"""Where the player chooses their look, beside a turning avatar that wears it."""

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.interface.palette import colours
from constrictor.presentation import outfits
from constrictor.presentation.outfits import Look
from constrictor.shared import body
from godot import HBoxContainer, OptionButton, exposed
from scripts.interface.preferences import Preferences
from scripts.presentation.people import People
from scripts.presentation.presentation import Presentation

_TURN_RAD_PER_S = 0.7


@exposed
class LookTab(HBoxContainer):
    _people: People | None = None

    def _ready(self) -> None:
        self.set_process(False)

    def attach(self, preferences: Preferences, presentation: Presentation) -> None:
        self._preferences, self._presentation = preferences, presentation
        self._choices = [
            self.get_node_as(f"%{part.title()}", OptionButton) for part in Look._fields
        ]
        names = [style.name.capitalize() for style in presentation.people.styles]
        for choice, items in zip(self._choices, (names, outfits.SKINS, outfits.TRIMS), strict=True):
            for item in items:
                choice.add_item(item)
            choice.item_selected.connect(self._choose)
        self._avatar = np.zeros(1, AVATAR)
        self._avatar[["stance", "grounded", "yaw_rad"]] = body.ON_FOOT, True, 2.6
        self.visibility_changed.connect(self._fill)
        preferences.changed.connect(self._fill)

    def _process(self, delta: float) -> None:
        if self._people is not None:
            self._avatar["yaw_rad"] += _TURN_RAD_PER_S * delta
            self._people.draw(self._avatar, np.zeros(0, int), np.zeros(0), delta)

    def _choose(self, index: int) -> None:
        self._preferences.change(look=Look(*(choice.selected for choice in self._choices)).number)

    def _fill(self) -> None:
        self.set_process(self.is_visible_in_tree())
        if not self.is_visible_in_tree():
            return
        if self._people is None:
            self._people = self._presentation.add_people_to(self.get_node("%Mirror"))
        settings = self._preferences.settings
        look = Look.of(settings.look, player=0)
        for choice, part in zip(self._choices, look, strict=True):
            choice.selected = part % choice.item_count
        self._people.dress(np.array([look.colours(colours(settings.colour_blind).own)]), [look])
