"""The tour's stops. Players are put in place, and then the real rules and bots play on."""

from typing import Any

import numpy as np

from constrictor.client.view import Effect
from constrictor.config.rules_file import make_rules
from constrictor.core.arrays import unit
from constrictor.core.ticks import ticks_in
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.state import PendingDamage
from constrictor.presentation.director import PLANE_PITCH_RAD
from constrictor.shared import body
from constrictor.shared.commands import AIM, FIRE, Intent
from constrictor.wire import packets
from constrictor_kit.arrays import UP, Floats
from godot import Control
from tools.tour.countryside import Countryside
from tools.tour.rehearsal import Rehearsal
from tools.tour.stops import Frames

WEAPONS = ("smg", "shotgun", "rifle", "pistol", "sniper", "marksman", "machine_gun")
ROYALE = {
    "server": {"countdown_s": 0.5, "bot_skill": "normal"},
    "royale": {"squad_size": 4},
    "weapons": {name: {"damage": 4.0} for name in WEAPONS},  # The cast must last.
    "zone": {
        "small_match_pace": 1.0,
        "phases": [
            {"radius_share": 0.5, "wait_s": 28.0, "shrink_s": 1.0, "damage_per_s": 1.0},
            {"radius_share": 0.25, "wait_s": 75.0, "shrink_s": 60.0, "damage_per_s": 2.0},
            {"radius_share": 0.0, "wait_s": 60.0, "shrink_s": 60.0, "damage_per_s": 4.0},
        ],
    },
}
HILL = {"server": {"countdown_s": 0.5}, "hill": {"teams": True}}
PRACTICE = {"server": {"countdown_s": 0.5}}
KIT = ("rifle", "shotgun")


class Itinerary(Countryside):
    def frames(self) -> Frames:
        self._app.menus.back()  # A first start asks for a name.
        yield from [None] * 90
        yield "menu"
        yield from self._look()
        yield from self._open("island", "royale", ROYALE, bots=39, seed=3)
        town = self._game.config.layout.places[0].area
        square = self._game.ground(town.x, town.z)
        yield from self._sky(square)
        yield from self._town(square)
        yield from self._marks(square)
        yield from self._interior()
        yield from self._firefight(square)
        yield from self._wall(square)
        yield from self._field()
        yield from self._eliminated(square)
        yield from self._open("island", "practice", PRACTICE, bots=0, seed=1)
        yield from self._practice()
        yield from self._open("arena", "hill", HILL, bots=11, seed=2)
        yield from self._launch()
        yield from self._hill()
        self._app.screen.end()
        self._app.client.session = None

    def _look(self) -> Frames:
        menus = self._app.menus
        menus.open("Settings")
        menus.get_node_as("Pages/Settings/%Look", Control).show()
        yield from [None] * 30
        yield "look"
        menus.back()

    def _sky(self, square: Floats) -> Frames:
        game = self._game
        yield from self._wait(2.5)
        game.intent = Intent(yaw_rad=self._view.way_to_go_rad() - 0.35, pitch_rad=PLANE_PITCH_RAD)
        yield from self._wait(0.5)
        yield "plane"
        above = square + np.array([-26, 44, 92])
        game.put(game.player, above, stance=body.PARACHUTING)
        teams = game.state.teams
        for number, player in enumerate(np.argsort(teams != teams[game.player], kind="stable")[:9]):
            if player != game.player:
                offset = ((-1) ** number * (7 + 2 * number) + 6, -2 - number, -9 - 5 * number)
                game.put(int(player), above + offset, stance=body.PARACHUTING)
        game.intent = Intent(yaw_rad=-0.25, pitch_rad=-0.2)
        yield from self._wait(1)
        yield "drop"
        self._disperse(square)

    def _town(self, square: Floats) -> Frames:
        game = self._game
        game.put(game.player, self._near(square, 2, 30), *KIT)
        yield from self._wait(6)  # Until the lesson on the second life has gone.
        game.put(game.player, self._near(square, 2, 30), *KIT)
        game.state.bodies[game.player]["armour"], game.state.bodies[game.player]["medkits"] = 100, 2
        game.aim(square + UP * 4)
        self._gather(game.others(allies=True), square, [(0, 24), (2, 19), (-3, 20)])
        yield from self._wait(0.6)
        yield "town"

    def _marks(self, square: Floats) -> Frames:
        """Walk up to the first wall to the west, and empty a few rounds into it."""
        game, eyes = self._game, self._near(square, 2, 30)[None] + UP * 1.5
        fraction, normals = game.config.world.cast_rays(eyes, eyes - (40, 0, 0))
        wall = eyes[0] - (40 * fraction[0], 0, 0)
        game.put(game.player, wall + normals[0] * 2.4 + (0, -1.45, 1), "machine_gun")
        game.state.bodies[game.player]["tiers"][0] = 4
        game.aim(wall)
        yield from self._wait(0.6)
        for step in range(5):
            game.aim(wall + np.array([0, 0.1 * (step % 2) - 0.2, 0.25 * step - 0.3]))
            yield from self._press(FIRE, 0.2)
        yield from self._wait(0.7)
        yield "bullet_marks"

    def _interior(self) -> Frames:
        """Stand where the most loot is in sight, under a ceiling."""
        game, world = self._game, self._game.config.world
        items = game.state.items["position"][game.state.items["kind"] > 0].astype(float)
        items = items[~world.are_clear(items + UP, items + UP * 5)]

        def in_sight(feet: Floats) -> Floats:
            near = items[(np.abs(items - feet) < (9, 0.5, 9)).all(axis=1) & (items != feet).any(1)]
            seen = world.are_clear(np.tile(feet + UP, (len(near), 1)), near + UP * 0.3)
            return np.compress(seen, near, axis=0)

        feet = max(items, key=lambda feet: len(in_sight(feet)))
        middle = in_sight(feet).mean(axis=0)
        game.state.items["kind"][(game.state.items["position"] == feet).all(axis=1)] = 0
        game.put(game.player, feet, "shotgun", "rifle")
        game.aim(middle + UP * 0.9)
        yield from self._wait(0.5)
        game.put(
            game.others(allies=True)[0],
            max(in_sight(feet), key=lambda item: float(np.linalg.norm(item - feet))),
            "smg",
        )
        yield from self._wait(0.3)
        yield "interior"

    def _firefight(self, square: Floats) -> Frames:
        game = self._game
        rivals = game.others(allies=False)
        game.put(game.player, self._near(square, 0, 17), *KIT)
        game.aim(square + UP)
        yield from self._wait(0.4)
        self._gather(game.others(allies=True), square, [(-3.2, 14)])
        self._gather(rivals, square, [(-0.6, 12), (-4.2, 10.5), (4.2, 8.5), (7, 5), (-8, 7)])
        game.state.bodies["armour"][:] = body.ARMOUR_MAX
        game.state.bodies[game.player]["tiers"][0] = 3
        yield from self._shoot_at(rivals[0], 0.7)
        yield "firefight"
        self._disperse(square)
        game.put(game.player, self._near(square, 0, 17), *KIT)
        self._gather(rivals, square, [(0, 5), (-5, 2), (6, 4)])
        yield from self._shoot_at(rivals[0], 0.7, AIM)
        yield "sights"

        self._disperse(square)
        game.put(game.player, self._near(square, 0, 17), "shotgun", "rifle")
        yield from self._wait(0.4)
        self._gather(rivals[1:], square, [(0.6, 14)])
        victim = game.state.bodies[rivals[1]]
        game.aim(victim["position"] + np.array([0.3, 1.5, 0]))
        yield from self._wait(0.15)
        victim["velocity"], victim["grounded"] = (-1.5, 6, 0), False
        yield from self._wait(0.1)
        victim["stance"] = body.DOWNED  # In a squad, only the downed die.
        game.state.pending_damage.append(
            PendingDamage(rivals[1], game.player, "shotgun", 400, True, unit(UP / 3 + (0, 0, -1)))
        )
        game.intent = game.intent._replace(buttons=FIRE)
        yield from self._wait(0.38)
        game.intent = game.intent._replace(buttons=0)
        yield "ragdoll"

    def _wall(self, square: Floats) -> Frames:
        game = self._game
        yield from self._until(lambda: len(self._view.zones) > 1)
        yield from self._wait(4)
        circle = self._view.circle
        assert circle is not None
        centre = np.array([circle.x, 0, circle.z])
        place = min(
            (place.area for place in game.config.layout.places[1:]),
            key=lambda area: abs(circle.gap_to(area) - circle.radius_m),
        )
        outward = unit(np.array([place.x, 0, place.z]) - centre)
        along = np.cross(UP, outward)
        for name, out_m, weapon in (("wall_inside", -22, "sniper"), ("wall_outside", 18, "smg")):
            rim = centre + outward * circle.radius_m
            feet = game.ground(*(rim + outward * out_m)[::2])
            game.put(game.player, feet, weapon, "pistol")
            game.aim(feet + UP * 3 + (along * 0.7 - outward * np.sign(out_m)) * 20)
            yield from self._wait(0.9)
            yield name
        game.put(game.player, game.ground(*(rim - outward * 25)[::2]), *KIT)
        self._app.screen.hud.full_map.show()
        yield from self._wait(0.8)
        yield "map"
        self._app.screen.hud.full_map.hide()

    def _eliminated(self, square: Floats) -> Frames:
        """The last of a squad falls, with no second life left."""
        game, state = self._game, self._game.state
        rival = game.others(allies=False)[0]
        game.put(game.player, self._near(square, 0, 17), *KIT)
        game.put(rival, self._near(square, 2, 5), "shotgun")
        state.bodies[rival]["tiers"][0], state.bodies[rival]["health"] = 3, 14
        state.bodies[rival]["armour"] = 0
        game.aim(square + UP)
        yield from self._wait(0.3)
        for player in (*game.others(allies=True), game.player):
            state.deaths[player] = 1
            push = unit(UP / 3 + (0, 0, 1))
            state.pending_damage.append(PendingDamage(player, rival, "shotgun", 400, False, push))
        yield from self._wait(1.5)
        yield "eliminated"

    def _practice(self) -> Frames:
        yield from self._wait(0.5)
        one = self._game.state.bodies[self._game.player]
        target = self._game.others(allies=False)[-1]
        way = unit(self._game.state.bodies[target]["position"] - one["position"])
        self._game.put(self._game.player, self._floor(one["position"], *(-3 * way)[::2]), "smg")
        yield from self._shoot_at(target, 0.7)
        yield "practice"

    def _launch(self) -> Frames:
        """A teammate takes off from one of the arena's pads."""
        game = self._game
        pad = next(one for one in game.config.layout.volumes if one.effect == "launch")
        yield from self._wait(3)
        spots = self._overlooks(np.array(pad.position), 6)
        beside = np.abs((spots - pad.position) @ pad.velocity)
        game.put(game.player, spots[beside.argmin()], *KIT)
        game.aim(pad.position + UP * 2.4)
        yield from self._wait(0.6)
        game.put(game.others(allies=True)[0], pad.position, "shotgun")
        yield from self._wait(0.28)
        yield "launch"

    def _hill(self) -> Frames:
        game = self._game
        yield from self._wait(10)
        hill = game.state.hills[0]
        spots = self._overlooks(centre := np.array(hill.centre), hill.radius_m + 5)
        game.put(game.player, spots[spots[:, 1].argmax()], "smg", "pistol")
        rivals = game.others(allies=False)
        for player, offset in zip(
            [*rivals[:2], *game.others(allies=True)],
            ((1, 0, 1), (-2, 0, 1), (2, 0, -2)),
            strict=False,
        ):
            game.put(player, centre + offset, WEAPONS[player % len(WEAPONS)])
        game.aim(centre + UP)
        yield from self._wait(0.3)
        yield from self._shoot_at(rivals[0], 0.3)
        yield "hill"
        game.put(game.player, centre, *KIT)
        yield from self._wait(0.2)
        game.state.scores[game.state.teams[game.player]] = game.config.rules.hill.score_limit
        yield from self._wait(2.5)
        yield "victory"
        yield from self._wait(4)
        yield "results"

    def _open(self, name: str, mode: str, rules: dict[str, Any], bots: int, seed: int) -> Frames:
        """Give the app's client a session by hand, where it would have had one from a socket."""
        app, world = self._app, self._app.client.world
        app.screen.end()
        app.client.session = None
        world.load_map(name, drawn=True, navigation=True)
        while world.is_processing():
            yield None
        self._game = Rehearsal(
            MatchConfig(mode, make_rules(rules), world.layout, world, pure_mechanics()), bots, seed
        )
        app.client.session = self._game.session
        app.screen.begin(has_controls=False)
        app.menus.enter_match("")
        yield from self._until(lambda: self._view.body["stance"] != body.DEAD)

    def _near(self, place: Floats, east_m: float, south_m: float) -> Floats:
        x, z = place[0] + east_m, place[2] + south_m
        return np.array([x, self._game.ground(x, z)[1] + 0.05, z])

    def _overlooks(self, place: Floats, distance_m: float) -> Floats:
        """Return the ground about this far from a place that has it in view."""
        config = self._game.config
        spots = config.layout.ground.points()
        spots = spots[np.abs(np.linalg.norm(spots - place, axis=1) - distance_m) < 1]
        in_view = config.world.are_clear(spots + UP, np.tile(place + UP, (len(spots), 1)))
        return np.compress(in_view, spots, axis=0)

    def _disperse(self, square: Floats) -> None:
        """Land everyone, far from the town."""
        spawns = self._game.config.layout.spawns
        spawns = spawns[np.linalg.norm(spawns - square, axis=1) > 150]
        for number, player in enumerate(self._game.state.bodies["stance"].nonzero()[0].tolist()):
            self._game.put(player, spawns[number % len(spawns)])

    def _gather(
        self, players: list[int], place: Floats, offsets: list[tuple[float, float]]
    ) -> None:
        for player, offset in zip(players, offsets, strict=False):
            self._game.put(player, self._near(place, *offset), WEAPONS[player % len(WEAPONS)])

    def _shoot_at(self, player: int, after_s: float, buttons: int = 0) -> Frames:
        """Track someone for a while, then fire, and stop on the frame of the second shot."""
        game, shots = self._game, 0
        for tick in range(ticks_in(after_s + 2)):
            firing = FIRE * (tick > ticks_in(after_s))
            game.aim(body.chests(game.state.bodies[player]), buttons | firing)
            yield from self._wait(1 / 60)
            effects = [what for what in self._view.events if isinstance(what, Effect)]
            shots += any(
                effect.kind == packets.SHOT and effect.player == game.player for effect in effects
            )
            if shots == 2:
                break
        game.intent = game.intent._replace(buttons=0)
