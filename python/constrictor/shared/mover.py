"""The one mover, for the server, prediction and bots: a pure function over `World`.

A ray finds the floor under the feet. A capsule, which starts a step's height above them, is kept
out of everything else by pushing it back along its deepest overlap. A fast body takes its
tick in substeps shorter than the capsule's radius, so none can jump a wall, a slope or a ceiling,
and sliding needs no sweep.

`steering` gives each body its velocity. The world answers in batches, so a move is a few loops with
its questions between them.
"""

import math
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Movement
from constrictor.core.arrays import Records
from constrictor.core.ticks import TICK_S
from constrictor.core.vectors import Vector, dot3, moved, unit3
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of
from constrictor.shared import body, body_size, footwork, traits
from constrictor.shared.body import Body
from constrictor.shared.commands import CROUCH, JUMP, Command
from constrictor.shared.steering import (
    FALL_MAX_M_PER_S,
    gravity_m_per_s2,
    is_supported,
    velocity_after,
)
from constrictor.world.layout import VOID_BELOW_M, Layout, Volume
from constrictor.world.queries import Contacts, RayHits, World
from constrictor_kit.arrays import UP, Floats, Ints
from constrictor_kit.geometry import Circle
from constrictor_kit.rows import Row, Span

PARACHUTE_OPENS_M = 45.0
_SUBSTEP_MAX_M = 0.29
"""Under the capsule's radius by more than the overlap allowed. A parachute needs only one."""
_SUBSTEPS_MAX = 16
"""No legal setting needs over four. This bounds the work if a mod sets a velocity of its own."""
_PUSHES_MAX = 4
_PUSH_MAX_M = 0.2
_SKIN_M = 0.002
_OVERLAP_ALLOWED_M = 0.02


class Course(NamedTuple):
    """All of a map that movement depends on."""

    world: World
    play_area: Circle
    water_level_m: float
    launch_volumes: tuple[Volume, ...] = ()
    lowest_floor_m: float = -np.inf
    """A parachute opens above this height even over the void, so that its wearer can steer back."""

    @classmethod
    def of(cls, world: World, layout: Layout) -> "Course":
        pads = tuple(volume for volume in layout.volumes if volume.effect == "launch")
        lowest_floor_m = layout.void_m + VOID_BELOW_M
        return cls(world, layout.play_area, layout.water_level_m, pads, lowest_floor_m)


class Move(Row):
    """What is known so far of one body's substep. The body keeps its position until the end."""

    row: int
    substeps_left: int
    substep_s: float
    feet: Vector
    velocity: Vector
    rise: float
    """The vertical speed before any floor or solid."""
    is_dropping: bool
    is_grounded: bool
    is_swimming: bool
    has_touched: bool
    is_falling: bool
    """As it first touched a solid."""
    support: Vector
    """The sum of the normals that have pushed it."""


_MOVE = dtype_of(Move)


def move(bodies: Records, commands: Records, course: Course, rules: Movement) -> Floats:
    """Run one command for each body, in place. Return the speeds of any hard landings."""
    world, moves, landings = course.world, np.zeros(len(bodies), _MOVE), np.zeros(len(bodies))
    count, rising = _begin(bodies, commands, moves)
    if not count:
        return landings
    moves, askers = moves[:count], np.empty(count, np.intp)
    starts, ends, sizes_m = np.empty((count, 3)), np.empty((count, 3)), np.empty(count)
    if rising:
        upright = np.full(len(rising), body_size.STANDING_HEIGHT_M)
        overlaps_m = _touch(bodies["position"][rising], upright, world).depth_m
        bodies["crouched"][rising] = overlaps_m > _OVERLAP_ALLOWED_M
    reaching, skydivers = _accelerate(bodies, commands, moves, rules, askers, starts, ends)
    if reaching:
        walls = world.cast_rays(starts[:reaching], ends[:reaching])
        _start_mantles(bodies, moves, askers, walls, world, rules)
    if skydivers:
        _open_parachutes(bodies, np.array(skydivers), course)
    while True:
        _advance(bodies, moves, course.play_area, starts, ends)
        _land(bodies, moves, ends, *world.cast_rays(starts, ends), course, askers, starts, sizes_m)
        _keep_out_of_solids(bodies, moves, askers, starts, sizes_m, world)
        if not (count := _finish(bodies, moves, rules, landings)):
            return landings
        moves, starts, ends, sizes_m = moves[:count], starts[:count], ends[:count], sizes_m[:count]


@loop
def _begin(bodies: Span[Body], commands: Span[Command], moves: Span[Move]) -> tuple[int, list[int]]:
    """Turn and crouch. Return how many are there to move, and the rows that would stand up."""
    count, rising = 0, []
    for row in range(len(bodies)):
        one, command = bodies[row], commands[row]
        one.yaw, one.pitch = command.yaw, command.pitch
        traits.count_down(one)
        if one.stance in body.IN_WORLD:
            moves[count].row = row
            count += 1
            may_crouch = one.stance == body.ON_FOOT and not one.swimming
            if (may_crouch and bool(command.buttons & CROUCH)) or one.stance == body.DOWNED:
                one.crouched = True
            elif one.crouched:
                rising.append(row)
    return count, rising


@loop
def _accelerate(
    bodies: Span[Body],
    commands: Span[Command],
    moves: Span[Move],
    rules: Movement,
    askers: Span[int],
    starts: Span[Vector],
    ends: Span[Vector],
) -> tuple[int, list[int]]:
    """Return how many rays feel for a ledge, and the rows of those who are skydiving."""
    reaching, skydivers = 0, []
    for at in range(len(moves)):
        move = moves[at]
        one, command = bodies[move.row], commands[move.row]
        move.is_dropping = one.stance in body.DROPPING
        move.velocity = velocity_after(one, command, rules)
        if is_supported(one):
            one.fall_m_per_s = 0
        elif footwork.is_reaching(one, command, rules):
            knee, hands = footwork.wall_probe(one)
            askers[reaching], starts[reaching], ends[reaching] = at, knee, hands
            reaching += 1
        if one.stance == body.SKYDIVING and command.buttons & ~one.buttons & JUMP:
            one.stance = body.PARACHUTING
        elif one.stance == body.SKYDIVING:
            skydivers.append(move.row)
    return reaching, skydivers


def _start_mantles(
    bodies: Records, moves: Records, askers: Ints, walls: RayHits, world: World, rules: Movement
) -> None:
    for ray, fraction in enumerate(walls.fraction.tolist()):
        if fraction < 1:
            move, wall = moves[askers[ray]], RayHits(fraction, walls.normal[ray])
            one, rise = bodies[move["row"]], max(move["velocity"].item(1), 0)
            coast_m = rise**2 / (2 * gravity_m_per_s2(int(one["extra_gravity"])))
            footwork.start_mantle(one, wall, coast_m, world, rules)


def _open_parachutes(bodies: Records, rows: Ints, course: Course) -> None:
    feet = bodies["position"][rows].astype(float)
    below = feet - UP * PARACHUTE_OPENS_M
    bottom_m = max(course.water_level_m, course.lowest_floor_m)
    low = (below[:, 1] < bottom_m) | ~course.world.are_clear(feet, below)
    bodies["stance"][rows[low]] = body.PARACHUTING


@loop
def _advance(
    bodies: Span[Body], moves: Span[Move], area: Circle, tops: Span[Vector], bottoms: Span[Vector]
) -> None:
    """Move as if nothing were in the way, and aim a ray at any floor within a step, up or down."""
    centre_x, centre_z, limit_m = area.x, area.z, area.radius_m - body_size.RADIUS_M
    for at in range(len(moves)):
        move = moves[at]
        one = bodies[move.row]
        if not move.substeps_left:
            if one.task == body.CLIMBING:
                move.velocity = footwork.climb(one, move.velocity[1])
            way_m = math.sqrt(dot3(move.velocity, move.velocity)) * TICK_S
            move.substeps_left = int(min(way_m / _SUBSTEP_MAX_M, _SUBSTEPS_MAX - 1.0)) + 1
            move.substep_s = TICK_S / move.substeps_left
        move.rise = move.velocity[1]
        x, y, z = moved(one.position, move.velocity, move.substep_s)
        east, south = x - centre_x, z - centre_z
        distance_m = math.sqrt(east * east + south * south)
        if distance_m > limit_m:
            x, z = (
                centre_x + east * (limit_m / distance_m),
                centre_z + south * (limit_m / distance_m),
            )
        move.feet = x, y, z
        tops[at] = x, _step_top_m(one), z
        bottoms[at] = x, y - body_size.STEP_M if one.grounded and move.rise <= 0 else y, z


def _step_top_m(one: Body) -> float:
    return one.position[1] + (body_size.STEP_M + _OVERLAP_ALLOWED_M)


@loop
def _land(
    bodies: Span[Body],
    moves: Span[Move],
    bottoms: Span[Vector],
    fractions: Span[float],
    normals: Span[Vector],
    course: Course,
    askers: Span[int],
    centres: Span[Vector],
    sizes_m: Span[float],
) -> None:
    """Put the feet on the floor that was found, or afloat, and place the capsule above them."""
    afloat_m = course.water_level_m - body_size.SWIM_DEPTH_M
    for at in range(len(moves)):
        move, normal = moves[at], normals[at]
        one = bodies[move.row]
        start, feet, top_m = one.position, move.feet, _step_top_m(one)
        floor_m = top_m + (bottoms[at][1] - top_m) * fractions[at]
        if normal[1] >= body_size.WALKABLE_NORMAL_Y:
            feet, move.is_grounded = (feet[0], floor_m, feet[2]), move.rise <= 0
        elif one.grounded and move.rise <= 0 and fractions[at] < 1 and floor_m > start[1]:
            # The foot of a slope that is too steep acts as a wall.
            move.velocity = _slide(move.velocity, _level(normal))
            feet = moved(start, (move.velocity[0], 0.0, move.velocity[2]), move.substep_s)
            move.is_grounded = True
        move.is_swimming = feet[1] <= afloat_m
        move.feet = feet[0], max(feet[1], afloat_m), feet[2]
        centre, size_m = _capsule(move.feet, body.height_m(one))
        askers[at], centres[at], sizes_m[at] = at, centre, size_m


def _capsule(feet: Vector, height_m: float) -> tuple[Vector, float]:
    """Return its centre, and its size from tip to tip."""
    return (
        feet[0],
        feet[1] + (height_m + body_size.STEP_M) / 2,
        feet[2],
    ), height_m - body_size.STEP_M


def _touch(feet: Floats, heights_m: Floats, world: World) -> Contacts:
    centres, sizes_m = zip(*map(_capsule, feet.tolist(), heights_m.tolist()), strict=True)
    return world.touch_capsules(np.array(centres), np.array(sizes_m), body_size.RADIUS_M)


def _keep_out_of_solids(
    bodies: Records, moves: Records, askers: Ints, centres: Floats, sizes_m: Floats, world: World
) -> None:
    """Push each capsule free, or else take its move back."""
    contacts = world.touch_capsules(centres, sizes_m, body_size.RADIUS_M)
    for _ in range(_PUSHES_MAX):
        if not (count := _push(bodies, moves, *contacts, askers, centres, sizes_m)):
            return
        contacts = world.touch_capsules(centres[:count], sizes_m[:count], body_size.RADIUS_M)
    if len(touching := contacts.depth_m.nonzero()[0]):
        # Whoever began the tick inside something may still move, as long as it is not deeper.
        stuck = body.take(bodies, moves["row"][askers[touching]])
        before_m = _touch(stuck["position"], body.heights_m(stuck["crouched"]), world).depth_m
        deeper = contacts.depth_m[touching] > np.maximum(before_m, _OVERLAP_ALLOWED_M)
        undone = askers[touching[deeper]]
        moves["feet"][undone] = stuck["position"][deeper]
        moves["velocity"][undone], moves["support"][undone] = 0, UP


@loop
def _push(
    bodies: Span[Body],
    moves: Span[Move],
    depths_m: Span[float],
    normals: Span[Vector],
    askers: Span[int],
    centres: Span[Vector],
    sizes_m: Span[float],
) -> int:
    """Push the askers who overlap something. Leave only them in the last three, and count them."""
    count = 0
    for at in range(len(depths_m)):
        if depths_m[at]:
            move, normal = moves[askers[at]], normals[at]
            if not move.has_touched:
                move.has_touched = True
                move.is_falling = not move.is_grounded and move.velocity[1] <= 0
            # On a floor every obstacle is a wall. In the air, an edge underfoot is a perch.
            way = normal
            if move.is_grounded:
                way = _level(normal)
            elif normal[1] >= body_size.WALKABLE_NORMAL_Y:
                way = 0.0, 1.0, 0.0
            push_m = min(depths_m[at] / max(dot3(way, normal), 0.1) + _SKIN_M, _PUSH_MAX_M)
            move.feet, move.velocity = moved(move.feet, way, push_m), _slide(move.velocity, way)
            move.support = moved(move.support, normal, 1.0)
            centre, size_m = _capsule(move.feet, body.height_m(bodies[move.row]))
            askers[count], centres[count], sizes_m[count] = askers[at], centre, size_m
            count += 1
    return count


@loop
def _finish(bodies: Span[Body], moves: Span[Move], rules: Movement, landings: Span[float]) -> int:
    """Give each body its substep. Leave first in `moves` those with more to go, and count them."""
    count = 0
    for at in range(len(moves)):
        move = moves[at]
        one, is_grounded = bodies[move.row], move.is_grounded
        if move.is_falling:
            # Two steep faces that lean together hold a body up as a floor does, so it can jump out.
            x, y, z = move.support
            is_grounded = unit3(x, y, z)[1] >= body_size.WALKABLE_NORMAL_Y
        is_stopped = is_grounded or move.is_swimming
        one.position = move.feet
        one.velocity = move.velocity[0], 0.0 if is_stopped else move.velocity[1], move.velocity[2]
        one.grounded, one.swimming = is_grounded and not move.is_swimming, move.is_swimming
        if move.is_dropping and is_stopped:
            one.stance = body.ON_FOOT
        fall_m_per_s = 0.0 if move.is_dropping else max(-move.rise, float(one.fall_m_per_s))
        if is_stopped:
            one.fall_m_per_s = 0
        elif move.velocity[1] > move.rise:  # Only a solid's blow is kept: a mod may brake a fall.
            one.fall_m_per_s = int(min(fall_m_per_s, FALL_MAX_M_PER_S))
        felt_m_per_s = fall_m_per_s / traits.cushion_of(one)
        if one.grounded and felt_m_per_s > rules.safe_landing_m_per_s:
            landings[move.row] = felt_m_per_s
        if move.substeps_left > 1:
            _carry_on(move, moves[count], one.velocity)
            count += 1
    return count


def _carry_on(move: Move, onward: Move, velocity: Vector) -> None:
    onward.row, onward.is_dropping, onward.velocity = move.row, move.is_dropping, velocity
    onward.substeps_left, onward.substep_s = move.substeps_left - 1, move.substep_s
    onward.is_grounded, onward.has_touched, onward.is_falling = False, False, False
    onward.support = 0.0, 0.0, 0.0


def _level(normal: Vector) -> Vector:
    return unit3(normal[0], normal[1] * 0, normal[2])


def _slide(velocity: Vector, way_out: Vector) -> Vector:
    """Take away the part of a velocity that leads into a surface."""
    return moved(velocity, way_out, -min(dot3(velocity, way_out), 0.0))
