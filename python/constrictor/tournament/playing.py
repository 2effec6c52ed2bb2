"""Plays one fixture on a server's `Host`, with no countdown and no results screen."""

from collections.abc import Callable, Mapping

from constrictor.bots.bot import Bot
from constrictor.config.rules_file import Layer
from constrictor.core.ticks import TICK_S, tick_start_us, ticks_in
from constrictor.match.match import MatchConfig
from constrictor.mods.faults import ModError
from constrictor.server.host import Host, Options
from constrictor.server.outbox import BotFailed
from constrictor.server.player_slots import OwnBot
from constrictor.server.running_match import Record
from constrictor.shared.events import ModFailed
from constrictor.tournament.messages import PlayOrder
from constrictor.tournament.results import MatchResult, showings_of

SHORT_MATCHES = Layer(
    "the tournament's defaults",
    {
        "deathmatch": {"score_limit": 10, "time_limit_s": 120.0, "overtime_s": 30.0},
        "hill": {"score_limit": 40, "time_limit_s": 120.0, "overtime_s": 30.0},
    },
)
"""Under every other layer of the rules. Many short matches tell more than a few long ones."""


def play(
    config: MatchConfig,
    order: PlayOrder,
    bots: Mapping[int, type[Bot]],
    record: Record | None,
    on_tick: Callable[[int], None],
) -> MatchResult:
    """`bots` has each entrant's. Raises `ModError` if the mode fails, and `Unplayable`."""
    fixture, errors = order.fixture, dict(order.benched)
    # An entrant's copies are a party, so that a mode with teams keeps them together.
    own = tuple(
        OwnBot(bots[entrant], order.contenders[entrant].name, str(fixture.slots.index(entrant)))
        for entrant in fixture.slots
    )
    secret = bytes.fromhex(fixture.secret)
    options = Options(secret, min_players=0, record=record, own_bots=own, run_name=order.recording)
    host = Host(config, options, bytes)  # Only clients are given anything random.
    host.lobby.start(0)
    tick, last_tick, was_stopped = 0, ticks_in(order.seconds_max), False
    while not (host.match and host.match.result):
        if was_stopped := tick >= last_tick:
            host.end_match()
        else:
            on_tick(tick := tick + 1)
            host.tick(tick, tick_start_us(tick))
        for entry in host.journal:
            if isinstance(entry, ModFailed):
                raise ModError(f"the mod failed in match {fixture.number}. {entry.reason}")
            if isinstance(entry, BotFailed):
                errors.setdefault(fixture.slots[entry.player], entry.error)
        host.journal.clear()
    showings = showings_of(fixture.slots, host.match.result, errors)
    return MatchResult(fixture.number, fixture.round, showings, tick * TICK_S, was_stopped)
