import expect
from actors.turret import Turret

from godot import ResourceLoader, SceneTree, exposed


@exposed
class Packed(SceneTree):
    def _initialize(self):
        turret = ResourceLoader.load("res://actors/turret.tscn").instantiate()
        print(expect.__file__, type(turret) is Turret, turret.speed, turret.target.name)
        turret.free()
        self.quit()
