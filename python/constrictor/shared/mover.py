"""The one mover, for the server, prediction and bots: a pure function over `World`.

A ray finds the floor under the feet. A capsule, which starts a step's height above them, is kept
out of everything else by pushing it back along its deepest overlap. No body moves sideways by the
capsule's radius in a tick, so none can jump a wall, and sliding needs no second sweep.
"""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, UP, Floats, Ints, Mask, Records
from constrictor.geometry import Circle
from constrictor.layout import VOID_BELOW_M, Layout, Volume
from constrictor.rules import Movement
from constrictor.shared import body, footwork
from constrictor.shared.commands import (
    AIM,
    COSINE,
    CROUCH,
    FIRE,
    JUMP,
    SINE,
    SPRINT,
    STICK_MAX,
    TURN,
)
from constrictor.ticks import TICK_S
from constrictor.vectors import Vector, dot3, moved, unit3
from constrictor.world import Contacts, World

GRAVITY_M_PER_S2 = 20.0
GROUND_GRIP_M_PER_S2 = 45.0
AIR_GRIP_M_PER_S2 = 9.0
FALL_MAX_M_PER_S = 45.0
CRAWL_M_PER_S = 1.2
CAREFUL_SHARE = 0.65
"""Of walking speed, while aiming or healing."""
SKYDIVE_M_PER_S = 19.0
SKYDIVE_SINK_M_PER_S = 22.0
PARACHUTE_M_PER_S = 11.0
PARACHUTE_SINK_M_PER_S = 6.5
PARACHUTE_OPENS_M = 45.0
SKY_BRAKE_M_PER_S2 = 45.0

_GRIP_M_PER_S = np.array([AIR_GRIP_M_PER_S2, GROUND_GRIP_M_PER_S2]) * TICK_S
_STANCE_M_PER_S = np.zeros(body.DOWNED + 1)
_STANCE_M_PER_S[[body.SKYDIVING, body.PARACHUTING]] = SKYDIVE_M_PER_S, PARACHUTE_M_PER_S
_STANCE_M_PER_S[body.DOWNED] = CRAWL_M_PER_S
_PUSHES_MAX = 4
_PUSH_MAX_M = 0.2
_SKIN_M = 0.002
_OVERLAP_ALLOWED_M = 0.02


class Terrain(NamedTuple):
    """All of a map that movement depends on."""

    world: World
    play_area: Circle
    water_level_m: float
    launch_volumes: tuple[Volume, ...] = ()
    lowest_floor_m: float = -np.inf
    """A parachute opens above this height even over the void, so that its wearer can steer back."""

    @classmethod
    def of(cls, world: World, layout: Layout) -> "Terrain":
        pads = tuple(volume for volume in layout.volumes if volume.effect == "launch")
        lowest_floor_m = layout.void_m + VOID_BELOW_M
        return cls(world, layout.play_area, layout.water_level_m, pads, lowest_floor_m)


def move(bodies: Records, commands: Records, terrain: Terrain, rules: Movement) -> Floats:
    """Run one command for each body, in place. Return the speeds of any hard landings."""
    bodies["yaw"], bodies["pitch"] = commands["yaw"], commands["pitch"]
    rows = body.is_present(bodies).nonzero()[0]
    if len(rows) == len(bodies):
        return _move_present(bodies, commands, terrain, rules)
    landings = np.zeros(len(bodies))
    if len(rows):
        movers = body.take(bodies, rows)
        landings[rows] = _move_present(movers, commands.take(rows), terrain, rules)
        body.put(bodies, rows, movers)
    return landings


def _move_present(bodies: Records, commands: Records, terrain: Terrain, rules: Movement) -> Floats:
    start, velocity = bodies["position"].astype(float), bodies["velocity"].astype(float)
    # Columns of whole machine words: numpy is slow on the packed fields themselves.
    stance, buttons = bodies["stance"].astype(np.intp), commands["buttons"].astype(np.intp)
    pressed = buttons & ~bodies["buttons"].astype(np.intp)
    jumps = (pressed & JUMP).nonzero()[0]
    fliers = body.is_dropping(stance).nonzero()[0]
    _crouch(bodies, stance, buttons, start, terrain.world)
    supported = bodies["grounded"] | bodies["swimming"]
    for row in (pressed & CROUCH).nonzero()[0].tolist():
        footwork.start_slide(bodies[row], velocity[row], rules)
        bodies["velocity"][row] = velocity[row]
    _steer(velocity, commands, _top_speeds(bodies, commands, stance, buttons, rules), supported)
    rise = np.maximum(velocity[:, 1] - GRAVITY_M_PER_S2 * TICK_S, -FALL_MAX_M_PER_S)
    for row in jumps.tolist():
        if supported[row] and stance[row] == body.ON_FOOT:
            rise[row] = rules.jump_m_per_s
    if sliders := bodies["slide_ticks"].nonzero()[0].tolist():
        footwork.slide(bodies, sliders, velocity, rules)
    if len(airborne := (~supported).nonzero()[0]) > len(fliers) and rules.mantle_m:
        forward = commands["forward"]
        rows = [
            r for r in airborne.tolist() if stance.item(r) == body.ON_FOOT and forward.item(r) > 0
        ]
        footwork.start_mantles(bodies, rows, buttons, rise, GRAVITY_M_PER_S2, terrain.world, rules)
    for row in (bodies["task"] == body.CLIMBING).nonzero()[0].tolist():
        rise[row] = footwork.climb(bodies[row], velocity[row], rise[row])
    if len(fliers):
        braked = _brake(velocity[fliers, 1], stance[fliers], commands.take(fliers))
        rise[fliers] = np.maximum(rise[fliers], braked)
        _open_parachutes(bodies, jumps, start, terrain)
    velocity[:, 1] = rise

    feet = start + velocity * TICK_S
    _stay_inside(feet, terrain.play_area)
    grounded = _find_floor(start, feet, velocity, bodies["grounded"], terrain.world)
    afloat_m = terrain.water_level_m - figure.SWIM_DEPTH_M
    swimming = feet[:, 1] <= afloat_m
    feet[:, 1][swimming] = afloat_m
    heights_m = body.heights_m(bodies["crouched"])
    _keep_out_of_solids(start, feet, velocity, heights_m, grounded, terrain.world)
    stopped = grounded | swimming
    velocity[:, 1][stopped] = 0

    bodies["position"], bodies["velocity"] = feet, velocity
    bodies["grounded"], bodies["swimming"] = grounded & ~swimming, swimming
    if len(fliers):
        bodies["stance"][fliers[stopped[fliers]]] = body.ON_FOOT
    landings = np.zeros(len(bodies))
    for row in (grounded & (rise < -rules.safe_landing_m_per_s)).nonzero()[0].tolist():
        cushioned = body.is_dropping(stance[row]) or feet[row, 1] < terrain.water_level_m - 0.5
        landings[row] = 0 if cushioned else -rise[row]
    return landings


def _touch(feet: Floats, heights_m: Floats, world: World) -> Contacts:
    centres = feet.copy()
    centres[:, 1] += (heights_m + figure.STEP_M) / 2
    return world.touch_capsules(centres, heights_m - figure.STEP_M, figure.RADIUS_M)


def _crouch(bodies: Records, stance: Ints, buttons: Ints, feet: Floats, world: World) -> None:
    wanted = (buttons & CROUCH).astype(bool) & (stance == body.ON_FOOT) & ~bodies["swimming"]
    wanted |= stance == body.DOWNED
    rising = (bodies["crouched"] & ~wanted).nonzero()[0]
    if len(rising):
        upright = np.full(len(rising), figure.STANDING_HEIGHT_M)
        wanted[rising] = _touch(feet[rising], upright, world).depth_m > _OVERLAP_ALLOWED_M
    bodies["crouched"] = wanted


def _top_speeds(
    bodies: Records, commands: Records, stance: Ints, buttons: Ints, rules: Movement
) -> Floats:
    speeds = np.empty(len(bodies))
    speeds[:] = rules.walk_m_per_s
    sprinting = ((buttons & (SPRINT | FIRE)) == SPRINT) & (commands["forward"] > 0)
    speeds[sprinting] = rules.sprint_m_per_s
    careful = (buttons & AIM).astype(bool) | (bodies["task"] == body.HEALING)
    speeds[careful] = rules.walk_m_per_s * CAREFUL_SHARE
    speeds[bodies["crouched"]] = rules.crouch_m_per_s
    speeds[bodies["swimming"]] = rules.swim_m_per_s
    off_foot = stance != body.ON_FOOT
    speeds[off_foot] = _STANCE_M_PER_S.take(stance[off_foot])
    return speeds


def _steer(velocity: Floats, commands: Records, top_speeds: Floats, supported: Mask) -> None:
    """Bring the level part of each velocity toward the stick's, as far as grip allows."""
    yaw = commands["yaw"].astype(np.intp)
    sine, cosine = SINE.take(yaw), COSINE.take(yaw)
    right, back = commands["right"].astype(float), -commands["forward"].astype(float)
    east, south = cosine * right + sine * back, cosine * back - sine * right
    scale = top_speeds / np.maximum(np.sqrt(east * east + south * south), STICK_MAX)
    eastward, southward = velocity[:, 0], velocity[:, 2]
    east, south = east * scale - eastward, south * scale - southward
    grip = _GRIP_M_PER_S.take(supported, mode="clip")
    share = grip / np.maximum(np.sqrt(east * east + south * south), grip)
    eastward += east * share
    southward += south * share


def _brake(rise: Floats, stance: Ints, commands: Records) -> Floats:
    """Return the vertical speed that the air holds each flier to."""
    dive = np.maximum(commands["pitch"] / (-TURN / 4), 0) * (commands["forward"] > 0)
    sink = np.where(stance == body.SKYDIVING, SKYDIVE_SINK_M_PER_S, PARACHUTE_SINK_M_PER_S)
    braked: Floats = np.minimum(rise + SKY_BRAKE_M_PER_S2 * TICK_S, -sink * (1 + dive))
    return braked


def _open_parachutes(bodies: Records, jumps: Ints, feet: Floats, terrain: Terrain) -> None:
    stance = bodies["stance"]
    stance[jumps[stance[jumps] == body.SKYDIVING]] = body.PARACHUTING
    if len(rows := (stance == body.SKYDIVING).nonzero()[0]):
        below = feet[rows] - UP * PARACHUTE_OPENS_M
        bottom_m = max(terrain.water_level_m, terrain.lowest_floor_m)
        low = (below[:, 1] < bottom_m) | ~terrain.world.are_clear(feet[rows], below)
        stance[rows[low]] = body.PARACHUTING


def _stay_inside(feet: Floats, area: Circle) -> None:
    distances, limit_m = area.distances(feet), area.radius_m - figure.RADIUS_M
    for row in (distances > limit_m).nonzero()[0].tolist():
        centre = np.array([area.x, feet[row, 1], area.z])
        feet[row] = centre + (feet[row] - centre) * (limit_m / distances[row])


def _find_floor(
    start: Floats, feet: Floats, velocity: Floats, was_grounded: Mask, world: World
) -> Mask:
    """Put the feet on any floor within a step, up or down. Return who stands on one."""
    descending = velocity[:, 1] <= 0
    clinging = was_grounded & descending
    top_m = start[:, 1] + (figure.STEP_M + _OVERLAP_ALLOWED_M)
    bottom_m = feet[:, 1] - clinging.astype(float) * figure.STEP_M
    top, bottom = feet.copy(), feet.copy()
    top[:, 1], bottom[:, 1] = top_m, bottom_m
    fraction, normal = world.cast_rays(top, bottom)
    floor_m = top_m + (bottom_m - top_m) * fraction
    walkable = normal[:, 1] >= figure.WALKABLE_NORMAL_Y
    feet[:, 1][walkable] = floor_m[walkable]
    standing: Mask = walkable & descending

    # The foot of a slope that is too steep acts as a wall.
    for row in (clinging & ~walkable).nonzero()[0].tolist():
        if fraction[row] < 1 and floor_m[row] > start[row, 1]:
            velocity[row] = _slide(velocity[row].tolist(), _level(normal[row].tolist()))
            feet[row], standing[row] = start[row] + velocity[row] * FLAT * TICK_S, True
    return standing


def _keep_out_of_solids(
    start: Floats, feet: Floats, velocity: Floats, heights_m: Floats, held: Mask, world: World
) -> None:
    """Push each capsule free, or else take its move back. Add to `held` whom the solids hold up."""
    depths_m, normals = _touch(feet, heights_m, world)
    rows = depths_m.nonzero()[0]
    if not len(rows):
        return
    depths_m, normals = depths_m.take(rows), normals.take(rows, 0)
    supports: dict[int, Vector] = dict.fromkeys(rows.tolist(), (0.0, 0.0, 0.0))
    falling = [row for row in supports if not held[row] and velocity[row, 1] <= 0]
    for _ in range(_PUSHES_MAX):
        for row, depth_m, normal in zip(
            rows.tolist(), depths_m.tolist(), normals.tolist(), strict=True
        ):
            # On a floor every obstacle is a wall. In the air, an edge underfoot is a perch.
            is_perch = normal[1] >= figure.WALKABLE_NORMAL_Y
            way = _level(normal) if held[row] else (0.0, 1.0, 0.0) if is_perch else normal
            push_m = min(depth_m / max(dot3(way, normal), 0.1) + _SKIN_M, _PUSH_MAX_M)
            feet[row] = moved(feet[row].tolist(), way, push_m)
            velocity[row] = _slide(velocity[row].tolist(), way)
            supports[row] = moved(supports[row], normal, 1)
        depths_m, normals = _touch(feet.take(rows, 0), heights_m.take(rows), world)
        if not len(touching := depths_m.nonzero()[0]):
            break
        rows, depths_m, normals = rows[touching], depths_m[touching], normals.take(touching, 0)
    else:
        # Whoever began the tick inside something may still move, as long as it is not deeper.
        before_m = _touch(start[rows], heights_m[rows], world).depth_m
        for row in rows[depths_m > np.maximum(before_m, _OVERLAP_ALLOWED_M)].tolist():
            feet[row], velocity[row], supports[row] = start[row], 0, (0.0, 1.0, 0.0)
    # Two steep faces that lean together hold a body up as a floor does, so it can jump out.
    for row in falling:
        held[row] = unit3(*supports[row])[1] >= figure.WALKABLE_NORMAL_Y


def _level(normal: Vector) -> Vector:
    return unit3(normal[0], normal[1] * 0, normal[2])


def _slide(velocity: Vector, way_out: Vector) -> Vector:
    """Take away the part of a velocity that leads into a surface."""
    return moved(velocity, way_out, -min(dot3(velocity, way_out), 0.0))
