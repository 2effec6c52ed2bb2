"""Lag compensation: a shot is judged against what the shooter was looking at."""

import math
from typing import Any

import godot
from addons.constrictor_kit.netcode.authority_side import AuthoritySide
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.replication import replication_of
from addons.constrictor_kit.network_clock import NetworkClock
from addons.constrictor_kit.predicted_body import PredictedBody
from addons.constrictor_kit.rewind_hitbox import REWIND_MAX_S
from constrictor_kit.timed import SECOND_US, microseconds
from godot import RID, CollisionObject3D, Node, Node3D, Vector3, export, exposed

_USUAL_REWIND_S = 0.2


@exposed(global_name=True, icon="icons/lag_compensator.svg", tool=True)
class LagCompensator(NetcodeMember, Node3D):
    """Casts rays at RewindHitbox nodes, as they were on the shooter's screen.

    Put it in the level or in the player: it uses only its world.
    """

    clock = export(NetworkClock)
    """Only for `get_view_time`."""
    collision_mask = export(int, default=1, hint=godot.PROPERTY_HINT_LAYERS_3D_PHYSICS)
    """What stops a shot. Walls are not rewound. A body with hit boxes is hit only through those."""
    rewind_max_s = export(float, default=0.6, range=(0, REWIND_MAX_S, 0.01, "suffix:s"))
    """The furthest back that a shot is judged. A player who lags more must lead the target."""

    def cast_ray(self, from_: Vector3, to: Vector3, shooter: Node | None = None) -> dict[str, Any]:
        """Answer as `intersect_ray` does, plus `hitbox`, which is null for a wall.

        Call it within the shooter's `_simulate`. Anywhere else, it tests the present. The shooter
        is never hit. On a client it tests what is drawn, which is good for effects.
        """
        if not (from_.is_finite() and to.is_finite()) or from_ == to:
            return {}
        replication = self.replication or replication_of(self)
        time_us, shooter = self._moment_us(shooter), _moved_by(shooter)
        best, struck, normal = math.inf, None, Vector3()
        for hitbox in replication.hitboxes:
            if (
                hitbox.body != shooter
                and (met := hitbox.meet(from_, to, time_us))
                and met[0] < best
                and hitbox.get_world_3d() == self.get_world_3d()
            ):
                (best, normal), struck = met, hitbox
        point = from_.lerp(to, best) if struck else to
        bodies = {shooter, *(hitbox.body for hitbox in replication.hitboxes)}
        if wall := self._cast_at_walls(from_, point, bodies):
            return wall | {"hitbox": None}
        if struck is None:
            return {}
        body = struck.body
        return {
            "position": point,
            "normal": normal,
            "face_index": -1,
            "collider": body,
            "collider_id": body.get_instance_id(),
            "rid": body.get_rid() if isinstance(body, CollisionObject3D) else RID(),
            "shape": 0,
            "hitbox": struck,
        }

    def get_rewind(self, shooter: Node) -> float:
        """Within the shooter's `_simulate`, return how many seconds old its view of others is."""
        if (time_us := self._moment_us(shooter)) is None or not self.replication:
            return 0.0
        return (self.replication.time.now_us - time_us) / SECOND_US

    def get_view_time(self, shooter: Node) -> float:
        """Return the moment of `get_rewind` as a time on `clock`."""
        return self.time_on(self.clock) - self.get_rewind(shooter)

    def _moment_us(self, shooter: Node | None) -> int | None:
        replication = self.replication
        if not (replication and isinstance(side := replication.side, AuthoritySide)):
            return None
        if (time_us := side.moment_seen_us(_moved_by(shooter))) is None:
            return None
        return max(
            time_us, replication.time.now_us - microseconds(min(self.rewind_max_s, REWIND_MAX_S))
        )

    def _cast_at_walls(self, start: Vector3, end: Vector3, bodies: set[Any]) -> dict[str, Any]:
        query = godot.PhysicsRayQueryParameters3D.create(start, end, self.collision_mask)
        space, passed = self.get_world_3d().direct_space_state, []
        while (hit := space.intersect_ray(query)) and hit["collider"] in bodies - {None}:
            passed.append(hit["rid"])
            query.exclude = passed
        return hit

    def _get_configuration_warnings(self) -> list[str]:
        found = []
        if not self.collision_mask:
            found.append("Collision Mask is empty, so shots go through every wall.")
        if self.rewind_max_s < _USUAL_REWIND_S:
            found.append(
                f"Most players' views are older than Rewind Max. Use {_USUAL_REWIND_S:g} s or more."
            )
        return found


def _moved_by(shooter: Node | None) -> Node | None:
    return shooter.get_parent() if isinstance(shooter, PredictedBody) else shooter
