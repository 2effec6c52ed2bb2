"""The least that plays: it runs at the nearest enemy, firing, and otherwise roams."""

from constrictor.modding import Action, Bot, BotView


class Chaser(Bot):
    def act(self, view: BotView) -> Action:
        if view.enemies:
            enemy = view.enemies[0]
            return Action(move_to=enemy.position, look_at=enemy.head, fire=True)
        return Action(move_to=view.roam())
