"""A node to pass to a signal, for a player who is a row of an array and has none."""

from godot import Marker3D, exposed


@exposed
class PlayerMarker(Marker3D):
    """It stands where the player did when the signal came. Each player keeps the same one."""

    player = 0
    """The number that the owner knows the player by."""
