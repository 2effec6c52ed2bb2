"""The dead. Each is a ragdoll until it lies still, then only a pose, and at last sinks away."""

from dataclasses import dataclass

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.presentation import poses, skeleton
from constrictor.shared import body
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor.shared.events import Corpse, point
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import Point
from godot import Node3D, export, exposed
from scripts.presentation.ragdoll import Ragdoll, read_poses

_SINK_S, _SINK_M_PER_S = 2.0, 0.3


@dataclass
class Remains:
    player: int
    pose: Floats
    colours: Floats
    ragdoll: Ragdoll | None
    age_s: float = 0.0

    def settle(self) -> None:
        if self.ragdoll is not None:
            self.ragdoll.free()
            self.ragdoll = None


@exposed
class Corpses(Node3D):
    corpses_max = export(int, default=12)
    """Beyond this many, the oldest goes."""
    moving_max_s = export(float, default=5.0)
    lasting_s = export(float, default=25.0)

    def _ready(self) -> None:
        self.remains: list[Remains] = []

    def add(self, corpse: Corpse, colours: Floats) -> None:
        while len(self.remains) >= max(self.corpses_max, 1):
            self.remains.pop(0).settle()
        ragdoll, pose = Ragdoll(), _last_pose(corpse)
        self.add_child(ragdoll)
        ragdoll.fall(pose, corpse)
        self.remains.append(Remains(corpse.player, pose, colours, ragdoll))

    def clear(self) -> None:
        while self.remains:
            self.remains.pop().settle()

    def locate(self, player: int) -> Point | None:
        """Return the hips of a player's latest corpse."""
        for one in reversed(self.remains):
            if one.player == player:
                return point(one.pose[skeleton.TORSO, skeleton.ORIGIN])
        return None

    def advance(self, delta: float) -> tuple[Ints, Floats]:
        """Return whose the corpses are, and the bones and then the colours of each."""
        if moving := [one for one in self.remains if one.ragdoll is not None]:
            now = np.array([one.pose for one in moving])
            read_poses([one.ragdoll for one in moving if one.ragdoll is not None], now)
            for one, pose in zip(moving, now, strict=True):
                one.pose = pose
        for one in self.remains:
            one.age_s += delta
            if one.ragdoll is not None:
                if one.ragdoll.is_still() or one.age_s > self.moving_max_s:
                    one.settle()
            elif one.age_s > self.lasting_s - _SINK_S:
                one.pose[:, skeleton.ORIGIN, 1] -= _SINK_M_PER_S * delta
        while self.remains and self.remains[0].age_s > self.lasting_s:
            self.remains.pop(0).settle()
        players = np.array([one.player for one in self.remains], int)
        return players, np.array([np.append(one.pose, one.colours) for one in self.remains])


def _last_pose(corpse: Corpse) -> Floats:
    avatar = np.zeros(1, AVATAR)
    avatar["position"], avatar["yaw_rad"] = corpse.position, corpse.yaw / UNITS_PER_RADIAN
    avatar["velocity"], avatar["crouched"] = corpse.velocity, corpse.crouched
    avatar["player"], avatar["stance"] = corpse.player, body.ON_FOOT
    avatar["grounded"] = abs(corpse.velocity[1]) < 0.5
    pose: Floats = poses.Poser().pose(avatar, np.array([poses.FISTS]), 0).bones[0]
    return pose
