"""The built-in `normal` bot, which it beats by acting more often and working out its own aim."""

from constrictor.modding import Action, BotView, Enemy, StandardBot

TURN_LAG_S = 0.08
"""About how far a turning head trails behind what it is told to look at."""


class Duellist(StandardBot):
    acts_per_s = 15

    def act(self, view: BotView) -> Action:
        action = super().act(view)
        is_hitscan = not action.lead_s  # Rockets are left to the built-in aim.
        if isinstance(enemy := action.look_at, Enemy) and is_hitscan:
            neck = (enemy.head + enemy.chest) / 2
            action.look_at = neck + (enemy.velocity - view.me.velocity) * TURN_LAG_S
        return action
