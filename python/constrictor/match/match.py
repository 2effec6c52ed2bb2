"""One match: a function of its map, rules, secret, players' comings and goings, and Commands."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import ticks_in
from constrictor.match import (
    combat,
    grenades,
    hazards,
    health,
    loot,
    plane,
    projectiles,
    respawn,
    safe_zone,
    shoving,
    weapon_kinds,
)
from constrictor.match.guarded_mode import GuardedMode
from constrictor.match.mechanics import Mechanics
from constrictor.match.modes import MODES, Mode
from constrictor.match.sides import Claim, Sides
from constrictor.match.state import PendingDamage, State
from constrictor.mods.faults import blame, mod_packages
from constrictor.shared import body
from constrictor.shared.commands import DROP, JUMP, USE
from constrictor.shared.events import Casualty, Ended, Event, ModFailed
from constrictor.shared.mover import Course
from constrictor.shared.step import Outcome, Stepper
from constrictor.world.layout import Layout
from constrictor.world.queries import RayCaster, World
from constrictor_kit.arrays import Ints

_SHOVE_TICKS = 2
_VOID_TICKS = 6


class Batch(NamedTuple):
    """At most one Command for each player, in slot order."""

    players: Ints
    commands: Records
    views_us: Ints
    """The moment to judge each one's attacks at, already held to what the server allows."""


@dataclass(frozen=True)
class MatchConfig:
    """What stays the same from one match on a server to the next."""

    mode: str
    rules: Rules
    layout: Layout
    world: World
    mechanics: Mechanics
    sight_rays: RayCaster | None = None
    """The same geometry at less cost, for fog of war alone."""
    mode_class: type[Mode] | None = None
    """A mod's. Without it, `mode` names a built-in one."""
    map_file: bytes = b""
    """For clients that lack it. A scene has none."""
    match_number: int = 0
    """The one thing that differs: it names a match in logs and recordings."""

    @property
    def mode_type(self) -> type[Mode]:
        return self.mode_class or MODES[self.mode]


class Match:
    def __init__(
        self, config: MatchConfig, secret: bytes, start_tick: int, parties: dict[int, str]
    ) -> None:
        self.number = config.match_number
        self.result: Ended | None = None
        self.fault: BaseException | None = None
        """What a mod raised. It ends this match, and no more."""
        self._config, self._mode_class = config, config.mode_type
        try:
            self.guard = guard = GuardedMode(config.mode_type, config.rules)
        except BaseException as error:
            self.fail(error)
            self.guard = guard = GuardedMode(Mode, dataclasses.replace(config.rules, modes={}))
        self.mode, layout = guard.mode, guard.layout_from(config.layout)
        self.state = state = State(guard.rules, layout, config.world, secret, start_tick)
        self._zone = config.mechanics.zone_for(state, len(parties))
        self._respawner = config.mechanics.respawner_for(state)
        course = Course.of(config.world, config.layout)
        self._stepper = Stepper(config.rules, course, config.mechanics.shooting)
        self._sides = Sides(state, guard, parties)
        self.has_squads = False
        self._contained(lambda: self._start(parties))

    def _start(self, parties: dict[int, str]) -> None:
        state, guard = self.state, self.guard
        state.has_items = guard.has("has_items")
        for player, team in self._form_teams(parties).items():
            state.teams[player] = team
        guard.call("stock", state)
        if guard.has("has_zone"):
            self._zone.start()
        guard.call("start", state, np.array(sorted(parties), np.int64))
        self.has_squads = guard.has("knock_downs") and guard.info.teams

    def _form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        return self.guard.form_teams(parties)

    def _contained(self, work: Callable[[], None]) -> None:
        if self.fault is None:
            try:
                work()
            except BaseException as error:  # A mod's `sys.exit()` must not stop a server either.
                self.fail(error)

    def fail(self, error: BaseException) -> None:
        """Lay an error at the mod's door. In a built-in mode it is ours, and is raised again."""
        if not mod_packages(self._mode_class):
            raise error
        if self.fault is None:
            self.fault = error

    def join(self, player: int, friends: Sequence[int] = (), claim: Claim | None = None) -> None:
        """Add a newcomer, if the mode takes them."""
        self._contained(lambda: self._sides.join(player, friends, claim))

    def leave(self, player: int) -> int | None:
        """Take a player out on the next step, so that two who leave together are treated alike.

        Return the number of their record, if they were playing.
        """
        return self._sides.leave(player)

    def step(self, tick: int, batches: Sequence[Batch]) -> list[Event]:
        """Run one tick, and return what happened."""
        self.state.tick = tick
        self._contained(lambda: self._advance(batches))
        if self.fault is not None:
            self.end()
        return self.take_events()

    def _advance(self, batches: Sequence[Batch]) -> None:
        state, tick = self.state, self.state.tick
        state.entities.expire(state.now_us)
        safe_zone.advance_zone(state, self._zone)
        outcomes = [self._run(batch) for batch in batches]
        state.history.remember(tick, state.bodies)
        for batch, outcome in zip(batches, outcomes, strict=True):
            self._judge(batch, outcome)
        projectiles.advance(state)
        grenades.advance(state)
        hazards.hurt_those_inside(state)
        self._handle_presses(batches, outcomes)
        if tick % _SHOVE_TICKS == 0:
            shoving.shove_apart(state.bodies)
        health.revive(state)
        deaths = self._settle()
        respawn.spawn_the_due(state, self.loadout, self._respawner)
        team = self.guard.advance(state, deaths)
        self._sides.let_the_waiting_in()
        state.traits.schedule(state.bodies)
        if (team := self._sides.unopposed_team() if team is None else team) is not None:
            self.end(team)
        else:
            self._sides.even_out(deaths)

    def end(self, winning_team: int = NOBODY) -> None:
        state = self.state
        self._zone.stop()
        if self.fault is not None:
            state.events.append(ModFailed(str(blame(self.fault, self._mode_class))))
        winners = () if winning_team == NOBODY else tuple(state.members(winning_team).tolist())
        state.placements[list(winners)] = 1
        self.result = Ended(winners, state.standings(), state.zone_secret)
        state.events += [*self._take_changes(), self.result]

    def take_events(self) -> list[Event]:
        events, self.state.events = self.state.events, []
        return [*events, *self._take_changes()]

    def _take_changes(self) -> list[Event]:
        return [*self.state.traits.take_changes(), *self.state.entities.take_changes()]

    def loadout(self, player: int) -> tuple[str, ...]:
        return self.guard.loadout(self.state, player)

    def _run(self, batch: Batch) -> Outcome:
        bodies = body.take(self.state.bodies, batch.players)
        outcome = self._stepper.step(bodies, batch.players, batch.commands)
        if self.state.rules.health.refill:
            bodies["reserve"] = self.state.armoury.reserve.take(bodies["weapons"])
        body.put(self.state.bodies, batch.players, bodies)
        return outcome

    def _judge(self, batch: Batch, outcome: Outcome) -> None:
        state, players, movement = self.state, batch.players, self.state.rules.movement
        if outcome.pellets is not None:
            rows = outcome.shooters
            weapon_kinds.fire(state, players[rows], outcome.pellets, batch.views_us[rows])
        for row in outcome.punchers.tolist():
            combat.judge_punch(state, players.item(row), batch.views_us.item(row))
        for thrown, thrower in outcome.throws:
            grenades.throw(state, players.item(thrown), thrower)
        for row in outcome.landings_m_per_s.nonzero()[0].tolist():
            excess = float(outcome.landings_m_per_s[row]) - movement.safe_landing_m_per_s
            amount = excess * movement.fall_damage_per_m_per_s
            state.pending_damage.append(PendingDamage(int(players[row]), None, "fall", amount))

    def _handle_presses(self, batches: Sequence[Batch], outcomes: Sequence[Outcome]) -> None:
        state = self.state
        presses: dict[int, int] = {}
        for batch, outcome in zip(batches, outcomes, strict=True):
            for row in outcome.pressed.nonzero()[0].tolist():
                player = batch.players.item(row)
                presses[player] = presses.get(player, 0) | outcome.pressed.item(row)

        def pressing(button: int) -> list[int]:
            return sorted(player for player, buttons in presses.items() if buttons & button)

        if state.flight:
            plane.carry(state, state.flight, pressing(JUMP) if presses else [])
        if presses:
            if takers := pressing(USE):
                loot.pick_up(state, np.array(takers, np.intp), self.guard.on_pickup)
            for player in pressing(DROP) if state.has_items else ():
                loot.drop_held(state, player)

    def _settle(self) -> list[Casualty]:
        state, guard = self.state, self.guard
        health.bleed(state)
        hits, state.pending_damage = state.pending_damage, []
        hits = [hit for hit in hits if body.is_present(state.bodies[hit.player])]
        hits = [hit._replace(amount=guard.on_damage(state, hit)) for hit in hits]
        deaths = health.apply_hits(state, hits, guard.has("knock_downs")) if hits else []
        deaths += hazards.kill_those_inside(state)
        if state.tick % _VOID_TICKS == 0:
            deaths += health.kill_the_fallen(state)
        for player in self._sides.leavers:
            if state.bodies["stance"][player] != body.DEAD:
                deaths.append(health.kill(state, PendingDamage(player, None, "left", 0)))
        deaths += health.finish_the_helpless(state)
        for death in deaths:
            guard.call("on_death", state, death)
            if guard.returns(state, death.player):
                state.spawn_tick[death.player] = state.tick + ticks_in(state.rules.respawn.delay_s)
        self._sides.see_leavers_out()
        return deaths
