"""Smooth motion at any frame rate, in 2D."""

from addons.constrictor_kit.netcode.smoothing import Smoothing
from godot import Node, Node2D, export, exposed


@exposed(global_name=True, icon="icons/network_smoother_2d.svg", tool=True)
class NetworkSmoother2D(Smoothing, Node2D):
    """Moves its children smoothly between physics ticks, and fades corrections out.

    Put the model and the camera under it, and leave collision shapes outside.
    """

    body = export(Node)
    """The PredictedBody or NetworkReplica to follow. If empty, it is the one beside this node."""
    half_life_s = export(float, default=0.07, range=(0, 1, 0.01, "suffix:s"))
    """Half of a correction has faded after this long. 0 shows it at once."""
    snap_distance = export(float, default=300.0, range=(0, 2000, 1, "or_greater", "suffix:px"))
    """A larger correction is shown at once."""
