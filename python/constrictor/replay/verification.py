"""Runs a recording's commands again, records that run too, and compares the two.

So the checkpoints are tested, and with them all that a viewer would show.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.core.text import isolated, plain_line
from constrictor.core.ticks import TICKS_PER_SECOND, tick_start_us
from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.match import Batch, MatchConfig
from constrictor.match.mechanics import Mechanics
from constrictor.match.modes import MODES, Mode
from constrictor.match.sides import Claim
from constrictor.mods.faults import ModError, blame
from constrictor.replay import contents
from constrictor.replay.aim import join_aim
from constrictor.replay.build import SIMULATION, SYSTEM_PARTS, differences
from constrictor.replay.capture import BLOCK_TICKS, Entrant, RawBlock, RecordedMatch
from constrictor.replay.columns import grid_of
from constrictor.replay.container import damaged
from constrictor.replay.contents import Block, Header
from constrictor.replay.recorded_rules import exact_rules
from constrictor.replay.recording import Recording
from constrictor.replay.transcript import transcribe
from constrictor.shared import zones
from constrictor.shared.commands import COMMAND
from constrictor.wire.packets import range_fault
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.zones import ZoneError

_PLAYERS_NAMED_MAX = 4
_SUBJECTS = {"zones": "the zone", "flights": "the plane", "poses": "the pose"}


class Mismatch(Exception):
    """The recording does not verify. The text goes after the file's name."""


class Unverifiable(Mismatch):
    """No verdict: the recording may well be honest, but this computer cannot tell."""


class Difference(NamedTuple):
    tick: int
    what: str
    players: tuple[int, ...] = ()


def verify(
    recording: Recording,
    layout: Layout,
    world: World,
    mechanics: Mechanics,
    build: dict[str, str],
    modes: Mapping[str, type[Mode]] = MODES,
) -> Iterator[int]:
    """Yield each block's number once it has matched. Raises `Mismatch` or `RecordingError`.

    A recording from another build of this simulation version is still tried, since most changes
    alter no outcome.
    """
    header = recording.header
    rules = _rules_to_rerun(header, layout, modes)
    raw_blocks: list[RawBlock] = []
    match = RecordedMatch(
        MatchConfig(header.mode, rules, layout, world, mechanics, mode_class=modes[header.mode]),
        header.secret,
        header.start_tick,
        dict(header.parties),
        entrant=lambda _: Entrant("", is_bot=False),
        deliver=raw_blocks.append,
        teams=header.teams,
    )
    for number in range(recording.blocks):
        recorded = recording.block(number)
        _run(match, recorded, recording.first_tick(number))
        if raw_blocks:
            found = _compare(
                recorded, transcribe(raw_blocks.pop(), match.state.armoury.cause_names)
            )
        else:
            found = Difference(recording.first_tick(number), "the end of the match")
        if found is not None:
            where = _describe(found, recording)
            if match.fault is not None:
                where += f". Here the mod failed: {blame(match.fault, type(match.mode))}"
            changes = differences(header.build, build)
            if elsewhere := [change for change in changes if change.startswith(SYSTEM_PARTS)]:
                raise Unverifiable(
                    f"cannot be verified here, which says nothing against it. It comes from "
                    f"another system ({'; '.join(elsewhere)}), where physics rounds differently, "
                    f"and {where}. Verify it on a system like the one that recorded it."
                )
            if changes:
                raise Mismatch(f"comes from another build ({'; '.join(changes)}), and {where}")
            raise Mismatch(where)
        yield number


def _rules_to_rerun(header: Header, layout: Layout, modes: Mapping[str, type[Mode]]) -> Rules:
    """Raises `Mismatch` if this build, map and these modes cannot play the match again."""
    if header.simulation != SIMULATION:
        raise Unverifiable(
            f"was played by simulation version {header.simulation}, and this release re-runs only "
            f"version {SIMULATION}. It can be watched; verify it with the release that made it."
        )
    if (header.ticks_per_second, header.block_ticks) != (TICKS_PER_SECOND, BLOCK_TICKS):
        raise Mismatch("comes from another build, which keeps time differently")
    if header.map_digest != layout.digest:
        raise Mismatch(f"comes from another build: the map {header.map} has changed since")
    if header.mode not in modes:
        cure = "If it is a mod's, name the mod with --mod."
        raise Unverifiable(f"comes from other rules: there is no mode called {header.mode}. {cure}")
    try:
        rules = exact_rules(header)
        with blamed_on(modes[header.mode]):
            mode = GuardedMode(modes[header.mode], rules)
            lacking, has_zone = mode.lacks(layout), mode.has("has_zone")
        if lacking:
            raise Mismatch(f"comes from other rules: here {header.mode} needs {lacking}")
        if has_zone:
            zones.check_closable(rules.zone, layout)
    except (schema.ValidationError, ZoneError, ModError) as error:
        raise Mismatch(f"comes from other rules: {plain_line(str(error), 200)}") from None
    return rules


def _run(match: RecordedMatch, block: Block, first_tick: int) -> None:
    batches, calls = _batches(block.input["commands"]), block.input["calls"]
    _make_calls(match, calls[calls["tick"] < first_tick])
    for tick in range(first_tick, first_tick + block.notes.ticks):
        if match.result is None:
            match.step(tick, batches.get(tick, []))
            _make_calls(match, calls[calls["tick"] == tick])
    match.cut()


def _make_calls(match: RecordedMatch, calls: Records) -> None:
    friends: list[int] = []
    claim = None
    for _, call, player in calls.tolist():
        if match.result is not None:
            return
        if call == contents.STOP:
            match.end(player)
            match.take_events()
        elif player == contents.NONE:
            raise damaged("nobody joins or leaves")
        elif call == contents.FRIEND:
            friends.append(player)
        elif call == contents.JOIN:
            match.join(player, friends, claim)
            friends, claim = [], None
        elif call in (contents.WAIT, contents.RETURN):
            claim = Claim(player, is_whole=call == contents.RETURN)
        elif call == contents.LEAVE:
            match.leave(player)
        else:
            raise damaged("it holds a call of another simulation")


def _batches(table: Records) -> dict[int, list[Batch]]:
    commands = np.zeros(len(table), COMMAND)
    for name in set(COMMAND.names or ()) & set(contents.INPUT["commands"].names):
        commands[name] = table[name]
    commands["yaw"], commands["pitch"] = join_aim(table)
    order = np.lexsort((table["player"], table["batch"], table["tick"]))
    table, commands = table[order], commands[order]
    if fault := range_fault(commands.tobytes(), 0):
        raise damaged(f"it holds {fault}")
    is_new = (np.diff(table["tick"]) != 0) | (np.diff(table["batch"]) != 0)
    if (~is_new & (np.diff(table["player"]) == 0)).any():
        raise damaged("a player has two commands in one batch")
    players, views_us = table["player"].copy(), tick_start_us(table["tick"]) - table["rewind_us"]
    batches: dict[int, list[Batch]] = {}
    for start, end in pairwise([0, *(is_new.nonzero()[0] + 1), len(table)] if len(table) else []):
        batch = Batch(players[start:end], commands[start:end], views_us[start:end])
        batches.setdefault(int(table["tick"][start]), []).append(batch)
    return batches


def _compare(recorded: Block, rerun: Block) -> Difference | None:
    theirs, ours = recorded.story | recorded.motion, rerun.story | rerun.motion
    found = [_compare_checks(recorded, rerun)]
    del theirs["pings"]  # No command makes them, so there is nothing to run again.
    for name in theirs:
        columns = ["tick", "player"] if name == "arrivals" else None  # Who is a bot is hearsay.
        found.append(_compare_tables(name, theirs[name], ours[name], columns))
    if recorded.notes.words != rerun.notes.words and not any(found):
        found.append(Difference(int(rerun.input["tick_checks"]["tick"][0]), "the entities' words"))
    sums = recorded.input["player_checks"], rerun.input["player_checks"]
    found.append(_compare_tables("checks", *sums))
    return min(filter(None, found), key=lambda difference: difference.tick, default=None)


def _compare_checks(recorded: Block, rerun: Block) -> Difference | None:
    theirs, ours = recorded.input["tick_checks"], rerun.input["tick_checks"]
    for (tick, total, weighted), (_, *sums) in zip(theirs.tolist(), ours.tolist(), strict=False):
        if [total, weighted] != sums:
            each = (set(block.input["player_checks"].tolist()) for block in (recorded, rerun))
            players = sorted({player for _, player, _ in set.symmetric_difference(*each)})
            # If only one body differs at this tick, the two sums' errors are in its slot's ratio.
            alone = [
                p for p in players if ((total - sums[0]) * p - weighted + sums[1]) % 2**32 == 0
            ]
            return Difference(tick, "the state", tuple(alone or players))
    return _compare_tables("checks", theirs, ours)


def _compare_tables(
    name: str, theirs: Records, ours: Records, columns: list[str] | None = None
) -> Difference | None:
    names = list(theirs.dtype.names or ())
    grids = [grid_of(t)[:, [names.index(c) for c in columns or names]] for t in (theirs, ours)]
    if np.array_equal(grids[0], grids[1]):
        return None
    rows = [set(map(tuple, grid.tolist())) for grid in grids]
    first = min((rows[0] ^ rows[1]) or rows[0])  # The tick is every table's first column.
    players = (first[names.index("player")],) if "player" in names else ()
    what = _SUBJECTS.get(name, f"the {name}")
    return Difference(first[0], what, tuple(p for p in players if p != contents.NONE))


def _describe(difference: Difference, recording: Recording) -> str:
    arrivals = zip(recording.story["arrivals"].tolist(), recording.names, strict=True)
    names = {player: name for (tick, player, *_), name in arrivals if tick <= difference.tick}
    players = [
        f"player {player} ({isolated(names.get(player, 'unknown'))})"
        for player in difference.players[:_PLAYERS_NAMED_MAX]
    ]
    whose = f" of {', '.join(players)}" * bool(players)
    whose += " and others" * (len(difference.players) > _PLAYERS_NAMED_MAX)
    seconds = (difference.tick - recording.header.start_tick) / TICKS_PER_SECOND
    when = f"tick {difference.tick}, {seconds:.2f} s into the match"
    return f"first differs at {when}, in {difference.what}{whose}"
