"""What the server knows of one peer, from its first packet to its last."""

from collections import deque
from dataclasses import dataclass, field

from constrictor.core.ticks import tick_at, tick_start_us
from constrictor.wire.messages import Hello
from constrictor_kit.timed import SECOND_US, unwrap
from constrictor_kit.token_bucket import TokenBucket

QUIET_US = SECOND_US
"""A token takes a slot only from a connection this quiet, never from a game that is running."""
FETCHING_US = 1800 * SECOND_US
"""A client that keeps answering may take this long to download, bake and load a map."""
_ROUND_TRIP_MAX_US = SECOND_US


@dataclass(slots=True)
class Connection:
    peer: int
    address: str
    heard_us: int
    packets: TokenBucket
    requests: TokenBucket
    strikes: TokenBucket
    nonce: bytes = b""
    hello: Hello | None = None
    token: bytes = b""
    """As its hello was answered with."""
    player: int | None = None
    round_trip_us: int = 0
    seen_tick: int | None = None
    """As the latest packet gave it, until that has gone into `round_trip_us`."""
    uplinks_us: deque[int] = field(default_factory=lambda: deque(maxlen=4))
    """A snapshot tells of one. The rest wait, since late packets bunch: to choose would skew."""
    map_digest: str = ""
    """Of the map that the client has, or was last told to load."""
    is_loading: bool = False
    """It has a slot but lacks the map, or is waiting for the server to load one."""
    fetching_since_us: int | None = None
    is_welcomed: bool = False
    """To the game that is on offer. Until then it is told nothing of that game."""
    welcomed_us: int = 0
    welcomes_unanswered: int = 0
    """A count, since the answer to an earlier one must not pass for the answer to the latest."""

    def measure_round_trip(self) -> int:
        """Take in the latest packet's sample, and return the smoothed figure."""
        if self.seen_tick is not None:
            seen_us = tick_start_us(unwrap(self.seen_tick, 16, tick_at(self.heard_us)))
            sample_us = max(0, min(self.heard_us - seen_us, _ROUND_TRIP_MAX_US))
            self.round_trip_us += (sample_us - self.round_trip_us) // 2
            self.seen_tick = None
        return self.round_trip_us

    def note_fetching(self, now_us: int) -> None:
        if self.fetching_since_us is None:
            self.fetching_since_us = now_us
        if now_us - self.fetching_since_us < FETCHING_US:
            self.heard_us = now_us
