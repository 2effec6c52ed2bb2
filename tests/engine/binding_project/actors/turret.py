import enum

from godot import Color, Material, Node3D, NodePath, Vector3, export, exposed, signal


class Stance(enum.IntEnum):
    IDLE = 0
    ALERT = 4


@exposed
class Turret(Node3D):
    speed = export(float, default=1, range=(0, 10, 0.5))
    stance = export(Stance)
    label = export(str, default="turret")
    muzzle = export(Vector3, default=Vector3(0, 1, 0))
    tint = export(Color)
    home = export(NodePath)
    target = export(Node3D)
    friends = export(list[Node3D])
    paint = export(Material)
    fired = signal(damage=int)
    heat: float

    def __init__(self):
        self.events = ["init"]
        self._rounds = 3

    @export(int, default=3)
    @property
    def rounds(self):
        return self._rounds

    @rounds.setter
    def rounds(self, count):
        self._rounds = min(count, 9)

    def _ready(self):
        super()._ready()
        self.events.append("ready")

    def on_fired(self, damage):
        self.events.append(damage)

    def scaled(self, value, factor=2):
        return value * factor
