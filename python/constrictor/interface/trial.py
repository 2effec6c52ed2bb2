"""The match that F6 starts in the editor, to try out a map, a weapon or a character."""

import tomllib
from dataclasses import dataclass

import tomli_w

from constrictor.config.rules_file import make_rules
from constrictor.interface.hosting import HostPlan


@dataclass(frozen=True)
class TrialPlan(HostPlan):
    mode: str = "deathmatch"
    map: str = "arena"
    bots: int = 7
    bot_skill: str = "easy"
    weapon_model: str = ""
    """Everyone starts with a weapon that has this model. If none has, the rifle borrows it."""

    def rules_toml(self) -> str:
        rules = tomllib.loads(super().rules_toml())
        rules["server"]["countdown_s"] = 1.0
        if model := self.weapon_model:
            weapons = make_rules().weapons
            fitting = [name for name, weapon in weapons.items() if weapon.model == model]
            name = [*fitting, *(name for name in weapons if name == "rifle"), *weapons][0]
            rules["weapons"] = {name: {"model": model}}
            rules[self.mode]["loadout"] = [name]
        return tomli_w.dumps(rules)
