"""How a player looks and sounds. It is under the NetworkSmoother, and changes no outcome."""

from game.player import Player, colour_of

from godot import (
    AnimationPlayer,
    Basis,
    DisplayServer,
    Label3D,
    Node3D,
    StandardMaterial3D,
    Vector3,
    export,
    exposed,
    onready,
)

TRACER_MIN_M = 0.5


@exposed
class PlayerView(Node3D):
    player = export(Player)
    paint = export(StandardMaterial3D)
    """It is local to the scene, so each player has their own."""
    model = onready("Model", Node3D)
    label = onready("Model/Name", Label3D)
    head = onready("Head", Node3D)
    muzzle = onready("Head/Rifle/Muzzle", Node3D)
    tracer = onready("Tracer", Node3D)
    shot = onready("Shot", AnimationPlayer)

    def _ready(self) -> None:
        self.label.text = self.player.nickname
        self.paint.albedo_color = colour_of(self.player.slot)

    def _process(self, delta: float) -> None:
        player = self.player
        is_own = player.body.is_owner()
        self.visible = player.is_in_play()
        self.model.visible = not is_own
        if is_own:  # The body turns once a tick, which is too seldom for a camera.
            self.head.global_rotation = Vector3(player.pitch, player.yaw, 0)
        else:
            self.head.rotation = player.eyes.rotation

    def _on_gun_fired(self, end: Vector3) -> None:
        if DisplayServer.get_name() == "headless":
            return
        start = self.muzzle.global_position
        length_m = max(start.distance_to(end), TRACER_MIN_M)
        self.tracer.global_position = start
        self.tracer.global_basis = Basis.looking_at(end - start, self.head.global_basis.y)
        self.tracer.scale = Vector3(1, 1, length_m)
        self.shot.stop()
        self.shot.play("fire")
