"""The tour's stops in open country: cover, loot, poses and explosives."""

import math

import numpy as np

from constrictor.core.ticks import TICK_S
from constrictor.match import loot
from constrictor.shared import body
from constrictor.shared.commands import CROUCH, FIRE, FRAG, JUMP, SMOKE, Intent, angles_of
from constrictor.shared.entities import Entity
from constrictor.shared.events import point
from constrictor.wire.messages import Mark
from constrictor_kit.arrays import UP, Floats
from constrictor_kit.timed import microseconds
from godot import Node3D
from tools.tour.stops import Frames, Stops


class Countryside(Stops):
    def _field(self) -> Frames:
        """Open country, by the launch pad that is nearest the circle's centre."""
        game, circle = self._game, self._view.circle
        assert circle is not None
        pads = np.array([volume.position for volume in game.config.layout.volumes])
        pad = pads[circle.distances(pads).argmin()]
        game.put(game.player, self._floor(pad, 2.5, 7))
        game.aim(pad + UP * 1.1)
        yield from self._wait(1)
        yield "fists"
        yield from self._cover(pad)
        yield from self._rarities(pad)
        yield from self._fallen(pad)
        yield from self._explosives(pad)

    def _cover(self, pad: Floats) -> Frames:
        """A rival behind the sandbags that are nearest."""
        game, found = self._game, self._app.client.world.find_children("Sandbags*", "", True, False)
        nests = [node for node in found if isinstance(node, Node3D)]
        nest = min(nests, key=lambda node: math.dist(tuple(node.global_position), pad))
        middle, (east, _, south) = np.array(tuple(nest.global_position)), nest.global_basis.z
        game.put(
            game.player, self._floor(middle, 7 * east + 3 * south, 7 * south - 3 * east), "smg"
        )
        game.aim(middle + UP * 1.4)
        yield from self._wait(0.6)
        game.put(game.others(allies=False)[1], self._floor(middle, east, south), "marksman")
        yield from self._wait(0.5)
        yield "cover"
        yield from self._moves(middle, np.array([east, 0, south]))
        for rival in game.others(allies=False)[1:3]:
            game.steer(rival, Intent())
            game.put(rival, self._floor(pad, -60, 60 + rival))

    def _moves(self, nest: Floats, out: Floats) -> Frames:
        """One rival mantles out of the nest, while another winds up a throw."""
        game, side = self._game, np.cross(UP, out)
        climber, thrower = game.others(allies=False)[1:3]
        yaw_rad = float(angles_of(out)[0])
        game.put(game.player, self._floor(nest, *(5.5 * out + 2.6 * side)[::2]), "pistol")
        game.aim(nest + 2 * out - 0.6 * side + UP * 1.6)
        game.put(climber, self._floor(nest, *(1.45 * out)[::2]), "smg")
        game.put(thrower, self._floor(nest, *(3.6 * out - 1.7 * side)[::2]))
        game.state.bodies[thrower]["frags"] = 1
        game.steer(climber, Intent(yaw_rad=yaw_rad))
        game.steer(thrower, Intent(FRAG, yaw_rad=yaw_rad + 1.1, pitch_rad=0.3))
        yield from self._wait(0.8)
        game.steer(climber, Intent(JUMP, forward=1, yaw_rad=yaw_rad))
        yield from self._until(lambda: body.CLIMBING in self._view.avatars["task"])
        yield from self._wait(0.08)
        yield "mantle"
        game.put(thrower, nest)
        game.state.bodies[thrower]["frags"] = 0

    def _rarities(self, pad: Floats) -> Frames:
        game = self._game
        rows = (
            (("pistol", 1), ("marksman", 2), ("launcher", 3), ("machine_gun", 4), ("armour", 3)),
            (("bandage", 0), ("frag", 0), ("smoke", 0), ("armour", 1), ("armour", 2)),
        )
        laid = [
            loot.lay_fresh(game.state, self._floor(pad, 4 + 1.2 * at, 6 + 1.3 * row), name, tier)
            for row, items in enumerate(rows)
            for at, (name, tier) in enumerate(items)
        ]
        game.state.item_ticks[laid] += 1  # This tick's messages have already gone out.
        game.put(game.player, self._floor(pad, 6.4, 9.8), "marksman")
        game.state.bodies[game.player]["tiers"][0] = 3
        game.aim(self._floor(pad, 6.4, 6) + UP * 0.5)
        yield from self._wait(1)
        yield "rarities"
        yield from self._pings(pad, laid[3])
        game.state.items["kind"][laid], game.state.item_ticks[laid] = 0, game.state.tick + 1

    def _pings(self, pad: Floats, row: int) -> Frames:
        """One teammate marks an item, and another an enemy."""
        game, (scout, spotter, _) = self._game, self._game.others(allies=True)
        item, rival = game.state.items[row], game.others(allies=False)[1]
        game.put(rival, feet := self._floor(pad, 0, -9), "rifle")
        game.put(game.player, self._floor(pad, 5, 12), "smg")
        game.put(scout, self._floor(pad, 1.5, 7.5), "shotgun")
        game.aim(self._floor(pad, 5, 0) + UP)
        what = int(item["kind"]), int(game.state.item_tiers[row])
        game.ping(scout, Mark(point(item["position"] + UP * 0.8), "loot", *what))
        game.ping(spotter, Mark(point(feet + UP * 1.6), "enemy"))
        yield from self._wait(0.6)
        yield "pings"
        game.put(rival, self._floor(pad, -60, 60))
        game.put(scout, self._floor(pad, 30, 60))
        self._view.marks.clear()

    def _fallen(self, pad: Floats) -> Frames:
        """A teammate who is down, and a rival who slides by."""
        game = self._game
        ally, rival = game.others(allies=True)[0], game.others(allies=False)[0]
        game.put(game.player, self._floor(pad, 6, 10), "machine_gun")
        game.put(ally, self._floor(pad, 4.6, 6.8), stance=body.DOWNED)
        game.put(rival, self._floor(pad, 13, 5.5), "smg")
        game.aim(self._floor(pad, 6, 6) + UP * 0.9)
        game.steer(rival, Intent(CROUCH, yaw_rad=math.pi / 2))
        game.steer(ally, Intent(yaw_rad=-2))
        yield from self._wait(0.5)
        slider = game.state.bodies[rival]
        slider["velocity"], slider["slide_ticks"] = (-10.5, 0, 0), 100
        yield from self._wait(0.7)
        yield "knocked_down"
        game.put(ally, self._floor(pad, 30, 60))
        game.put(rival, self._floor(pad, 4, -13), "rifle")

    def _explosives(self, pad: Floats) -> Frames:
        game = self._game
        game.put(game.player, self._floor(pad, 5, 5), "launcher")
        game.state.bodies[game.player]["frags"] = game.state.bodies[game.player]["smokes"] = 2
        gunner = game.others(allies=True)[0]
        game.put(gunner, self._floor(pad, 2.5, 0.5), "launcher")
        game.steer(gunner, Intent(yaw_rad=-1.6, pitch_rad=0.4))
        game.aim(self._floor(pad, 6, -10))
        yield from self._wait(0.9)
        game.steer(gunner, Intent(FIRE, yaw_rad=-1.6, pitch_rad=0.4))
        yield from self._until(lambda: self._has_flown("projectile", 0.07), every_s=TICK_S)
        yield "rocket"
        game.steer(gunner, Intent())
        game.put(gunner, self._floor(pad, 30, 60))
        yield from self._wait(1)
        yield from self._press(FIRE, 0.05)
        yield from self._until(lambda: "explosion" in self._objects())
        yield from self._wait(0.2)
        yield "blast"
        game.aim(self._floor(pad, 6, -9) + UP * 4, FRAG)
        yield from self._wait(0.8)
        yield "grenade"
        game.aim(pad + UP * 40)
        yield from self._wait(0.8)
        game.aim(self._floor(pad, 4.6, 1))
        yield from self._press(SMOKE, 0.4)
        yield from self._until(lambda: "smoke" in self._objects())
        game.put(game.player, self._floor(pad, 6, 14), "marksman")
        game.aim(self._objects()["smoke"].position + UP)
        yield from self._wait(1.5)
        yield "smoke"

    def _has_flown(self, kind: str, seconds: float) -> bool:
        one = self._objects().get(kind)
        return one is not None and self._view.drawn_us > one.start_us + microseconds(seconds)

    def _objects(self) -> dict[str, Entity]:
        """Return those nearby. Bots throw things too."""
        view = self._view
        return {
            e.kind: e for e in view.shown("object") if math.dist(e.position, view.position) < 40
        }
