"""What a recording holds. Files outlive the game's code, so this uses none of it.

The first chunk is the `Header`. Each later one is a `Block` of ticks in three sections: the STORY,
which is small and read whole; the MOTION, read as it is watched; and the INPUT, read to verify.
A new format may add tables, columns, and keys with defaults; what an older file lacks reads as 0 or
as the default. Nothing ever changes its meaning.

Ticks and microseconds are on the server's clock. Lengths are in millimetres, with y up. Angles
are in 65,536ths of a turn; a yaw of 0 faces -z, and it grows to the left.
"""

from dataclasses import dataclass
from typing import Annotated

from constrictor.core.schema import Within
from constrictor.replay.columns import Column, Shape, Tables

SLOTS = 250
ITEM_ROWS = 4096
ENTITY_ROWS = 1024
DISPLAYS = ("marker", "object", "status", "announcement")
AUDIENCES = ("everyone", "team", "player", "in_sight")
PING_KINDS = ("place", "enemy", "loot")
TURN = 65536
GAIN_ONE, GAIN_MAX = 65536, 128
"""Gains and phases are stored in 65,536ths."""
NONE = -1
"""In place of a player or a team."""
STANCES = ("dead", "in_plane", "skydiving", "parachuting", "on_foot", "downed")
TASKS = (
    "idle",
    "reloading",
    "switching",
    "healing",
    "winding_up",
    "recovering",
    "throwing",
    "climbing",
)
JOIN, FRIEND, LEAVE, STOP, WAIT, RETURN, SIDE, SWITCH = range(8)
"""Calls. STOP ends the match early.

Before a JOIN, FRIEND rows list the newcomer's party, and WAIT or RETURN names the leaver whose
respawn delay, or whole record, they take over: by the order of leaving, modulo SLOTS. Simulations 1
and 2 name the leaver's slot instead, and SWITCH a player to the team that the SIDE before it names.
"""

BLOCKS_MAX = 4800
"""Four hours of three-second blocks."""
STORY_BYTES_MAX = 64 * 1024**2
"""In a whole recording, as `Block.story_bytes` counts."""

_Word = Annotated[str, Within(0, 100)]
_Words = Annotated[tuple[_Word, ...], Within(1, 256)]


@dataclass(frozen=True)
class ModeFacts:
    """Enough to show a match without its mode's code."""

    title: Annotated[str, Within(0, 40)]
    teams: bool
    score_limit: Annotated[int, Within(0, 100_000)]
    time_limit_s: Annotated[float, Within(0, 7200)]


@dataclass(frozen=True)
class Header:
    unix_time_s: Annotated[int, Within(0, 2**35)]
    mode: _Word
    map: _Word
    map_digest: _Word
    build: Annotated[dict[str, _Word], Within(0, 16)]
    """Each thing that re-running depends on, and its version or hash."""
    rules: Annotated[str, Within(0, 64 * 1024)]
    """As TOML, whole."""
    items: _Words
    """What `item` and `weapon` columns number. The first is none, or fists."""
    causes: _Words
    ticks_per_second: Annotated[int, Within(1, 1000)]
    block_ticks: Annotated[int, Within(1, 1000)]
    """How many each block has but the last."""
    start_tick: Annotated[int, Within(0, 2**32)]
    secret: Annotated[bytes, Within(0, 64)]
    parties: Annotated[
        tuple[tuple[Annotated[int, Within(0, SLOTS - 1)], _Word], ...], Within(1, SLOTS)
    ]
    """The players at the start. Those with the same word, if it is not empty, came together."""
    simulation: Annotated[int, Within(1, 2**31)] = 1
    """The version of the rules' code that played it."""
    mode_facts: ModeFacts | None = None
    teams: Annotated[tuple[Annotated[int, Within(0, SLOTS - 1)], ...], Within(0, SLOTS)] = ()
    """Since format 3. One for each of `parties`, if a mod may have gone by the real words."""
    match_number: Annotated[int, Within(0, 2**60 - 1)] = 0
    """Since format 3. What the logs give, in hexadecimal, as `match`."""


@dataclass(frozen=True)
class Notes:
    """What a block's STORY has besides its tables."""

    ticks: Annotated[int, Within(1, 1000)]
    names: tuple[_Word, ...]
    """One for each row of `arrivals`."""
    words: tuple[_Word, ...] = ()
    """What this block's `entities` number their kinds and labels by."""


@dataclass(frozen=True)
class Block:
    notes: Notes
    story: Tables
    motion: Tables
    input: Tables


def story_bytes(section: bytes, notes: Notes, story: Tables) -> int:
    """Count what one block's STORY costs to read and to keep."""
    texts = len(notes.names) + len(notes.words)
    return len(section) + sum(table.nbytes for table in story.values()) + 200 * texts


_TICK, _TIME_US = Column(-1, 2**33), Column(0, 2**52)
_PLAYER, _PLAYER_OR_NONE = Column(0, SLOTS - 1), Column(NONE, SLOTS - 1)
_FLAG, _BYTE, _WORD, _COUNT = Column(0, 1), Column(0, 255), Column(0, 65535), Column(0, 2**31)
_MM, _RADIUS_MM, _HASH = Column(-(2**27), 2**27), Column(0, 2**27), Column(0, 2**32 - 1)
_TURN = Column(-TURN, TURN)
_TIER = Column(0, 4)


def _point(prefix: str = "", step: int = 1) -> dict[str, Column]:
    return {f"{prefix}{axis}_mm": _MM._replace(step=step) for axis in "xyz"}


def _circle(prefix: str) -> dict[str, Column]:
    return {f"{prefix}x_mm": _MM, f"{prefix}z_mm": _MM, f"{prefix}radius_mm": _RADIUS_MM}


_TIMED = {"tick": _TICK, "start_us": _TIME_US, "duration_us": _TIME_US}

STORY = {
    "arrivals": Shape(tick=_TICK, player=_PLAYER, is_bot=_FLAG, look=_WORD),
    "departures": Shape(tick=_TICK, player=_PLAYER),
    "zones": Shape(
        **_TIMED, phase=_BYTE, **_circle("from_"), **_circle("to_"), milli_damage_per_s=_COUNT
    ),
    "flights": Shape(**_TIMED, **_point("from_"), **_point("to_")),
    "airdrops": Shape(**_TIMED, **_point("from_"), **_point("to_")),
    "hills": Shape(**_TIMED, **_point(), radius_mm=_RADIUS_MM),
    "falls": Shape(
        tick=_TICK,
        player=_PLAYER,
        by=_PLAYER_OR_NONE,
        cause=_BYTE,
        **{"headshot": _FLAG, "knocked_down": _FLAG, **_point(), **_point("by_")},
    ),
    "revivals": Shape(tick=_TICK, player=_PLAYER, by=_PLAYER),
    # These three have a row only when something in it has changed.
    "standings": Shape(
        tick=_TICK,
        player=_PLAYER,
        team=_PLAYER_OR_NONE,
        score=Column(-(2**31), 2**31),
        kills=_COUNT,
        deaths=_COUNT,
        damage=_COUNT,
        placement=_BYTE,
    ),
    "statuses": Shape(
        tick=_TICK,
        in_play=_BYTE,
        deadline_us=_TIME_US,
        hill_holder=_PLAYER_OR_NONE,
        hill_contested=_FLAG,
    ),
    "items": Shape(
        tick=_TICK,
        row=Column(0, ITEM_ROWS - 1),
        item=_BYTE,
        loaded=_WORD,
        **_point(step=16),
        tier=_TIER,
    ),
    # Since format 2. A row for each change. An `end_us` of 0 is never.
    "entities": Shape(
        tick=_TICK,
        row=Column(0, ENTITY_ROWS - 1),
        exists=_FLAG,
        kind_word=_COUNT,
        label_word=_COUNT,
        **{**_point(), **_point("velocity_")},
        gravity_mm_per_s2=_RADIUS_MM,
        start_us=_TIME_US,
        end_us=_TIME_US,
        radius_mm=_RADIUS_MM,
        team=_PLAYER_OR_NONE,
        player=_PLAYER_OR_NONE,
        carried=_FLAG,
        display=Column(0, len(DISPLAYS) - 1),
        audience=Column(0, len(AUDIENCES) - 1),
    ),
    # Since format 2. One for each fall. The health and armour are what the attacker had left.
    "recaps": Shape(
        tick=_TICK,
        player=_PLAYER,
        by=_PLAYER_OR_NONE,
        cause=_BYTE,
        tier=_TIER,
        distance_mm=_RADIUS_MM,
        health=_WORD,
        armour=_WORD,
    ),
    # Since format 2. They are only their senders' word, and change nothing in the match.
    "pings": Shape(
        tick=_TICK,
        player=_PLAYER,
        kind=Column(0, len(PING_KINDS) - 1),
        item=_BYTE,
        tier=_TIER,
        **_point(step=16),
    ),
    # Since format 3. A row for each change that a mode makes. A tint is 0xRRGGBB, or NONE.
    "traits": Shape(
        tick=_TICK,
        player=_PLAYER,
        speed_percent=Column(0, 300),
        jump_percent=Column(0, 300),
        gravity_percent=Column(10, 300),
        max_health=Column(1, 1000),
        tint=Column(NONE, 0xFFFFFF),
    ),
    # A row for each winner, or one of NONE for a draw. Without any, the recording was cut short.
    "winners": Shape(tick=_TICK, player=_PLAYER_OR_NONE),
}

MOTION = {
    # The ticks that have poses. One who has none at such a tick is out of the match.
    "samples": Shape(tick=_TICK),
    "poses": Shape(
        **{"tick": _TICK, "player": _PLAYER, **_point(step=16)},
        yaw=Column(0, TURN, 256),
        pitch=Column(-TURN // 4, TURN // 4, 256),
        stance=Column(0, len(STANCES) - 1),
        life=_BYTE,
        returns_tick=_TICK,
        **dict.fromkeys(("crouched", "grounded", "swimming", "aiming", "protected"), _FLAG),
        health=_WORD,
        armour=_WORD,
        medkits=_BYTE,
        revive_ticks=_WORD,
        task=Column(0, len(TASKS) - 1),
        task_end_tick=_TICK,
        slot=Column(0, 2),
        **{f"weapon_{slot}": _BYTE for slot in range(3)},
        **{f"{what}_{slot}": _WORD for what in ("loaded", "reserve") for slot in range(3)},
        **{f"tier_{slot}": _TIER for slot in range(3)},
        armour_tier=Column(0, 3),
        **dict.fromkeys(("bandages", "frags", "smokes"), _BYTE),
        supply=Column(0, 3),  # A medkit, a bandage, a frag or a smoke grenade, while it is in use.
    ),
    # Where the first pellet met the map. Weapon 0 is a punch.
    "shots": Shape(tick=_TICK, player=_PLAYER, weapon=_BYTE, **_point(step=128)),
    "hits": Shape(
        tick=_TICK,
        player=_PLAYER,
        by=_PLAYER_OR_NONE,
        damage=_WORD,
        headshot=_FLAG,
        broke_armour=_FLAG,
    ),
    "corpses": Shape(
        tick=_TICK,
        player=_PLAYER,
        yaw=_WORD,
        crouched=_FLAG,
        headshot=_FLAG,
        # A velocity is in millimetres a second, and an impulse in millinewton seconds.
        **{**_point(), **_point("velocity_"), **_point("impulse_")},
    ),
}

INPUT = {
    # Each was made after its tick had run.
    "calls": Shape(tick=_TICK, call=Column(JOIN, SWITCH), player=_PLAYER_OR_NONE),
    "commands": Shape(
        tick=_TICK,
        batch=Column(0, 7),
        player=_PLAYER,
        buttons=_WORD,
        right=Column(-128, 127),
        forward=Column(-128, 127),
        slot=_BYTE,
        # An angle is the running sum, down the whole table, of counts times gain plus phase,
        # rounded down; plus that of its rest.
        gain=Column(0, GAIN_MAX * GAIN_ONE),
        **dict.fromkeys(("yaw_counts", "yaw_rest", "pitch_counts", "pitch_rest"), _TURN),
        **dict.fromkeys(("yaw_phase", "pitch_phase"), Column(0, GAIN_ONE)),
        rewind_us=Column(0, 10**7),  # 0 unless the player attacked: nothing else depends on it.
    ),
    # Every body is hashed at every tick. These are the hashes' sums, each way, modulo 2**32.
    "tick_checks": Shape(tick=_TICK, total=_HASH, weighted=_HASH),
    "player_checks": Shape(tick=_TICK, player=_PLAYER, total=_HASH),
}
