"""Projectiles fly, fall and burst, while other weapons fire as ever."""

import pytest

from constrictor.config.rules import Weapon
from constrictor.match.weapon_kinds import KINDS
from constrictor.shared.commands import FIRE
from constrictor.shared.events import Damaged
from support.sandbox import EXACT, Sandbox

LAUNCHER = EXACT | {
    "kind": "projectile",
    "speed_m_per_s": 40,
    "blast_radius_m": 0,
    "damage": 50,
    "headshot_factor": 1,
    "interval_s": 2,
    "magazine": 1,
    "reserve": 0,
    "reload_s": 1,
    "full_damage_m": 60,
    "range_m": 60,
}


def range_with(*places, boxes=(), **changes):
    rules = {"weapons": {"launcher": LAUNCHER | changes}}
    return Sandbox((0, 0, 0), *places, rules=rules, boxes=boxes, loadout=("launcher",))


def hits(sandbox):
    return {hit.player: (hit.by, hit.cause, hit.amount) for hit in sandbox.happened(Damaged)}


def test_every_kind_that_the_rules_allow_can_fire():
    assert set(Weapon.__annotations__["kind"].__args__) == set(KINDS)


@pytest.mark.parametrize("dodges", [False, True])
def test_a_projectile_takes_time_and_can_be_dodged(dodges):
    sandbox = range_with((0, 0, -40))
    sandbox.aim(0, (0, 1, -40))
    sandbox.tap(0, FIRE)
    sandbox.hold(1, right=float(dodges))
    sandbox.run(0.9)
    assert not hits(sandbox) and [e.kind for e in sandbox.state.entities.values()] == ["projectile"]
    sandbox.run(0.7)
    assert hits(sandbox) == ({} if dodges else {1: (0, "launcher", 50)})
    assert not sandbox.state.entities and not sandbox.state.projectiles


def test_gravity_drops_it_short():
    sandbox = range_with((0, 0, -40), gravity_m_per_s2=10)
    sandbox.aim(0, (0, 1.6, -40))
    sandbox.tap(0, FIRE)
    sandbox.run(0.7)
    assert not hits(sandbox) and not sandbox.state.entities


def test_a_blast_fades_with_distance_and_walls_block_it():
    wall = ((-1.5, 0, -30), (-1, 5, -10))
    sandbox = range_with((1, 0, -20), (4, 0, -20), (-2.2, 0, -20), boxes=[wall], blast_radius_m=6)
    sandbox.aim(0, (0, 0, -20))
    sandbox.tap(0, FIRE)
    sandbox.run(0.6)
    assert set(hits(sandbox)) == {1, 2} and 50 > hits(sandbox)[1][2] > 2 * hits(sandbox)[2][2]
    assert [entity.kind for entity in sandbox.state.entities.values()] == ["explosion"]


def test_two_kinds_fired_on_one_tick_each_go_their_own_way():
    sandbox = range_with((0, 0, -20))
    sandbox.state.give(1, ("rifle",))
    sandbox.aim(0, (0, 1, -20))
    sandbox.aim(1, (0, 1, 0))
    sandbox.hold(0, FIRE)
    sandbox.tap(1, FIRE)
    assert hits(sandbox) == {0: (1, "rifle", sandbox.state.rules.weapons["rifle"].damage)}
    sandbox.run(0.6)
    assert hits(sandbox)[1] == (0, "launcher", 50)
