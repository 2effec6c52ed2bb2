"""The one mover, for the server, prediction and bots: a pure function over `World`.

A ray finds the floor under the feet. A capsule, which starts a step's height above them, is kept
out of everything else by pushing it back along its deepest overlap. No body moves sideways by the
capsule's radius in a tick, so none can jump a wall, and sliding needs no second sweep.
"""

from typing import NamedTuple

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, UP, Floats, Mask, Records, dot, length, unit
from constrictor.geometry import Circle
from constrictor.play import body
from constrictor.play.commands import (
    AIM,
    CROUCH,
    FIRE,
    JUMP,
    SPRINT,
    STICK_MAX,
    TURN,
    ahead,
    rightward,
)
from constrictor.rules import Movement
from constrictor.ticks import TICK_S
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

_PUSHES_MAX = 4
_PUSH_MAX_M = 0.2
_SKIN_M = 0.002
_OVERLAP_ALLOWED_M = 0.02


class Terrain(NamedTuple):
    """All of a map that movement depends on."""

    world: World
    play_area: Circle
    water_level_m: float


def move(bodies: Records, commands: Records, terrain: Terrain, rules: Movement) -> Floats:
    """Run one command for each body, in place. Return the speeds of any hard landings."""
    bodies["yaw"], bodies["pitch"] = commands["yaw"], commands["pitch"]
    present = body.is_present(bodies)
    if present.all():
        return _move_present(bodies, commands, terrain, rules)
    landings = np.zeros(len(bodies))
    if present.any():
        movers = body.take(bodies, present)
        landings[present] = _move_present(movers, commands[present], terrain, rules)
        body.put(bodies, present, movers)
    return landings


def _move_present(bodies: Records, commands: Records, terrain: Terrain, rules: Movement) -> Floats:
    start = bodies["position"].astype(np.float64)
    in_sky = bodies["stance"] < body.ON_FOOT
    _crouch(bodies, commands, start, terrain.world)
    velocity = _accelerate(bodies, commands, rules)
    if in_sky.any():
        _open_parachutes(bodies, commands, start, terrain)
    falling_m_per_s = -velocity[:, 1]

    feet = start + velocity * TICK_S
    _stay_inside(feet, terrain.play_area)
    on_floor = _find_floor(start, feet, velocity, bodies["grounded"], terrain.world)
    afloat_m = terrain.water_level_m - figure.SWIM_DEPTH_M
    swimming = feet[:, 1] <= afloat_m
    feet[swimming, 1] = afloat_m
    heights_m = body.heights_m(bodies["crouched"])
    grounded = _keep_out_of_solids(start, feet, velocity, heights_m, on_floor, terrain.world)
    stopped = grounded | swimming
    velocity[stopped, 1] = 0

    bodies["position"], bodies["velocity"] = feet, velocity
    bodies["grounded"], bodies["swimming"] = grounded & ~swimming, swimming
    bodies["stance"][in_sky & stopped] = body.ON_FOOT
    cushioned = in_sky | (feet[:, 1] < terrain.water_level_m - 0.5)
    hard: Mask = grounded & ~cushioned & (falling_m_per_s > rules.safe_landing_m_per_s)
    return np.where(hard, falling_m_per_s, 0.0)


def _touch(feet: Floats, heights_m: Floats, world: World) -> Contacts:
    centres = feet.copy()
    centres[:, 1] += (heights_m + figure.STEP_M) / 2
    return world.touch_capsules(centres, heights_m - figure.STEP_M, figure.RADIUS_M)


def _crouch(bodies: Records, commands: Records, feet: Floats, world: World) -> None:
    stance = bodies["stance"]
    wanted = ((commands["buttons"] & CROUCH) > 0) & (stance == body.ON_FOOT) & ~bodies["swimming"]
    wanted |= stance == body.DOWNED
    rising = (bodies["crouched"] & ~wanted).nonzero()[0]
    if len(rising):
        upright = np.full(len(rising), figure.STANDING_HEIGHT_M)
        wanted[rising] = _touch(feet[rising], upright, world).depth_m > _OVERLAP_ALLOWED_M
    bodies["crouched"] = wanted


def _top_speeds(bodies: Records, commands: Records, rules: Movement) -> Floats:
    buttons, stance = commands["buttons"], bodies["stance"]
    sprinting = ((buttons & (SPRINT | FIRE)) == SPRINT) & (commands["forward"] > 0)
    speeds = np.where(sprinting, rules.sprint_m_per_s, rules.walk_m_per_s)
    careful = ((buttons & AIM) > 0) | (bodies["task"] == body.HEALING)
    speeds[careful] = rules.walk_m_per_s * CAREFUL_SHARE
    speeds[bodies["crouched"]] = rules.crouch_m_per_s
    speeds[bodies["swimming"]] = rules.swim_m_per_s
    if (stance != body.ON_FOOT).any():
        speeds[stance == body.DOWNED] = CRAWL_M_PER_S
        speeds[stance == body.SKYDIVING] = SKYDIVE_M_PER_S
        speeds[stance == body.PARACHUTING] = PARACHUTE_M_PER_S
    return speeds


def _accelerate(bodies: Records, commands: Records, rules: Movement) -> Floats:
    yaw, stance = commands["yaw"], bodies["stance"]
    stick = rightward(yaw) * commands["right"][:, None] + ahead(yaw) * commands["forward"][:, None]
    scale = _top_speeds(bodies, commands, rules) / np.maximum(length(stick), STICK_MAX)
    velocity: Floats = bodies["velocity"].astype(np.float64)
    change = stick * scale[:, None] - velocity * FLAT
    supported = bodies["grounded"] | bodies["swimming"]
    grip = np.where(supported, GROUND_GRIP_M_PER_S2 * TICK_S, AIR_GRIP_M_PER_S2 * TICK_S)
    velocity += change * (grip / np.maximum(length(change), grip))[:, None]

    rise = np.maximum(velocity[:, 1] - GRAVITY_M_PER_S2 * TICK_S, -FALL_MAX_M_PER_S)
    pressed = (commands["buttons"] & ~bodies["buttons"] & JUMP) > 0
    rise[pressed & supported & (stance == body.ON_FOOT)] = rules.jump_m_per_s
    if (in_sky := stance < body.ON_FOOT).any():
        dive = np.maximum(commands["pitch"] / (-TURN / 4), 0) * (commands["forward"] > 0)
        sink = np.where(stance == body.SKYDIVING, SKYDIVE_SINK_M_PER_S, PARACHUTE_SINK_M_PER_S)
        braked = np.minimum(velocity[:, 1] + SKY_BRAKE_M_PER_S2 * TICK_S, -sink * (1 + dive))
        rise = np.where(in_sky, np.maximum(rise, braked), rise)
    velocity[:, 1] = rise
    return velocity


def _open_parachutes(bodies: Records, commands: Records, feet: Floats, terrain: Terrain) -> None:
    rows = (bodies["stance"] == body.SKYDIVING).nonzero()[0]
    below = feet[rows] - UP * PARACHUTE_OPENS_M
    low = (below[:, 1] < terrain.water_level_m) | ~terrain.world.are_clear(feet[rows], below)
    pressed = (commands["buttons"] & ~bodies["buttons"] & JUMP)[rows] > 0
    bodies["stance"][rows[low | pressed]] = body.PARACHUTING


def _stay_inside(feet: Floats, area: Circle) -> None:
    distances, limit_m = area.distances(feet), area.radius_m - figure.RADIUS_M
    for row in (distances > limit_m).nonzero()[0]:
        centre = np.array([area.x, feet[row, 1], area.z])
        feet[row] = centre + (feet[row] - centre) * (limit_m / distances[row])


def _find_floor(
    start: Floats, feet: Floats, velocity: Floats, was_grounded: Mask, world: World
) -> Mask:
    """Put the feet on any floor within a step, up or down. Return who stands on one."""
    descending = velocity[:, 1] <= 0
    clinging = was_grounded & descending
    top, bottom = feet.copy(), feet.copy()
    top[:, 1] = start[:, 1] + (figure.STEP_M + _OVERLAP_ALLOWED_M)
    bottom[:, 1] -= clinging * figure.STEP_M
    fraction, normal = world.cast_rays(top, bottom)
    floor_m = top[:, 1] + (bottom[:, 1] - top[:, 1]) * fraction
    walkable = normal[:, 1] >= figure.WALKABLE_NORMAL_Y
    feet[walkable, 1] = floor_m[walkable]

    # The foot of a slope that is too steep acts as a wall.
    barred = clinging & ~walkable & (fraction < 1) & (floor_m > start[:, 1])
    if barred.any():
        downhill = unit(normal[barred] * FLAT)
        velocity[barred] -= downhill * np.minimum(dot(velocity[barred], downhill), 0)[:, None]
        feet[barred] = start[barred] + velocity[barred] * FLAT * TICK_S
    standing: Mask = (walkable & descending) | barred
    return standing


def _keep_out_of_solids(
    start: Floats, feet: Floats, velocity: Floats, heights_m: Floats, on_floor: Mask, world: World
) -> Mask:
    """Push each capsule free, or else take its move back. Return who is held up."""
    depth_m, normal = _touch(feet, heights_m, world)
    rows = (depth_m > 0).nonzero()[0]
    if not len(rows):
        return on_floor
    descending = velocity[:, 1] <= 0
    support = np.zeros_like(feet)
    depth_m, normal = depth_m[rows], normal[rows]
    for _ in range(_PUSHES_MAX):
        support[rows] += normal
        # On a floor every obstacle is a wall. In the air, an edge underfoot is a perch.
        way = np.where(on_floor[rows, None], unit(normal * FLAT), normal)
        way[~on_floor[rows] & (normal[:, 1] >= figure.WALKABLE_NORMAL_Y)] = UP
        push_m = np.minimum(depth_m / np.maximum(dot(way, normal), 0.1) + _SKIN_M, _PUSH_MAX_M)
        feet[rows] += way * push_m[:, None]
        velocity[rows] -= way * np.minimum(dot(velocity[rows], way), 0)[:, None]
        depth_m, normal = _touch(feet[rows], heights_m[rows], world)
        touching = depth_m > 0
        rows, depth_m, normal = rows[touching], depth_m[touching], normal[touching]
        if not len(rows):
            break
    else:
        # Whoever began the tick inside something may still move, as long as it is not deeper.
        before_m = _touch(start[rows], heights_m[rows], world).depth_m
        jammed = rows[depth_m > np.maximum(before_m, _OVERLAP_ALLOWED_M)]
        feet[jammed], velocity[jammed], support[jammed] = start[jammed], 0, UP
    # Two steep faces that lean together hold a body up as a floor does, so it can jump out.
    held: Mask = on_floor | (descending & (unit(support)[:, 1] >= figure.WALKABLE_NORMAL_Y))
    return held
