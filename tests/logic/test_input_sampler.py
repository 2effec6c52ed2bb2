"""From held and tapped actions to Commands; rebinding; and what Host asks of its server."""

import math
import tomllib
from types import SimpleNamespace

import numpy as np
import pytest

from constrictor.config.command_line import parse
from constrictor.config.rules_file import make_rules
from constrictor.interface.bindings import in_force, rebind
from constrictor.interface.hosting import HostPlan
from constrictor.interface.input_sampler import InputSampler
from constrictor.interface.settings import Settings
from constrictor.shared import body
from constrictor.shared.commands import (
    AIM,
    CROUCH,
    DROP,
    FIRE,
    FRAG,
    JUMP,
    PITCH_MAX,
    SPRINT,
    STICK_MAX,
)


def run(sampler, ticks, field="buttons", weapons=(1, 0, 2), slot=0):
    view = SimpleNamespace(body=np.zeros(1, body.BODY)[0])
    view.body["weapons"], view.body["slot"] = weapons, slot
    return [int(sampler.command(view)[field][0]) for _ in range(ticks)]


def tap(sampler, action):
    sampler.hold(action, 1)
    sampler.hold(action, 0)


def test_a_press_shorter_than_a_tick_is_not_lost():
    sampler = InputSampler()
    tap(sampler, "fire")
    assert run(sampler, 3) == [FIRE, 0, 0]
    tap(sampler, "forward")
    assert run(sampler, 2, "forward") == [STICK_MAX, 0]


def test_each_press_within_one_frame_is_a_press_of_its_own():
    sampler = InputSampler()
    sampler.hold("jump", 1)
    assert run(sampler, 2) == [JUMP, JUMP]
    sampler.hold("jump", 0)
    tap(sampler, "jump")
    sampler.hold("jump", 1)
    assert run(sampler, 5) == [0, JUMP, 0, JUMP, JUMP]


def test_presses_cannot_pile_up():
    sampler = InputSampler()
    for _ in range(1000):
        tap(sampler, "jump")
    assert sum(run(sampler, 100)) == 3 * JUMP


def test_releasing_everything_stops_the_player():
    sampler = InputSampler()
    for action in ("forward", "fire", "slot_3", "look_left"):
        sampler.hold(action, 1)
    sampler.release_all()
    sampler.turn_by_stick(1)
    assert [run(sampler, 1, field) for field in ("buttons", "forward", "slot", "yaw")] == [[0]] * 4


@pytest.mark.parametrize("frames", [1, 7, 240])
def test_the_same_travel_turns_alike_at_any_frame_rate(frames):
    mouse, stick = InputSampler(), InputSampler()
    stick.hold("look_left", 1)
    for _ in range(frames):
        mouse.move_mouse(-1125 / frames, 0)
        stick.turn_by_stick(0.5 / frames)
    assert (mouse.yaw_rad, stick.yaw_rad) == pytest.approx((math.pi / 2, math.radians(110)))


def test_sensitivity_zoom_and_invert_shape_the_turn():
    sampler = InputSampler()
    sampler.settings, sampler.zoom = Settings(sensitivity=2, invert_look=True), 5
    sampler.move_mouse(-1000, 1000)
    assert (sampler.yaw_rad, sampler.pitch_rad) == pytest.approx([math.radians(32)] * 2)
    sampler.move_mouse(0, 1e6)
    assert run(sampler, 1, "pitch") == [PITCH_MAX]


def test_on_a_gamepad_a_sprint_lasts_until_the_run_ends():
    sampler = InputSampler()
    sampler.sprint_latches = True
    sampler.hold("forward", 0.9)
    tap(sampler, "sprint")
    assert run(sampler, 3) == [SPRINT] * 3
    sampler.hold("forward", 0)
    assert run(sampler, 1) == [0]


def test_the_wheel_skips_empty_slots_and_a_wish_ends_once_granted():
    sampler = InputSampler()
    tap(sampler, "next_weapon")
    assert run(sampler, 2, "slot") == [3, 3]
    assert run(sampler, 1, "slot", slot=2) == run(sampler, 1, "slot", slot=0) == [0]
    tap(sampler, "slot_2")
    wishes = run(sampler, 100, "slot")
    assert (wishes[0], wishes[-1]) == (2, 0)


def test_taking_another_actions_control_swaps_the_two():
    defaults = {"jump": "Space", "use": "E", "drop": "", "chat": ""}
    swapped = rebind(defaults, {}, "jump", "E")
    assert swapped == {"jump": "E", "use": "Space"}
    assert rebind(defaults, swapped, "jump", "Space") == {}
    assert rebind(defaults, {}, "drop", "E") == {"drop": "E", "use": ""}
    assert rebind(defaults, {}, "use", "") == {"use": ""}


def test_play_listens_on_loopback_only():
    options = parse(HostPlan().arguments())
    assert (options.bind, options.port, options.bots) == ("127.0.0.1", 0, 23)
    assert options.until_input_ends


def test_a_hosts_choices_reach_the_server_and_the_password_is_not_on_its_command_line():
    plan = HostPlan("hill", "arena", 5, "hard", teams=True, is_public=True, password="sesame")
    options, rules = parse(plan.arguments()), make_rules(tomllib.loads(plan.rules_toml()))
    assert (options.mode, options.map, options.bots, options.port) == ("hill", "arena", 5, 27460)
    assert (rules.server.bot_skill, rules.hill.teams) == ("hard", True)
    assert "sesame" not in " ".join(plan.arguments()) + plan.rules_toml()
    assert make_rules(tomllib.loads(HostPlan(squad_size=4).rules_toml())).royale.squad_size == 4


def test_a_new_default_key_gives_way_to_one_that_the_player_bound():
    defaults = {"melee": "F", "frag": "V", "smoke": "X"}
    assert in_force(defaults, {"melee": "V"}) == {"melee": "V", "frag": ""}
    assert in_force(defaults, {"melee": "V", "frag": "G"}) == {"melee": "V", "frag": "G"}
    assert rebind(defaults, {"melee": "V"}, "smoke", "Z") == {
        "melee": "V",
        "frag": "",
        "smoke": "Z",
    }


def test_toggles_last_until_the_next_press_or_a_sprint():
    sampler = InputSampler()
    sampler.settings = Settings(aim_mode="toggle", crouch_mode="toggle")
    for action, buttons in (("aim", AIM), ("crouch", AIM | CROUCH), ("aim", CROUCH), ("sprint", 0)):
        tap(sampler, action)
        assert run(sampler, 3)[-1] == buttons


def test_aiming_sensitivity_counts_only_while_aiming():
    sampler, turns = InputSampler(), []
    sampler.settings = Settings(aim_sensitivity=0.5)
    for strength in (0, 1):
        sampler.face(0)
        sampler.hold("aim", strength)
        run(sampler, 1)
        sampler.move_mouse(-100, 0)
        turns.append(sampler.yaw_rad)
    assert turns[1] == pytest.approx(turns[0] / 2)


def test_a_gamepad_throws_with_aim_and_the_d_pad():
    sampler = InputSampler()
    sampler.has_chords = True
    for action, strength in (("aim", 1), ("drop", 1), ("aim", 0)):
        sampler.hold(action, strength)
    assert run(sampler, 3)[-1] == FRAG
    sampler.hold("drop", 0)
    tap(sampler, "drop")
    assert run(sampler, 2) == [DROP, 0]
