"""People are drawn where they can be hit, and weapons aim where the screen's centre is."""

import dataclasses
import itertools
import math

import numpy as np
import pytest

from constrictor.client.remote_players import AVATAR
from constrictor.client.view import View
from constrictor.config.rules_file import make_rules
from constrictor.core.arrays import unit
from constrictor.interface.palette import colours
from constrictor.presentation import outfits, poses, skeleton
from constrictor.presentation.animator import Animator
from constrictor.presentation.director import Director
from constrictor.presentation.handling import Handling
from constrictor.shared import body, body_size, hitboxes
from constrictor.shared.commands import AIM
from constrictor.shared.events import Standing
from constrictor.testing.box_world import BoxWorld, flat_layout
from tools.artmaker import person, props, weapons
from tools.artmaker.model import GLOW, Facets, Model, build

FRAME_S = 1 / 60


def new_view(stance=body.ON_FOOT, rules=None):
    view = View(flat_layout(), "royale", make_rules(rules or {}), player=0)
    view.phase, view.body["stance"], view.body["grounded"] = "playing", stance, True
    return view


def everyone_on_foot():
    """One avatar for each mix of crouch, task, speed and pitch, each facing its own way."""
    mixes = list(itertools.product((0, 1), range(6), (0, 2.4, 7.2), (-1.5, 0, 1.5)))
    avatars = np.zeros(len(mixes), AVATAR)
    avatars["crouched"], avatars["task"], speeds, avatars["pitch_rad"] = np.array(mixes).T
    avatars["player"] = avatars["yaw_rad"] = np.arange(len(mixes))
    avatars["velocity"][:, 0], avatars["position"] = speeds, (40, 7, -90)
    avatars["stance"], avatars["grounded"] = body.ON_FOOT, True
    return avatars


def skinned(model, bones):
    """Bend a model as person.gdshader does. Returns its corners and their bones."""
    surface = model.surface()
    numbers = surface.tags[:, 0].astype(int)
    origin, up, side = bones[numbers].transpose(1, 0, 2)
    up = unit(up)
    back = unit(np.cross(side, up))
    x, y, z = surface.vertices.T[..., None]
    return origin + x * np.cross(up, back) + y * up + z * back, numbers


@pytest.mark.parametrize("grip", [poses.FISTS, poses.ONE_HANDED, poses.TWO_HANDED])
def test_shots_at_a_drawn_head_and_chest_strike_those_hit_boxes(grip):
    avatars, poser = everyone_on_foot(), poses.Poser(make_rules().movement)
    count, heights_m = len(avatars), body.heights_m(avatars["crouched"])
    for frame in range(40):
        poser.flinch(frame)
        bones = poser.pose(avatars, np.full(count, grip), FRAME_S).bones
        heads, hips = bones[:, skeleton.HEAD, 0], bones[:, skeleton.TORSO, 0]
        assert np.linalg.norm(heads - body.eyes(avatars), axis=1).max() < 0.06
        directions = np.tile([math.cos(frame), 0, math.sin(frame)], (count, 1))
        for aim, is_head in ((heads, True), ((heads + hips) / 2, False)):
            starts = aim - 20 * directions
            assert np.isfinite(hitboxes.first_strikes_m(starts, directions, avatars)).all()
            for ray in zip(starts, directions, avatars["position"], heights_m, strict=True):
                distance_m, headshot = hitboxes.strike_one(*ray)
                assert math.isfinite(distance_m) and headshot == is_head


@pytest.mark.parametrize("easts_m", [(5, 9), (9, 5)])
def test_a_tracer_ends_at_the_nearest_player_in_its_way(easts_m):
    avatars = np.zeros(2, AVATAR)
    avatars["position"][:, 0] = easts_m
    starts, directions = (
        np.tile([0.0, 1, 0], (3, 1)),
        np.array([[1.0, 0, 0], [-1, 0, 0], [0, 0, 1]]),
    )
    reaches_m = hitboxes.first_strikes_m(starts, directions, avatars)
    assert reaches_m == pytest.approx([5 - body_size.TORSO_RADIUS_M, math.inf, math.inf])


def test_the_knocked_down_sit_on_the_ground_and_sliders_lean_back_inside_their_hit_boxes():
    avatars = everyone_on_foot()[[55, 55, 61]]
    avatars["player"], avatars["yaw_rad"], avatars["position"] = range(3), 0, 0
    avatars["stance"][1] = body.DOWNED
    bones = poses.Poser(make_rules().movement).pose(avatars, np.zeros(3, int), 0).bones
    heads, hips = bones[:, skeleton.HEAD, 0], bones[:, skeleton.TORSO, 0]
    crouching, downed, sliding = hips
    assert downed[1] < 0.25 and crouching[2] > 0 > sliding[2]
    assert np.linalg.norm(heads - body.eyes(avatars), axis=1).max() < body_size.HEAD_RADIUS_M
    assert np.abs((heads + hips)[:, 2] / 2).max() < body_size.TORSO_RADIUS_M


def test_a_standing_person_is_the_size_of_the_hit_boxes():
    avatars = everyone_on_foot()[1:2]
    bones = poses.Poser().pose(avatars, np.array([poses.FISTS]), 0).bones[0]
    corners, numbers = skinned(build(person.body), bones)
    corners -= avatars["position"]
    assert corners[:, 1].min() == pytest.approx(0, abs=0.02)
    assert corners[:, 1].max() == pytest.approx(body_size.STANDING_HEIGHT_M, abs=0.03)
    head, torso = corners[numbers == skeleton.HEAD], corners[numbers == skeleton.TORSO]
    assert np.ptp(head, axis=0) == pytest.approx(2 * body_size.HEAD_RADIUS_M, abs=0.06)
    assert (np.hypot(torso[:, 0], torso[:, 2]) < body_size.TORSO_RADIUS_M).mean() > 0.85


def test_limbs_keep_their_length_in_every_state_that_the_wire_can_carry():
    random, avatars = np.random.default_rng(1), np.zeros(250, AVATAR)
    avatars["player"], poser = np.arange(250), poses.Poser(make_rules().movement)
    for _ in range(60):
        for field, limit in (("stance", 8), ("task", 9), ("pitch_rad", 2), ("yaw_rad", 7)):
            avatars[field] = random.uniform(0, limit, 250)
        for flag in ("crouched", "grounded", "swimming", "aiming"):
            avatars[flag] = random.integers(2, size=250)
        avatars["velocity"] = random.normal(size=(250, 3)) * random.choice([0, 5, 500])
        bones = poser.pose(avatars, random.integers(3, size=250), random.choice([0, 0.02, 2])).bones
        assert np.isfinite(bones).all()
        shins = bones[:, skeleton.SHIN, 0] - bones[:, skeleton.FOOT, 0]
        arms = bones[:, skeleton.UPPER_ARM, 0] - bones[:, skeleton.FOREARM, 0]
        assert np.linalg.norm(shins, axis=1) == pytest.approx(skeleton.SHIN_M, abs=1e-3)
        assert np.linalg.norm(arms, axis=1) == pytest.approx(skeleton.UPPER_ARM_M, abs=1e-3)


def test_a_runner_strides_and_makes_steps_and_one_who_stands_does_neither():
    avatars, poser = everyone_on_foot()[[1, 7]], poses.Poser()
    frames = [poser.pose(avatars, np.zeros(2, int), FRAME_S) for _ in range(60)]
    standing_m, running_m = np.ptp(
        [posed.bones[:, skeleton.FOOT, 0, 0] for posed in frames], axis=0
    )
    assert standing_m < 0.01 and running_m > 0.6
    assert np.sum([posed.stepped for posed in frames], axis=0).tolist() in ([0, 3], [0, 4])


@pytest.mark.parametrize("frames_per_s", [10, 60, 240])
def test_blended_limbs_move_in_every_frame_and_never_leave_their_owner(frames_per_s):
    avatars, animator, feet, steps = everyone_on_foot()[[7]], Animator(), [], 0
    for frame in range(2 * frames_per_s):
        avatars["position"][0, 0] += 7.2 / frames_per_s
        avatars["player"] = frame >= frames_per_s  # Another player takes the row.
        posed = animator.pose(avatars, np.zeros(1, int), 1 / frames_per_s)
        assert np.linalg.norm(posed.bones[:, skeleton.HEAD, 0] - body.eyes(avatars)) < 0.06
        feet.append(posed.bones[0, skeleton.FOOT, 0] - avatars["position"][0])
        steps += posed.stepped[0]
    moves_m = np.linalg.norm(np.diff(feet[frames_per_s * 6 // 5 :], axis=0), axis=1)
    assert 0 < moves_m.min() <= moves_m.max() < 9 / frames_per_s
    assert steps in (6, 7, 8)


def test_limbs_stay_with_their_owners_as_others_come_and_go():
    everyone, animator = everyone_on_foot()[[0, 60, 3, 90]], Animator()
    for rows in ([0, 1, 2], [1, 2], [2], [], [2, 3], [3], [0, 3]):
        avatars = everyone[rows]
        heads = animator.pose(avatars, np.zeros(len(rows), int), 0.001).bones[:, skeleton.HEAD, 0]
        assert heads == pytest.approx(body.eyes(avatars), abs=0.06)


def test_models_face_outward():
    mirrored = Model()
    with mirrored.on_both_sides():
        mirrored.rod((1, 0, 0), (2, 1, 0), 0.1, 0xFFFFFF)
    rifle = weapons.MODELS["rifle"]().frame
    for model in (build(person.body), build(props.plane), rifle, mirrored):
        surface = model.surface()
        a, b, c = surface.vertices.reshape(-1, 3, 3).transpose(1, 0, 2)
        clockwise = np.cross(c - a, b - a)
        assert (np.vecdot(clockwise, surface.normals[::3]) >= 0).all()
        assert np.vecdot(clockwise, a).sum() > 0, "its volume is negative"


@pytest.mark.parametrize("model", weapons.MODELS)
def test_aiming_puts_the_bead_and_nothing_else_on_the_middle_of_the_screen(model):
    view, number = new_view(rules={"weapons": {"pistol": {"model": model}}}), 1
    view.body["weapons"][0], view.body["buttons"], view.body["velocity"] = number, AIM, (3, 0, 0)
    parts = weapons.MODELS[model]()
    handling = Handling({model: parts}.get)
    for frame in range(30):
        hold = handling.hold(view, 0.02 * frame, 0, FRAME_S)
    assert hold.zoom == pytest.approx(view.armoury.weapons[number].zoom)
    assert hold.right[3:] == pytest.approx([0, 0, 0], abs=1e-9)

    both = zip(parts.frame.surface(), parts.magazine.surface(), strict=True)
    surface = Facets(*map(np.concatenate, both))
    triangles = (surface.vertices + np.array(hold.right[:3]) - (1e-5, 2e-5, 0)).reshape(-1, 3, 3)
    x, y = triangles[..., 0], triangles[..., 1]
    sides = x * np.roll(y, 1, axis=1) - y * np.roll(x, 1, axis=1)
    (crossed,) = ((sides > 0).all(axis=1) | (sides < 0).all(axis=1)).nonzero()
    nearest = 3 * crossed[triangles[crossed, :, 2].mean(axis=1).argmax()]
    assert surface.tags[nearest, 1] == GLOW >> 24
    assert surface.colours[nearest, :3] == pytest.approx((1, 0.23, 0.19), abs=0.01)


@pytest.mark.parametrize("stance", [body.PARACHUTING, body.DOWNED])
def test_a_third_person_camera_stays_clear_of_a_room_s_walls(stance):
    walls = [((-9, 0, -9), (-0.4, 9, 9)), ((2, 0, -9), (9, 9, 9)), ((-9, 2.6, -9), (9, 9, 9))]
    world, view = BoxWorld(walls), new_view(stance)
    director, reaches_m = Director(world), []
    for frame in range(400):
        shot = director.frame(view, 0.05 * frame, 1.5 * math.sin(0.13 * frame), None, FRAME_S)
        x, y, z = shot.position
        assert min(x + 0.4, 2 - x, y, 2.6 - y) > 0.22, "the near plane's corners reach this far"
        reaches_m.append(math.hypot(x, z))
    assert max(reaches_m) > 1


def test_the_lobby_s_camera_looks_down_at_a_level_that_lies_below_the_origin():
    layout = dataclasses.replace(flat_layout(spawns=[(0, -90, 0)]), top_m=-80)
    view = View(layout, "royale", make_rules(), player=0)
    assert Director(BoxWorld([])).frame(view, 0, 0, None, FRAME_S).pitch_rad < 0


@pytest.mark.parametrize("colour_blind", [False, True])
@pytest.mark.parametrize("teams", [2, 12])
def test_no_rival_wears_anything_like_the_allies_colour(colour_blind, teams):
    view = new_view()
    view.standings = {p: Standing(p, p % teams, 0, 0, 0, 0, 0) for p in range(24)}
    jackets = outfits.dress(view, colour_blind)[:24, 0]
    gaps = np.linalg.norm(jackets - colours(colour_blind).ally, axis=1)
    allies = np.arange(24) % teams == 0
    assert (gaps[allies] == 0).all() and gaps[~allies].min() > 0.35
