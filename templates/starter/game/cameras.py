"""Chooses the camera: the overview at the menu, the airship's while aboard, or the player's own."""

from game.player import Player

from godot import Camera3D, Node, Node3D, Vector3, export, exposed


@exposed
class Cameras(Node):
    overview = export(Camera3D)
    airship_camera = export(Camera3D)
    airship_pivot = export(Node3D)
    """The mouse swings the airship's camera around this."""

    player: Player | None = None

    def follow(self, player: Player) -> None:
        self.player = player

    def _process(self, delta: float) -> None:
        player = self.player
        if not (player and player.is_inside_tree() and player.body.is_shown()):
            self.overview.make_current()
        elif player.is_aboard:
            self.airship_pivot.global_rotation = Vector3(player.pitch, player.yaw, 0)
            self.airship_camera.make_current()
        else:
            player.get_node_as("%Camera", Camera3D).make_current()
