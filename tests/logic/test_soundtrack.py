"""The sounds, by measurement, and the choice of which to play."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

from constrictor.client.view import Effect, View
from constrictor.config.rules_file import make_rules
from constrictor.presentation.soundtrack import Soundtrack, loop_levels, music_for
from constrictor.shared import body
from constrictor.shared.entities import Entity
from constrictor.testing.box_world import flat_layout
from constrictor.wire import packets
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from tools.artmaker import music, sounds, weapons

EAR = (0.0, 1.6, 0.0)


@functools.cache
def wave(name):
    return np.frombuffer(sounds.to_samples(sounds.RECIPES[name]()), "<i2") / 32767


def centroid_hz(name):
    power = np.abs(np.fft.rfft(wave(name))) ** 2
    return np.fft.rfftfreq(len(wave(name)), 1 / sounds.RATE_HZ) @ power / power.sum()


def new_view():
    view = View(flat_layout(), "royale", make_rules(), player=0)
    view.phase, view.body["stance"] = "playing", body.ON_FOOT
    return view


@pytest.mark.parametrize("name", sounds.RECIPES)
def test_a_sound_is_audible_unclipped_and_free_of_clicks(name):
    samples = wave(name)
    assert 0.03 < len(samples) / sounds.RATE_HZ < 3
    assert 0.8 < np.abs(samples).max() < 0.9
    assert np.sqrt(np.mean(samples**2)) > 0.05
    assert abs(samples.mean()) < 0.02
    assert 60 < centroid_hz(name) < 5000
    if name in sounds.LOOPS:
        assert abs(samples[0] - samples[-1]) <= np.abs(np.diff(samples)).max()
    else:
        assert abs(samples[0]) < 0.01 and abs(samples[-1]) < 0.01


@pytest.mark.parametrize("name", music.PIECES)
def test_a_piece_of_music_is_even_and_has_no_seam(name):
    samples = np.frombuffer(sounds.to_samples(music.PIECES[name]()), "<i2") / 32767
    seconds = samples[: 5 * sounds.RATE_HZ].reshape(5, -1)
    assert seconds.std(axis=1).min() > 0.05 and abs(samples.mean()) < 0.02
    assert abs(samples[0] - samples[-1]) <= np.abs(np.diff(samples[-500:])).max() + 0.01


def test_music_is_for_the_lobby_the_last_circles_and_one_s_own_win():
    view, circle, heard = new_view(), Circle(0, 0, 100), []
    for phase in range(len(view.rules.zone.phases)):
        view.zones.append(Shrink(0, 1, phase, circle, circle, 1))
        heard.append(music_for(view))
    assert heard == [""] * (len(heard) - 3) + ["last_circles_music"] * 3
    for winner, piece in ((0, "win_music"), (1, "")):
        view.result = SimpleNamespace(winners=(winner,))
        assert music_for(view) == piece
    view.result, view.phase = None, "lobby"
    assert music_for(view) == "menu_music"


def test_a_grenade_is_heard_once_at_each_bounce_and_at_its_blast():
    view, heard = new_view(), []
    soundtrack = Soundtrack(view)
    for x, kind in enumerate(("frag", "frag", "explosion")):
        view.entities[0] = Entity(kind, (x, 0, 0), gravity_m_per_s2=9, display="object")
        heard += [play for _ in range(2) for play in soundtrack.hear(view, EAR, [], 0.016)]
    assert [(play.name, play.position[0]) for play in heard] == [("bounce", 1), ("explosion", 2)]


def test_guns_differ_and_sound_duller_from_afar():
    assert len({len(wave(f"shot_{model}")) for model in weapons.MODELS}) == len(weapons.MODELS)
    assert centroid_hz("shot_smg") > 1.5 * centroid_hz("shot_shotgun")
    for model in weapons.MODELS:
        assert centroid_hz(f"far_{model}") < 0.6 * centroid_hz(f"shot_{model}")


def test_of_a_volley_only_the_nearest_are_played_and_never_in_place_of_one_s_own():
    view = new_view()
    view.events = [Effect(packets.HIDDEN_SHOT, None, 1, (x, 0, 0)) for x in range(90, 0, -10)]
    view.events.append(Effect(packets.HURT, None, 5, (0, 0, 0)))
    plays = Soundtrack(view).hear(view, EAR, [], 0.016)
    assert [play.position and play.position[0] for play in plays] == [None, 10, 20, 30, 40]


def test_a_shot_is_heard_once_by_its_weapon_and_distance():
    view = new_view()
    rifle, shotgun = (view.armoury.item_names.index(name) for name in ("rifle", "shotgun"))
    view.events = [
        *(Effect(packets.SHOT, 0, shotgun, (pellet, 0, -9)) for pellet in range(9)),
        Effect(packets.HIDDEN_SHOT, None, rifle, (18, 6, 6)),
        Effect(packets.HIDDEN_SHOT, None, rifle, (150, 6, 6)),
    ]
    plays = Soundtrack(view).hear(view, EAR, [], 0.016)
    assert [(play.name, play.position) for play in plays] == [
        ("shot_shotgun", None),
        ("shot_rifle", (18, 6, 6)),
        ("far_rifle", (150, 6, 6)),
    ]


def test_the_zone_hums_louder_near_its_wall_and_most_outside():
    view, circle = new_view(), Circle(0, 0, 100)
    view.zones = [Shrink(0, 1, 0, circle, circle, 1)]
    middle, near, outside = (loop_levels(view, (x, 0, 0))["zone"] for x in (0, 97, 130))
    assert middle < 0.002 < near < outside
