"""The title page, with the mode and the difficulty that Play will use."""

from constrictor.interface.hosting import HostPlan, solo_plan
from constrictor.interface.settings import PLAY_MODES, PLAY_SKILLS
from constrictor.shared.mode_info import BUILT_IN_TITLES
from godot import Control, Label, OptionButton, exposed
from scripts.interface.preferences import Preferences


@exposed
class TitlePage(Control):
    def attach(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._mode = self.get_node_as("%Mode", OptionButton)
        self._skill = self.get_node_as("%Skill", OptionButton)
        for mode in PLAY_MODES:
            self._mode.add_item(BUILT_IN_TITLES[mode])
        for skill in PLAY_SKILLS:
            self._skill.add_item(f"{skill.capitalize()} bots")
        self._mode.item_selected.connect(lambda at: preferences.change(play_mode=PLAY_MODES[at]))
        self._skill.item_selected.connect(lambda at: preferences.change(play_skill=PLAY_SKILLS[at]))
        preferences.changed.connect(self._show_choices)

    def plan(self) -> HostPlan:
        settings = self._preferences.settings
        return solo_plan(settings.play_mode, settings.play_skill)

    def _show_choices(self) -> None:
        plan = self.plan()
        self._mode.selected = PLAY_MODES.index(plan.mode)
        self._skill.selected = PLAY_SKILLS.index(plan.bot_skill)
        self.get_node_as("%PlayHint", Label).text = f"Against {plan.bots} bots, on this computer"
