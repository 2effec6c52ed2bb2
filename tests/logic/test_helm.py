"""From held and tapped actions to Commands; rebinding; and what Host asks of its server."""

import math
import tomllib
from types import SimpleNamespace

import numpy as np
import pytest

from constrictor.command_line import parse
from constrictor.interface.bindings import rebind
from constrictor.interface.helm import Helm
from constrictor.interface.hosting import HostPlan
from constrictor.interface.settings import Settings
from constrictor.play import body
from constrictor.play.commands import FIRE, JUMP, PITCH_MAX, SPRINT, STICK_MAX
from constrictor.rules_file import make_rules


def run(helm, ticks, field="buttons", weapons=(1, 0, 2), slot=0):
    view = SimpleNamespace(body=np.zeros(1, body.BODY)[0])
    view.body["weapons"], view.body["slot"] = weapons, slot
    return [int(helm.command(view)[field][0]) for _ in range(ticks)]


def tap(helm, action):
    helm.hold(action, 1)
    helm.hold(action, 0)


def test_a_press_shorter_than_a_tick_is_not_lost():
    helm = Helm()
    tap(helm, "fire")
    assert run(helm, 3) == [FIRE, 0, 0]
    tap(helm, "forward")
    assert run(helm, 2, "forward") == [STICK_MAX, 0]


def test_each_press_within_one_frame_is_a_press_of_its_own():
    helm = Helm()
    helm.hold("jump", 1)
    assert run(helm, 2) == [JUMP, JUMP]
    helm.hold("jump", 0)
    tap(helm, "jump")
    helm.hold("jump", 1)
    assert run(helm, 5) == [0, JUMP, 0, JUMP, JUMP]


def test_presses_cannot_pile_up():
    helm = Helm()
    for _ in range(1000):
        tap(helm, "jump")
    assert sum(run(helm, 100)) == 3 * JUMP


def test_releasing_everything_stops_the_player():
    helm = Helm()
    for action in ("forward", "fire", "slot_3", "look_left"):
        helm.hold(action, 1)
    helm.release_all()
    helm.turn_by_stick(1)
    assert [run(helm, 1, field) for field in ("buttons", "forward", "slot", "yaw")] == [[0]] * 4


@pytest.mark.parametrize("frames", [1, 7, 240])
def test_the_same_travel_turns_alike_at_any_frame_rate(frames):
    mouse, stick = Helm(), Helm()
    stick.hold("look_left", 1)
    for _ in range(frames):
        mouse.move_mouse(-1125 / frames, 0)
        stick.turn_by_stick(0.5 / frames)
    assert (mouse.yaw_rad, stick.yaw_rad) == pytest.approx((math.pi / 2, math.radians(110)))


def test_sensitivity_zoom_and_invert_shape_the_turn():
    helm = Helm()
    helm.settings, helm.zoom = Settings(sensitivity=2, invert_look=True), 5
    helm.move_mouse(-1000, 1000)
    assert (helm.yaw_rad, helm.pitch_rad) == pytest.approx([math.radians(32)] * 2)
    helm.move_mouse(0, 1e6)
    assert run(helm, 1, "pitch") == [PITCH_MAX]


def test_on_a_gamepad_a_sprint_lasts_until_the_run_ends():
    helm = Helm()
    helm.sprint_latches = True
    helm.hold("forward", 0.9)
    tap(helm, "sprint")
    assert run(helm, 3) == [SPRINT] * 3
    helm.hold("forward", 0)
    assert run(helm, 1) == [0]


def test_the_wheel_skips_empty_slots_and_a_wish_ends_once_granted():
    helm = Helm()
    tap(helm, "next_weapon")
    assert run(helm, 2, "slot") == [3, 3]
    assert run(helm, 1, "slot", slot=2) == run(helm, 1, "slot", slot=0) == [0]
    tap(helm, "slot_2")
    wishes = run(helm, 100, "slot")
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
