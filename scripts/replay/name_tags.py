"""Names over the nearest players, walls or no walls. A replay has nothing to hide."""

import numpy as np

from constrictor.client.view import View
from constrictor_kit.arrays import UP, length
from godot import HORIZONTAL_ALIGNMENT_CENTER, Camera3D, Control, Label, Vector2, Vector3, exposed

TAGS_MAX = 20
_OVERHEAD_M = 2.15
_TAG_SIZE = Vector2(240, 20)


@exposed
class NameTags(Control):
    def _ready(self) -> None:
        self._labels = [Label() for _ in range(TAGS_MAX)]
        for label in self._labels:
            label.theme_type_variation, label.size = "HudSmall", _TAG_SIZE
            label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
            self.add_child(label)

    def present(self, view: View, camera: Camera3D, *, with_subject: bool) -> None:
        avatars, pose = view.avatars, camera.global_transform
        heads = avatars["position"] + UP * _OVERHEAD_M
        offsets = heads - tuple(pose.origin)
        distances_m = length(offsets)
        is_ahead = offsets @ np.array(tuple(pose.basis.z)) < -0.5 * distances_m - camera.near
        # Teammates of the subject are named by the HUD.
        unnamed = [
            with_subject if player == view.subject else not view.is_ally(player)
            for player in avatars["player"].tolist()
        ]
        shown = is_ahead & np.array(unnamed, bool) & (distances_m < view.rules.server.sight_m)
        rows = sorted(shown.nonzero()[0].tolist(), key=distances_m.__getitem__)
        for index, label in enumerate(self._labels):
            label.visible = index < len(rows) and view.phase == "playing"
            if label.visible:
                place = camera.unproject_position(Vector3(*heads[rows[index]].tolist()))
                label.text = view.name_of(int(avatars["player"][rows[index]]))
                label.position = place - Vector2(_TAG_SIZE.x / 2, _TAG_SIZE.y)
