"""A mode changes how a player moves, what they can take and how they look, and everyone agrees."""

import io
import itertools
import math

import numpy as np
import pytest

from constrictor.client.remote_players import AVATAR
from constrictor.interface import advice
from constrictor.modding import CROUCH, HEAL, JUMP, SPRINT, USE, Deathmatch, Traits
from constrictor.presentation import outfits, poses
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.server.outbox import Channel
from constrictor.shared import body
from constrictor.shared.commands import Intent
from constrictor.shared.events import Damaged
from constrictor.shared.traits import USUAL, TraitsChanged
from constrictor.testing import ModError, flat_layout
from constrictor.wire import packets
from constrictor.wire.messages import Leave, ProtocolError
from constrictor_kit.bad_link import BAD_LINK, Conditions
from support.memory_game import MemoryGame
from support.recordings import record
from support.sandbox import Sandbox

ODD = {"speed": 2.0, "jump": 1.5, "gravity": 0.5, "max_health": 400, "tint": "#10ff20"}
APART = (0, 0, 0), (200, 0, 0)


def pair(*places, boxes=(), **traits):
    """Player 0 has the traits, and player 1 is there to compare with."""
    game = Sandbox(*(places or APART), mode="deathmatch", boxes=boxes)
    game.state.set_traits(0, delay_s=0, **traits)
    game.step(2)
    return game


def hold(game, buttons, **intent):
    for player in (0, 1):
        game.hold(player, buttons, **intent)


def speeds(game):
    return np.hypot(*game.bodies["velocity"][:2, ::2].T)


@pytest.mark.parametrize("buttons", [0, SPRINT, CROUCH])
@pytest.mark.parametrize("speed", [0, 0.5, 3])
def test_speed_multiplies_every_gait(speed, buttons):
    game = pair(speed=speed)
    hold(game, buttons, forward=1)
    game.run(1)
    changed, usual = speeds(game)
    assert usual > 2 and changed == pytest.approx(speed * usual)


@pytest.mark.parametrize("speed", [0, 0.5, 2])
def test_a_slide_keeps_its_proportions(speed):
    game = pair(speed=speed)
    hold(game, SPRINT, forward=1)
    game.run(1)
    hold(game, SPRINT | CROUCH, forward=1)
    game.run(0.2)
    changed, usual = speeds(game)
    assert usual > 7.2 and changed == pytest.approx(speed * usual, rel=0.01)


def test_a_player_who_is_frozen_in_a_slide_stops():
    game = pair()
    hold(game, SPRINT, forward=1)
    game.run(1)
    hold(game, SPRINT | CROUCH, forward=1)
    game.state.set_traits(0, speed=0, delay_s=0)
    game.run(0.3)
    assert speeds(game)[0] == 0 and speeds(game)[1] > 7


def test_the_fastest_cannot_pass_a_thin_wall():
    rules = {"movement": {"sprint_m_per_s": 15}}
    wall = (-50, 0, -40.05), (50, 50, -40)
    game = Sandbox(*APART, mode="deathmatch", boxes=[wall], rules=rules)
    game.state.set_traits(0, speed=3)
    game.hold(0, SPRINT, forward=1)
    game.run(3)
    assert -40 < game.state.position_of(0)[2] < -39


@pytest.mark.parametrize(("jump", "gravity"), [(0, 1), (3, 1), (1, 0.25), (3, 3)])
def test_jump_and_gravity_set_the_height_and_no_jump_hurts(jump, gravity):
    game, heights_m = pair(jump=jump, gravity=gravity), []
    hold(game, JUMP)
    for _ in range(180):
        game.step()
        heights_m.append(game.bodies["position"][:2, 1].tolist())
    changed, usual = np.max(heights_m, axis=0)
    assert changed == pytest.approx(usual * jump**2 / gravity, rel=0.06)
    assert game.bodies["grounded"][0] and not game.happened(Damaged)


def test_a_fall_hurts_by_its_speed():
    game = pair(gravity=0.3)
    for player, (x, _, z) in enumerate(APART):
        game.move(player, (x, 8, z))
    game.run(3)
    assert [hit.player for hit in game.happened(Damaged)] == [1]


def test_a_ledge_that_a_heavy_jump_would_not_clear_is_climbed():
    game = pair(boxes=[((-5, 0, -9), (5, 1.1, -0.4))], gravity=3)
    game.hold(0, JUMP, forward=1)
    game.run(1)
    assert game.state.position_of(0)[1] == pytest.approx(1.1)


def test_a_living_player_changes_after_the_delay_and_a_stream_of_changes_still_arrives():
    game = Sandbox(*APART, mode="deathmatch")
    hold(game, 0, forward=1)
    game.state.set_traits(0, speed=2)
    assert game.until(lambda: speeds(game)[0] > 5, 1) == pytest.approx(0.4, abs=0.04)
    for step in range(90):
        game.state.set_traits(0, speed=2 + step / 100)
        game.step()
    assert speeds(game)[0] > 2.3 * speeds(game)[1]
    game.run(1)
    assert speeds(game)[0] == pytest.approx(2.89 * speeds(game)[1])


def test_a_change_without_a_delay_is_not_put_off_by_another_call():
    game = pair()
    hold(game, 0, forward=1)
    game.state.set_traits(0, gravity=2, delay_s=4)
    game.run(0.5)
    game.state.set_traits(0, speed=0, delay_s=0)
    game.state.set_traits(0, jump=0)
    game.run(0.3)
    assert speeds(game)[0] == 0 < speeds(game)[1]


def test_health_keeps_its_share_of_a_new_maximum_and_heals_up_to_it():
    game = pair()
    state = game.state
    state.set_health(0, 50)
    state.set_traits(0, max_health=300)
    assert state.health_of(0) == 150
    game.bodies["medkits"][0] = 3
    game.hold(0, HEAL)
    game.run(10)
    assert (state.health_of(0), game.bodies["medkits"][0]) == (300, 0)
    state.set_health(0, math.inf)
    assert state.health_of(0) == 300


def test_bleeding_and_reviving_go_by_the_maximum():
    game = Sandbox((0, 0, 0), (1, 0, 0), (99, 0, 0), rules={"royale": {"squad_size": 2}})
    game.state.set_traits(0, max_health=600)
    game.kill(0, by=2)
    game.run(3)
    assert game.state.health_of(0) == pytest.approx(600 * (1 - 3 / 30))
    game.hold(1, USE)
    game.until(lambda: game.bodies["stance"][0] == body.ON_FOOT, 5)
    assert game.state.health_of(0) == 180


def test_traits_outlast_a_death_and_those_set_on_the_dead_begin_with_the_life():
    game = pair(speed=2, max_health=40)
    game.kill(0)
    game.state.set_traits(0, jump=3)
    game.state.set_health(0, 5)
    assert not game.is_alive(0)
    game.until(lambda: game.is_alive(0), 5)
    assert game.state.traits_of(0) == Traits(speed=2, jump=3, max_health=40)
    one = game.bodies[0]
    assert (one["health"], one["extra_speed"], one["extra_jump"]) == (40, 100, 200)


class Marks(Deathmatch):
    name = "marks"

    def score(self, state, deaths):
        for death in deaths:
            state.set_traits(death.player, **ODD)
            state.set_team(death.player, 9)


def test_a_newcomer_inherits_nothing_even_on_the_tick_of_the_leaving():
    game = Sandbox(*APART, mode=Marks)
    game.state.set_traits(0, **ODD)
    game.run(1)
    game.match.leave(0)
    game.match.join(0)
    game.until(lambda: game.bodies["life"][0] > 1, 1)
    game.run(1)
    assert game.state.traits_of(0) == USUAL and game.state.team_of(0) != 9
    assert game.state.health_of(0) == 100
    assert not any(game.bodies[0].tobytes()[body.PLAIN_BYTES :])


def test_quitting_and_rejoining_sheds_nothing():
    game = pair(**ODD)
    game.leave(0)
    assert game.state.traits_of(game.join()) == USUAL
    assert game.state.traits_of(game.join(returning=0)) == Traits(**ODD)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda state: state.set_traits(0, speed=math.nan), "speed: nan is out of range"),
        (lambda state: state.set_traits(0, gravity=0), "gravity: 0 .* from 0.1 to 3"),
        (lambda state: state.set_traits(0, max_health=0), "max_health: 0 .* from 1 to 1000"),
        (lambda state: state.set_traits(0, jump="high"), "jump: must be a number"),
        (lambda state: state.set_traits(0, sped=2), "did you mean speed"),
        (lambda state: state.set_traits(0, tint="green"), "tint: 'green' is not a colour"),
        (lambda state: state.set_traits(0, tint=(0, 1, 0)), "tint: must be text"),
        (lambda state: state.set_traits(0, delay_s=math.nan), "delay_s is nan"),
        (lambda state: state.set_traits(None, speed=2), "None is not a player"),
        (lambda state: state.set_traits(-1, speed=2), "-1 is not a player"),
        (lambda state: state.set_health(2, 5), "2 is not a player"),
        (lambda state: state.set_health(0, math.nan), "health of nan"),
        (lambda state: state.set_health(0, 0), "use state.hurt"),
        (lambda state: state.set_team(0, -1), "-1 is not a team"),
        (lambda state: state.set_team(0, 1.0), "1.0 is not a team"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(call, words):
    state = Sandbox(*APART, mode="deathmatch").state
    with pytest.raises(ValueError, match=words):
        call(state)
    assert (state.traits_of(0), state.health_of(0), state.team_of(0)) == (USUAL, 100, 0)


def test_a_body_that_no_traits_could_give_is_refused_from_a_mod_and_from_a_server():
    class Meddler(Deathmatch):
        name = "meddler"

        def score(self, state, deaths):
            state.bodies["next_gravity"][0] = -100

    game = Sandbox(*APART, mode=Meddler)
    with pytest.raises(ModError, match=r"test_traits\.py, line \d+: .*next_gravity"):
        game.step()
    game.bodies["extra_speed"][0] = 201
    data = packets.encode_snapshot((1, 0, 0, None), 0, game.bodies[0].tobytes())
    with pytest.raises(ProtocolError):
        packets.check_snapshot(packets.decode_snapshot(data), game.state.armoury)


class Acrobat:
    def __init__(self):
        self.random, self.intent = np.random.default_rng(3), Intent()

    def command(self, view):
        if self.random.random() < 0.1:
            buttons = int(self.random.choice([SPRINT, SPRINT, SPRINT | JUMP, SPRINT | CROUCH]))
            self.intent = Intent(buttons, 0, 1, self.random.uniform(-3, 3))
        return self.intent.command()


def corrections_in(changes, link, **delay):
    """Change a player's traits every second, while they run, slide and climb among boxes."""
    spots = itertools.product(range(-9, 9, 6), repeat=2)
    boxes = [((x, 0, z), (x + 2, 0.3 + (x + 9) / 9, z + 2)) for x, z in spots]
    game = MemoryGame(mode="deathmatch", boxes=boxes, layout=flat_layout(14, spawns=[(2, 0, 2)]))
    (client,), random = game.start(1, link=link), np.random.default_rng(0)
    game.run(1)
    client.pilot = Acrobat()
    for speed, jump, gravity in random.uniform(0.5, 2.5, (changes, 3)):
        game.state.set_traits(client.player, speed=speed, jump=jump, gravity=gravity, **delay)
        game.state.set_health(client.player, 100)
        game.run(1)
        assert client.view.body["extra_speed"] == round(100 * speed) - 100
    return client.session.prediction.corrections


@pytest.mark.parametrize("link", [Conditions(20), BAD_LINK, Conditions(250, 20, loss=0.05)])
def test_changes_are_predicted_with_no_corrections(link):
    assert corrections_in(12, link) == 0


def test_a_change_without_a_delay_costs_one_correction():
    assert 6 <= corrections_in(12, BAD_LINK, delay_s=0) <= 12


def body_sizes(client):
    snapshots = [data for channel, data in client.received if channel is Channel.SNAPSHOT]
    client.received.clear()
    return {len(data) - packets.SNAPSHOT_HEADER.itemsize for data in snapshots} - {0}


def test_only_a_changed_body_is_sent_with_traits():
    game = MemoryGame(mode="deathmatch")
    (client,) = game.start(1)
    game.run(0.5)
    assert body_sizes(client) == {body.PLAIN_BYTES} and not client.view.traits
    for changes, size in ((ODD, body.BODY.itemsize), (vars(USUAL), body.PLAIN_BYTES)):
        game.state.set_traits(client.player, **changes)
        game.run(1)
        client.received.clear()
        game.run(0.5)
        assert body_sizes(client) == {size}


def test_everyone_is_told_including_latecomers_and_the_reconnected():
    game = MemoryGame({"server": {"players_max": 3}}, mode="deathmatch")
    ann, bob = game.start(2)
    for _ in range(2):
        game.state.set_traits(ann.player, **ODD)
        game.run(0.1)
    assert len(game.logged(TraitsChanged)) == 1
    bob.cut(9)
    game.run_until(lambda: bob.story == ["joined", "interrupted", "joined"], 20)
    (cat,) = game.start(1)
    assert all(each.view.traits_of(ann.player) == Traits(**ODD) for each in (ann, bob, cat))
    plain, tinted = (outfits.dress(cat.view, False)[each.player] for each in (bob, ann))
    assert (tinted[1:] * 255).round().tolist() == [[16, 255, 32]] * 2
    assert not (tinted[0] == tinted[1]).all() and not (plain[1] == tinted[1]).all()

    slot = ann.player
    ann.request(Leave())
    game.run(0.2)
    dan = game.join("Dan")
    game.run(4)
    assert dan.player == slot and dan.view.body["health"] == 100
    assert all(each.view.traits_of(slot) == USUAL for each in (bob, dan))


def test_the_hud_goes_by_the_maximum():
    game = MemoryGame({"royale": {"squad_size": 2}}, min_players=3)
    ann, bob, _ = game.start(3)
    game.state.set_traits(ann.player, max_health=1000)
    game.state.set_health(ann.player, 300)
    ann.body["medkits"] = 1
    game.run(0.5)
    assert bob.view.vitals[ann.player] == (300, 0)
    assert advice.prompt(ann.view, None).action == "heal"


def test_a_fast_player_who_sneaks_is_not_heard_or_drawn_sliding():
    game = MemoryGame(
        mode="deathmatch",
        boxes=[((-90, 0, -1), (90, 5, 1))],
        layout=flat_layout(spawns=[(0, 0, 6), (0, 0, -6)]),
        min_players=2,
    )
    ann, bob = game.start(2)
    game.state.set_traits(ann.player, speed=2)
    game.run(1.5)

    def is_heard(buttons):
        ann.pilot.intent = Intent(buttons, right=1 if buttons else -1)
        bob.events.clear()
        game.run(1.5)
        return any(getattr(event, "kind", None) == packets.HIDDEN_STEP for event in bob.events)

    assert not is_heard(CROUCH)
    avatar = np.zeros(1, AVATAR)
    for field in ("velocity", "stance", "crouched", "grounded"):
        avatar[field] = ann.body[field]
    sneaking, sliding, ruleless = (
        poses.Poser(rules) for rules in [ann.view.rules.movement] * 2 + [None]
    )
    sneaking.paces[0] = ruleless.paces[0] = 2
    drawn = [
        each.pose(avatar, np.array([poses.FISTS]), 0).bones
        for each in (sneaking, sliding, ruleless)
    ]
    assert np.array_equal(drawn[0], drawn[2]) and not np.array_equal(drawn[0], drawn[1])
    assert is_heard(0)


def test_a_replay_shows_the_traits_of_the_moment_sought():
    game = MemoryGame(mode="deathmatch")
    files, (ann,), moments = record(game), game.start(1), []
    for traits in (USUAL, Traits(**ODD), Traits(speed=0.5)):
        game.state.set_traits(ann.player, **vars(traits))
        game.run(2)
        moments.append((game.state.now_us, traits))
    game.host.stop("")
    replay = ReplayPlayer(Recording(io.BytesIO(files[0].getvalue())), game.config.layout)
    for time_us, traits in reversed(moments):
        replay.seek(time_us)
        assert replay.view.traits_of(ann.player) == traits
        assert replay.view.body["health"] == traits.max_health
    replay.advance(1_000_000)
    assert replay.view.traits_of(ann.player) == Traits(**ODD)
