"""The players and levels of the netcode's tests, on the kit's own `network` fixture."""

import math
import random

from checks.building import add, add_solid
from checks.netcode_walker import Walker

import godot
from addons.constrictor_kit.fire_timer import FireTimer
from addons.constrictor_kit.lag_compensator import LagCompensator
from addons.constrictor_kit.netcode.replication import replication_of
from addons.constrictor_kit.network_smoother import NetworkSmoother
from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import RewindHitbox
from addons.constrictor_kit.testing.network import Computer
from godot import Node3D, Vector2, Vector3

BAD = {"lag_ms": 200, "jitter_ms": 20, "loss": 0.05}
SLOW = {"lag_ms": 200}
HEAD = Vector3(0, 0.7, 0)


def shape(kind, **values):
    made = kind()
    for name, value in values.items():
        setattr(made, name, value)
    return made


def make_walker(data):
    walker = Walker()
    walker.name, walker.position = str(data[0]), data[1]
    add(walker, godot.CollisionShape3D(), shape=godot.CapsuleShape3D())
    add(walker, FireTimer(), name="Trigger", interval_s=0.13)
    add(
        walker,
        PredictedBody(),
        name="Body",
        inputs=["walk", "yaw", "jump", "dash", "fire", "aim"],
        state=["health", "title", "tags"],
        private_state=["dash_ticks"],
    )
    drawn = add(walker, NetworkSmoother(), name="Drawn")
    add(
        drawn,
        RewindHitbox(),
        name="Head",
        position=HEAD,
        shape=shape(godot.SphereShape3D, radius=0.15),
    )
    return walker


def flat(level):
    add_solid(level, Vector3(2000, 1, 2000), position=Vector3(0, -0.5, 0))


def rough(level):
    """Ramps, stairs and blocks within four walls, the same on every computer."""
    flat(level)
    dice = random.Random(1)
    for turn in range(4):
        side = Vector3(0, 3, 13).rotated(Vector3.UP, turn * math.pi / 2)
        add_solid(
            level, Vector3(28, 6, 1), position=side, rotation=Vector3(0, turn * math.pi / 2, 0)
        )
    for step in range(6):
        add_solid(level, Vector3(6, 0.24 * (step + 1), 1), position=Vector3(-6, 0, 3 + step))
    for _ in range(14):
        place = Vector3(dice.uniform(-11, 11), dice.uniform(-0.4, 0.3), dice.uniform(-11, -3))
        tilt = Vector3(dice.uniform(-0.9, 0.9), dice.uniform(0, 3), 0)
        add_solid(
            level, Vector3(4, 0.6, 4), is_mesh=dice.random() < 0.5, position=place, rotation=tilt
        )
    add_solid(level, Vector3(6, 0.2, 6), position=Vector3(6, 2.5, 6))


def wander(walker, tick):
    dice = random.Random(tick // 25)
    walker.walk, walker.yaw = Vector2(0, -1), dice.uniform(-3, 3) + tick % 25 / 100
    walker.jump, walker.dash, walker.fire = tick % 47 == 0, tick % 131 == 0, tick % 90 < 40


def walking(x, z=0):
    def steer(walker, tick):
        walker.walk = Vector2(x, z)

    return steer


class Station(Computer):
    """A computer whose level has a spawner of players."""

    def __init__(self, network, build, make, host=None, **link):
        super().__init__(network.scene, **link)
        self.network, self.build, self.make = network, build, make
        self.load_level()
        if host:
            self.dial(host)
        else:
            self.listen()

    def load_level(self):
        self.load(Node3D)
        self.build(self.level)
        self.rays = add(self.level, LagCompensator())
        self.spawner = add(
            self.level,
            godot.MultiplayerSpawner(),
            name="Spawner",
            spawn_function=self.make,
            spawn_path="..",
        )

    @property
    def replication(self):
        return replication_of(self.root)

    @property
    def own(self):
        return self.sees(self)

    def sees(self, other):
        return self.level.get_node_or_null(str(other.id))

    def drawn(self, other):
        return self.sees(other).get_node("Drawn").global_position


class Host(Station):
    def __init__(self, network, build=flat, make=make_walker):
        super().__init__(network, build, make)

    def spawn(self, computer, place):
        return self.spawner.spawn([computer.id, place])

    def admit(self, place, body=None, lag_ms=0, **link):
        guest = Station(self.network, self.build, self.make, self, lag_ms=lag_ms, **link)
        guest.wait_to_join(self)
        self.spawn(guest, place)
        self.network.scene.wait(2.5)
        own = guest.level.get_node(body or str(guest.id))
        guest.errors = self.network.scene.record(own.get_node("Body").corrected)
        return guest


def uneven_share(places, seconds, speed):
    """Return the share of frames that were drawn more than a fifth off a speed."""
    speeds = [
        a.distance_to(b) / s for a, b, s in zip(places, places[1:], seconds[1:], strict=False)
    ]
    return sum(abs(each / speed - 1) > 0.2 for each in speeds) / len(speeds)
