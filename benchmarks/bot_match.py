"""A bots-only match on simulated time, for measurements that look at every tick."""

import os
from collections.abc import Iterator

from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.match.match import MatchConfig
from constrictor.server.host import Host, Options
from constrictor.server.replication.pair_table import UNATTENDED
from constrictor_kit.secret import secret_from_seed


def play(
    config: MatchConfig,
    seed: int,
    bots: int,
    seconds: float = 900,
    bot_latency_s: float = UNATTENDED,
) -> Iterator[Host]:
    """Yield the host after each tick of one match. Its `journal` holds that tick's events."""
    options = Options(secret_from_seed(seed), bots, min_players=0, bot_latency_s=bot_latency_s)
    host = Host(config, options, os.urandom)
    for tick in range(1, ticks_in(config.rules.server.countdown_s + seconds)):
        host.journal.clear()
        host.tick(tick, tick_start_us(tick))
        if host.match:
            yield host
            if host.match.result:
                return
