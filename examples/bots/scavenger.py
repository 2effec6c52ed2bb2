"""A whole royale player: it arms itself, keeps ahead of the zone, and strafes in a fight."""

from constrictor.modding import Action, Bot, BotView, Item


class Scavenger(Bot):
    def start(self, view: BotView) -> None:
        self.side = 1.0
        self.item: Item | None = None
        self.tried: set[tuple[float, ...]] = set()

    def act(self, view: BotView) -> Action:
        me, enemy = view.me, view.enemies[0] if view.enemies else None
        armed = [slot for slot, gun in enumerate(me.guns) if gun and gun.loaded + gun.reserve]
        slot = armed[0] if armed else None
        if me.is_dropping or view.spare_s(me) < 0:
            return Action(move_to=view.roam(), sprint=True)
        if enemy and armed and enemy.distance_m < 50:
            if view.random.random() < 0.3:
                self.side = -self.side
            return Action(stick=(self.side, 0), look_at=enemy, fire=True, aim=True, slot=slot)
        if view.sounds and view.sounds[0].kind == "hit":
            x, _, z = view.sounds[0].position
            return Action(look_at=(x, me.head[1], z), move_to=view.roam())
        action = self.loot(view) or Action(move_to=view.roam(), sprint=True)
        action.heal = me.health < 50 and me.medkits > 0
        return action

    def loot(self, view: BotView) -> Action | None:
        wanted = {"armour", "medkit", "ammo", *(view.rules.weapons if None in view.me.guns else ())}
        if self.item is None or view.path_status == "blocked":
            new = (item for item in view.items if tuple(item.position) not in self.tried)
            self.item = next((item for item in new if item.name in wanted), None)
        if (item := self.item) is None:
            return None
        self.tried.add(tuple(item.position))
        if view.distance_to(item) > 1.5:
            return Action(move_to=item, sprint=True)
        self.item = None
        return Action(look_at=item, pick_up=view.item_in_reach is not None)
