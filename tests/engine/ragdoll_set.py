"""Runs in the engine, for test_ragdolls.py."""

import numpy as np

from constrictor.presentation import skeleton
from constrictor.shared.events import Corpse
from godot import Engine, Node, exposed
from tests.support.presentation_set import PresentationSet


@exposed
class RagdollSet(PresentationSet):
    def play(self):
        yield from self.open("arena", drawn=False)
        self.corpses = self.presentation.get_node("Corpses")
        high = (0.0, self.world.layout.top_m + 30, 0.0)
        jump = yield from self.follow(Corpse(1, 0, high, 9000, False, (5, 6, -2), (0, 0, 0), False))
        shot = yield from self.follow(Corpse(1, 0, high, 0, False, (5, 6, -2), (0, 0, 200), True))
        return {"jump": jump, "shot": shot, "pile": (yield from self.pile())}

    def follow(self, corpse):
        """Return (physics ticks, centre of mass) for each frame of most of a second."""
        self.draw(corpse)
        parts, first, path = self.corpses.remains[-1].ragdoll.parts, Engine.get_physics_frames(), []
        for _ in range(50):
            centres = [tuple(part.get_child(0).global_position) for part in parts]
            centre = np.average(centres, axis=0, weights=[part.mass for part in parts])
            path.append([Engine.get_physics_frames() - first, *centre.tolist()])
            yield
            self.draw()
        return path

    def pile(self):
        spawns, found = self.world.layout.spawns, {"cap": self.corpses.corpses_max}
        for player in range(40):
            feet = tuple(spawns[player % len(spawns)].tolist())
            self.draw(
                Corpse(player, 0, feet, 999 * player, player % 2, (0, 0, 0), (60, 0, 0), False)
            )
        bodies = self.corpses.find_children("*", "RigidBody3D", True, False)
        found["players"] = [one.player for one in self.corpses.remains]
        found["bodies"] = len(bodies)
        found["layers"] = list({(node.collision_layer, node.collision_mask) for node in bodies})
        for _ in range(round(60 * self.corpses.moving_max_s) + 2):
            yield
            self.draw()
        found["bodies_at_rest"] = len(Node.find_children(self.corpses, "*", "", True, False))
        found["poses"] = [
            (
                one.pose[: skeleton.HELD] - [spawns[one.player % len(spawns)], (0,) * 3, (0,) * 3]
            ).tolist()
            for one in self.corpses.remains
        ]
        self.draw(delta=self.corpses.lasting_s)
        found["left"] = len(self.corpses.remains)
        return found
