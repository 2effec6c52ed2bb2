"""The built-in bot with a few parts changed. Its hand is no better than `normal`'s."""

from constrictor.modding import Action, BotView, Enemy, StandardBot


class Duellist(StandardBot):
    def choose_enemy(self, view: BotView) -> Enemy | None:
        """Overlook nobody who is in view."""
        return super().choose_enemy(view) or next(iter(view.enemies), None)

    def act(self, view: BotView) -> Action:
        action = super().act(view)
        if isinstance(action.look_at, Enemy) and view.me.gun:
            action.aim, action.sprint = True, False  # The sights are steadier at any range.
            if action.look_at.distance_m < 12 and not action.lead_s:
                action.aim_height = 0.85  # This near, the head is worth trying for.
        return action
