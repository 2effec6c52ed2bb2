"""A user's bot: what it is shown, what its actions do, and what becomes of its mistakes."""

import ast
import dataclasses
import math
import sys
from contextlib import contextmanager
from operator import attrgetter

import numpy as np
import pytest

from constrictor.bots.loading import load_bot
from constrictor.bots.standard.levels import LEVELS
from constrictor.client.autopilot import Autopilot
from constrictor.modding import CROUCH, FIRE, SKILLS, Action, Bot, Damaged, Entity, StandardBot
from constrictor.mods import mod_calls
from constrictor.mods.faults import ModError
from constrictor.shared import body, smoke
from constrictor.shared.commands import COMMAND, TURN, Intent
from constrictor.shared.timed import Flight
from constrictor.testing import Sandbox, flat_layout
from support.memory_client import Steady
from support.memory_game import MemoryGame
from support.processes import ROOT

HERE, AHEAD, BEHIND, AWAY = (0, 0, 0), (0, 0, -20), (0, 0, 20), (280, 0, 0)
WALL_AHEAD = (-40, 0, -8), (40, 4, -7)


def playing(act, *places, rate=4, others=None, **options):
    """Return a sandbox in which player 0 answers each view with `act(view)`."""
    own = type("Own", (Bot,), {"act": lambda _, view: act(view), "acts_per_s": rate})
    own.__module__ = __name__
    return Sandbox(*places, bots={0: own, **(others or {})}, **options)


def watching(part, *places, **options):
    """Return a sandbox, and the list to which each act adds `part(view)`."""
    seen = []
    return playing(lambda view: seen.append(part(view)), *places, **options), seen


def contained(game):
    """Keep a bot's faults from being raised, as a server does, and return where they go."""
    faults, take = [], game.bot_controller.take_faults
    game.bot_controller.take_faults = lambda: faults.extend(take()) or []
    return faults


def sent(game):
    return np.frombuffer(b"".join(game.commands), COMMAND)


@pytest.mark.parametrize(
    ("place", "boxes", "is_seen"),
    [(AHEAD, [], True), (AHEAD, [WALL_AHEAD], False), (BEHIND, [], False), ((0, 0, 1.5), [], True)],
)
def test_an_enemy_is_in_view_only_in_front_and_in_the_open(place, boxes, is_seen):
    game, seen = watching(lambda view: [e.player for e in view.enemies], HERE, place, boxes=boxes)
    game.run(1)
    assert seen[-1] == [1] * is_seen


def test_an_enemy_shows_only_what_can_be_seen_of_them():
    game, seen = watching(lambda view: view.enemies, HERE, AHEAD, loadout=("smg",))
    game.hold(1, CROUCH)
    game.run(1)
    (enemy,) = seen[-1]
    assert (enemy.weapon, enemy.is_crouched, enemy.distance_m) == ("smg", True, pytest.approx(20))
    assert enemy.head.tolist() == body.eyes(game.bodies[1]).tolist()
    assert enemy.chest.tolist() == body.chests(game.bodies[1]).tolist()
    assert not {"health", "armour", "guns"} & set(dir(enemy))


def test_items_are_seen_nearest_first_and_not_through_walls_or_smoke():
    game, seen = watching(lambda view: [i.name for i in view.items], HERE, AWAY, boxes=[WALL_AHEAD])
    for name, place in {"smg": (9, 0, 0), "ammo": (2, 0, 0), "rifle": (0, 0, -9)}.items():
        game.lay(name, place)
    game.lay("sniper", (0, 0, 35))
    game.lay("armour", (0, 0, 20))
    game.state.entities.add(Entity(smoke.KIND, (0, 1, 12), radius_m=5, display="object"))
    game.run(0.5)
    assert seen[-1] == ["ammo", "smg"]


def test_a_sound_is_heard_once_and_placed_only_roughly():
    game, seen = watching(lambda view: view.sounds, HERE, (25, 0, 31))
    game.run(0.5)
    game.tap(1, FIRE)
    game.run(1)
    heard = [(sound.kind, sound.position.tolist()) for sounds in seen for sound in sounds]
    assert heard == [("shot", [30, 6, 30])]


def test_only_objectives_that_its_player_is_sent_are_shown():
    game, seen = watching(lambda view: view.objectives, HERE, AWAY, boxes=[WALL_AHEAD])
    entities = game.state.entities
    entities["all"] = Entity("all", (0, 0, -30))
    entities["theirs"] = Entity("theirs", (1, 0, 0), team=game.state.team_of(1), audience="team")
    entities["private"] = Entity("private", (1, 0, 0), player=1, audience="player")
    entities["hidden"] = Entity("hidden", (0, 0, -20), audience="in_sight")
    entities["sighted"] = Entity("sighted", (0, 0, 20), audience="in_sight")
    entities["sent"] = Entity("sent", (5, 0, 0), pursuers=[0])
    game.run(0.5)
    shown = [(thing.kind, thing.is_assigned) for thing in seen[-1] if thing.kind != "prize"]
    assert shown == [("sent", True), ("sighted", False), ("all", False)]


def test_a_teammate_is_known_through_walls_and_is_no_enemy():
    options = {
        "parties": ["a", "a", "b"],
        "rules": {"deathmatch": {"teams": True}},
        "boxes": [WALL_AHEAD],
    }
    game, seen = watching(lambda v: (v.teammates, v.enemies), HERE, AHEAD, AWAY, **options)
    game.hurt(1, 30)
    game.run(0.5)
    (mate,), enemies = seen[-1]
    assert (mate.player, mate.health, mate.is_bot, enemies) == (1, 70, False, [])


def test_changing_what_it_is_shown_changes_nothing():
    def shoot(view):
        return Action(look_at=view.enemies[0].head, fire=True, aim=True) if view.enemies else None

    def meddle(view):
        action = shoot(view)
        view.me.position[:], view.me.guns = 50, ()
        for thing in (*view.enemies, *view.items):
            thing.position[:] = math.nan
        view.enemies.clear()
        view.rules.weapons.clear()
        return action

    games = [playing(act, HERE, AHEAD, others={1: LEVELS["easy"]}) for act in (meddle, shoot)]
    for game in games:
        game.lay("smg", (3, 0, 0))
        game.run(2)
    assert games[0].commands == games[1].commands and games[0].bodies["shots"][0]
    assert games[0].state.items.tobytes() == games[1].state.items.tobytes()


@pytest.mark.parametrize("part", ["spawns", "loot", "ground.heights_m"])
def test_the_map_cannot_be_written_to(part):
    game = playing(lambda view: attrgetter(part)(view.map.layout).fill(7), HERE, AWAY)
    with pytest.raises(ValueError, match="read-only"):
        game.run(1)
    assert attrgetter(part)(game.state.layout).flags.writeable


def test_an_enemy_left_behind_is_watched_for_three_seconds():
    seen_s = []

    def act(view):
        seen_s.extend(view.time_s for _ in view.enemies)
        return Action(look_at=BEHIND if seen_s else AHEAD)

    playing(act, HERE, AHEAD).run(8)
    assert 2.7 < seen_s[-1] - seen_s[0] < 3.6


def test_a_point_moved_off_an_enemys_head_is_a_plain_point():
    def act(view):
        if view.enemies:
            place = view.enemies[0].head
            place += 10, 0, 0
            return Action(look_at=place)

    game = playing(act, HERE, (0, 0, -10))
    game.run(2)
    assert game.bodies["yaw"][0] / TURN * 360 == pytest.approx(315, abs=1)


def test_fire_takes_up_a_gun_that_has_rounds():
    game = playing(lambda view: Action(fire=True), HERE, AWAY, loadout=("rifle", "smg"))
    game.bodies["loaded"][0, 0] = game.bodies["reserve"][0, 0] = 0
    game.until(lambda: game.bodies["loaded"][0, 1] < 30, 2)


def test_a_place_in_the_air_is_reached_by_standing_under_it():
    statuses = []
    act = lambda view: statuses.append(view.path_status) or Action(move_to=(6, 6, 0))  # noqa: E731
    playing(act, HERE, AWAY).run(4)
    assert statuses[-3:] == ["arrived"] * 3


def test_move_to_arrives_and_returns_after_a_push():
    statuses = []

    def act(view):
        statuses.append(view.path_status)
        return Action(move_to=(6, 0, 0))

    game = playing(act, HERE, AWAY)
    game.until(lambda: "arrived" in statuses, 4)
    assert list(dict.fromkeys(statuses)) == ["none", "walking", "arrived"]
    game.move(0, (0, 0, 5))
    game.until(lambda: game.gap_m(0, (6, 0, 0)) < 1, 4)


def test_a_goal_that_cannot_be_reached_is_blocked_and_seldom_planned_for():
    plans, statuses, roamed = [], [], set()

    def act(view):
        statuses.append(view.path_status)
        roamed.add(tuple(view.roam()))
        return Action(move_to=(0, 30, 0))

    game = playing(act, HERE, AWAY)
    game.state.world.find_path = lambda start, goal: plans.append(1) or np.array([start])
    game.run(5)
    assert statuses[-1] == "blocked" and len(plans) < 12 and len(roamed) == 1


def test_from_the_plane_move_to_is_where_to_land():
    game = playing(lambda view: Action(move_to=(60, 0, 80)), HERE, AWAY, mode="royale")
    game.state.flight = Flight(game.state.now_us, 20_000_000, (-200, 150, 0), (200, 150, 0))
    game.bodies["stance"][:2] = body.IN_PLANE
    game.until(lambda: game.bodies["stance"][0] == body.ON_FOOT, 40)
    assert game.gap_m(0, (60, 0, 80)) < 5


def test_roaming_keeps_its_goal_until_there_and_then_moves_on():
    goals = []

    def act(view):
        goals.append(tuple(goal := view.roam()))
        return Action(move_to=goal, sprint=True)

    game = playing(act, HERE, (0, 90, 0), layout=flat_layout(25))
    game.run(20)
    assert 3 <= len(set(goals)) <= 20


def test_the_raw_stick_and_buttons_are_sent_as_they_are():
    game = playing(lambda view: Action(stick=(-1, 0.5), buttons=FIRE | CROUCH), HERE, AWAY)
    game.run(0.5)
    last = sent(game)[-1]
    assert (last["right"], last["forward"], last["buttons"]) == (-127, 63, FIRE | CROUCH)


def test_a_press_on_every_tick_is_let_go_between():
    game = playing(lambda view: Action(pick_up=True), HERE, AWAY, rate=60, loadout=())
    game.run(0.2)
    game.lay("smg", (0, 0, -1))
    game.until(lambda: game.weapon_of(0) == "smg", 0.5)


def test_an_enemys_head_is_followed_between_acts():
    def act(view):
        return Action(look_at=view.enemies[0].head) if view.enemies else None

    game = playing(act, HERE, (0, 0, -10), rate=1)
    game.run(2.1)
    game.hold(1, right=1)
    game.run(0.8)
    east, _, south = game.bodies["position"][1]
    yaw_rad = game.bodies["yaw"][0] / TURN * math.tau - math.tau
    assert east > 3 and yaw_rad == pytest.approx(-math.atan2(east, -south), abs=0.08)


@pytest.mark.parametrize("limit", [90, 420])
def test_no_bot_turns_faster_than_the_rules_allow(limit):
    class Spinner(Bot):
        skill, acts_per_s = dataclasses.replace(SKILLS["hard"], turn_deg_per_s=99_999), 60

        def act(self, view):
            x, _, z = view.me.facing
            return Action(look_at=view.me.head + np.array([z - x, 0, -x - z]))

    rules = {"server": {"bot_turn_deg_per_s": limit}} if limit != 420 else {}
    game = Sandbox(HERE, AWAY, bots={0: Spinner}, rules=rules)
    game.run(1)
    turns = np.diff(sent(game)["yaw"]).astype(np.int16) / TURN * 360 * 60
    assert np.abs(turns).max() == pytest.approx(limit, abs=0.5)


def test_a_bot_lasts_a_match_and_starts_each_life():
    class Counter(Bot):
        lives = 0

        def start(self, view):
            self.lives += 1

        def act(self, view):
            assert view.me.stance == "on_foot"

    game = Sandbox(HERE, AWAY, bots={0: Counter}, rules={"respawn": {"delay_s": 1}})
    game.run(0.5)
    game.kill(0)
    game.run(2)
    assert game.bot_of(0).lives == 2


def test_one_bots_dice_change_no_others():
    games = [
        playing(act, AWAY, HERE, others={1: StandardBot})
        for act in (lambda view: None, lambda view: view.random.random(9) is None or None)
    ]
    for game in games:
        game.run(3)
    assert games[0].commands == games[1].commands and games[0].gap_m(1, HERE) > 5


def test_the_built_in_bot_sees_loot_across_a_room_in_an_arena_mode():
    game = Sandbox(HERE, AWAY, bots=[0], loadout=())
    game.lay("rifle", (10, 0, 0), loaded=30)
    game.until(lambda: game.weapon_of(0) == "rifle", 5)


def test_a_part_of_the_built_in_bot_can_be_replaced():
    class Pacifist(StandardBot):
        def wants_fight(self, view, enemy):
            return False

        def item_worth(self, view, item):
            return 5 * (item.name == "smoke")

    game = Sandbox(HERE, (0, 0, -10), bots={0: Pacifist}, mode="royale", loadout=("smg",))
    game.state.items[:] = 0
    game.lay("armour", (1, 0, -2), 100)
    game.lay("smoke", (-4, 0, -3))
    game.until(lambda: len(game.lying()) == 1, 4)
    assert game.lying()["kind"][0] == game.state.armoury.armour and not game.bodies["shots"][0]


@pytest.mark.parametrize("rate", [1, 3, 4, 10])
def test_the_built_in_bot_lets_go_of_a_frag_while_it_still_aims(rate):
    class Lobber(StandardBot):
        acts_per_s, skill = rate, SKILLS["hard"]

    game = Sandbox(HERE, (6, 0, -14), bots={0: Lobber}, mode="royale")
    game.bodies["frags"][0], game.bodies["armour"][0] = 1, 100
    game.until(lambda: [hit for hit in game.happened(Damaged) if hit.cause == "frag"], 12)


def test_a_ping_made_in_the_air_is_answered_after_landing():
    rules = {"royale": {"squad_size": 2}}
    game = Sandbox(HERE, HERE, AWAY, bots=[0], parties=["a", "a", "b"], mode="royale", rules=rules)
    game.bodies["stance"][0], game.bodies["position"][0, 1] = body.PARACHUTING, 180
    game.run(0.5)
    game.bot_controller.ping([0], (50, 0, 50))
    assert game.until(lambda: game.bodies["stance"][0] == body.ON_FOOT, 40) > 12
    game.until(lambda: game.gap_m(0, (50, 0, 50)) < 8, 20)


def test_a_joined_bot_knows_its_team_at_once_and_hears_an_enemy_behind_it():
    teams, heard = set(), set()

    class Listener(Bot):
        acts_per_s = 60

        def act(self, view):
            teams.add((view.me.team, len(view.teammates)))
            heard.update(sound.kind for sound in view.sounds)

    game = MemoryGame(mode="deathmatch")
    other = game.join("Other", pilot=(runner := Steady()))
    own = game.join("Own", pilot=Autopilot(game.config.world, game.random, Listener))
    game.run_until(lambda: teams, 20)
    state, runner.intent = game.state, Intent(FIRE, right=1, pitch_rad=1)
    state.bodies["position"][[own.player, other.player]] = HERE, (-3, 0, 6)
    game.run(1.5)
    assert (teams, heard) == ({(state.team_of(own.player), 0)}, {"shot", "step"})


def test_the_built_in_bot_reads_nothing_that_is_private_to_the_view():
    barred = {"senses", "hearing", "driver", "controller", "motor", "path_follower", "guarded_bot"}
    files = list((ROOT / "python/constrictor/bots/standard").glob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert "constrictor.bots.view" in modules
    assert not modules & {f"constrictor.bots.{name}" for name in barred}
    private = [n for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")]
    private = [node for node in private if node.attr != "_replace"]
    assert {ast.unparse(node.value) for node in private} == {"self"}


def spin(view):
    while True:
        pass


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (lambda view: view.enemies[5], "IndexError"),
        (lambda view: sys.exit(3), "SystemExit"),
        (lambda view: "fire", "act returned 'fire'; return an Action"),
        (lambda view: Action(move_to=(1, 2)), "move_to is (1, 2)"),
        (lambda view: Action(look_at=(0, math.nan, 0)), "look_at is (0, nan, 0)"),
        (lambda view: Action(step_to="abc"), "step_to is 'abc'"),
        (lambda view: Action(move_to=np.zeros((3, 3))), "move_to is"),
        (lambda view: Action(move_to=view.enemies), "move_to is"),
        (lambda view: Action(move_to=view.roam), "with no () after it"),
        (lambda view: Action(stick=(math.nan, 0)), "stick is"),
        (lambda view: Action(slot=3), "slot is 3; give a whole number from 0 to 2"),
        (lambda view: Action(buttons=-1), "buttons is -1"),
        (lambda view: Action(lead_s=None), "lead_s is None"),
        (lambda view: Action(fire=view.me.position), "truth value"),
        (lambda view: Action(shoot=True), "shoot"),
        (spin, "did not finish, and was stopped"),
    ],
)
def test_a_mistake_is_named_once_and_the_bot_stands_still(mistake, told, monkeypatch):
    monkeypatch.setattr(mod_calls, "STEPS_MAX", 400_000)
    acts = []

    def act(view):
        acts.append(view.tick)
        return Action(move_to=AWAY, fire=True) if len(acts) < 3 else mistake(view)

    game = playing(act, HERE, BEHIND, others={1: LEVELS["easy"]})
    faults = contained(game)
    game.run(2)
    ((player, fault),) = faults
    assert (player, len(acts)) == (0, 3) and told in str(fault)
    assert str(fault).startswith(f"{__file__}, line ")
    own, other = sent(game)[-2:]
    assert not (own["buttons"] or own["forward"] or own["right"]) and other["buttons"]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"bots": {0: StandardBot()}}, "not an object"),
        ({"bots": [StandardBot]}, "bots={0: Mine}"),
        ({"bots": {2: StandardBot}}, "no player 2"),
        ({"mode": object()}, "subclass of Mode"),
    ],
)
def test_the_sandbox_explains_a_slip(options, told):
    with pytest.raises((TypeError, ValueError)) as raised:
        Sandbox(HERE, AWAY, **options)
    assert told in str(raised.value)


@pytest.mark.parametrize("delay_s", [0, 1])
def test_a_hit_before_the_first_act_is_felt_and_the_last_lifes_are_not(delay_s):
    rules = {"respawn": {"delay_s": delay_s}}
    game, seen = watching(lambda view: view.sounds, HERE, BEHIND, rules=rules)
    game.hurt(0, 10, by=1)
    game.run(0.5)
    game.kill(0, by=1)
    game.run(2)
    assert [sound.kind for sounds in seen for sound in sounds] == ["hit"] and seen[0]


@pytest.mark.parametrize("wait_ticks", range(1, 16))
@pytest.mark.parametrize("delay_s", [0, 1])
def test_a_new_life_feels_its_own_first_hit_and_no_other(delay_s, wait_ticks):
    rules = {"respawn": {"delay_s": delay_s}}
    game, seen = watching(lambda view: view.sounds, HERE, BEHIND, rules=rules)
    lives = game.match.state.bodies["life"]
    game.run(wait_ticks / 60)
    first = lives[0]
    game.kill(0, by=1)
    while lives[0] == first:
        game.run(1 / 60)
    if delay_s:
        game.hurt(0, 10, by=1)
    game.run(1)
    assert [sound.kind for sounds in seen for sound in sounds] == ["hit"] * delay_s


def test_the_sandbox_raises_a_bots_own_error():
    with pytest.raises(ZeroDivisionError):
        playing(lambda view: 1 / 0, HERE, AWAY).run(1)


@pytest.mark.parametrize(
    ("times_s", "is_stopped"),
    [([0.012], False), ([0.1], True), ([60, *[0] * 99], False), ([0.95, *[0] * 8], True)],
)
def test_a_bot_is_stopped_for_being_slow_but_not_for_one_stall(times_s, is_stopped, monkeypatch):
    acts = []

    @contextmanager
    def watch(call):
        yield
        call.spent_s = times_s[(len(acts) - 1) % len(times_s)]

    monkeypatch.setattr(mod_calls, "watch", watch)
    game = playing(acts.append, HERE, AWAY)
    faults = contained(game)
    game.run(10)
    assert ["act is too slow" in str(fault) for _, fault in faults] == [True] * is_stopped


HEAD = "from constrictor.modding import Action, Bot, StandardBot\n"
ACT = "    def act(self, view):\n        pass\n"


def test_a_file_gives_its_one_bot_and_not_what_that_builds_on(tmp_path):
    source = f"{HEAD}class Base(Bot, dict):\n{ACT}class Mine(Base):\n    pass\nAlias = Mine\n"
    (path := tmp_path / "my bot.py").write_text(source, "utf-8-sig", newline="\r\n")
    assert load_bot(path).__name__ == "Mine"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("", "has no bot"),
        (f"class A(Bot):\n{ACT}class B(Bot):\n{ACT}", "several bots (A, B)"),
        ("class A(Bot):\n    def Act(self, view):\n        pass\n", "A has no act method"),
        (f"class A(Bot):\n{ACT.replace('def', 'async def')}", "without async"),
        (f"class A(Bot):\n    acts_per_s = 7\n{ACT}", "divides 60"),
        ("class A(StandardBot):\n    skill = 'hard'\n", 'SKILLS["hard"]'),
        ("class A(StandardBot):\n    def __init__(self, name):\n        pass\n", "no arguments"),
        ("import bot\n", "write `from . import bot`"),
        ("class A(Bot)\n", "line 2: SyntaxError"),
    ],
)
def test_a_file_that_cannot_play_says_why(tmp_path, source, told):
    (path := tmp_path / "bot.py").write_text(HEAD + source)
    with pytest.raises(ModError) as raised:
        load_bot(path)
    assert str(raised.value).startswith(str(path)) and told in str(raised.value)
