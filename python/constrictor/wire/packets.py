"""The two frequent packets, sent unreliably 30 times a second: commands up and snapshots down."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from constrictor.config.rules import WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.structs import struct_of
from constrictor.core.ticks import CATCH_UP_TICKS
from constrictor.loops import loop
from constrictor.loops.rows import I8, U8, U16, U32, dtype_of, row_in
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.body_limits import impossible_field
from constrictor.shared.commands import AIM, ALL_BUTTONS, COMMAND, PITCH_MAX, Command
from constrictor.wire.grid import Grid
from constrictor.wire.messages import ProtocolError
from constrictor_kit.rows import Row, Span

PACKET_BYTES_MAX = 1137
"""With every header from the engine's to IP's, no more than 1,200 bytes, which any path carries."""


class CommandsHeader(Row):
    newest: U32  # the last command's number
    sent_us: U32  # by the client's clock
    seen_tick: U16


COMMANDS_HEADER = struct_of(dtype_of(CommandsHeader))
COMMANDS_HEADER_BYTES, _COMMAND_BYTES = COMMANDS_HEADER.size, COMMAND.itemsize
REDUNDANT_COMMANDS = 6
COMMANDS_PER_PACKET_MAX = CATCH_UP_TICKS + REDUNDANT_COMMANDS

SNAPSHOT_HEADER = np.dtype(
    [
        ("tick", "<u4"),
        ("last_run", "<u2"),  # low bits of the number of this client's last command run
        ("sent_after", "<u2"),  # how long after the tick's start this left, in SENT_AFTER_UNIT_US
        ("uplink_us", "<u4"),  # low bits of (server's reading - client's sending) of one packet
        ("flags", "u1"),
        ("subject", "u1"),  # whose eyes these are: the client's own, or the watched player's
        ("poses", "u1"),  # how many follow the body; effects fill the rest
    ]
)
_SNAPSHOT_HEADER = struct_of(SNAPSHOT_HEADER)
_pack_header = _SNAPSHOT_HEADER.pack
HAS_UPLINK, HAS_BODY, HAS_TRAITS = 1, 2, 4
"""Without the last, a body is only its first `body.PLAIN_BYTES`."""
_NO_TRAITS = bytes(body.BODY.itemsize - body.PLAIN_BYTES)
SENT_AFTER_UNIT_US = 100

Steps: TypeAlias = Annotated[Span[int], np.dtype(("<i2", 3))]
"""A position on the `Grid`."""


class Pose(Row):
    player: U8
    position: Steps
    yaw: U8
    pitch: I8
    state: U8  # stance or AFLOAT in the low 3 bits, then the flags below
    gear: U8  # weapon in the low 5 bits, then the task


POSE = dtype_of(Pose)
POSE_BYTES = POSE.itemsize
CROUCHED, GROUNDED, PROTECTED, AIMING, ODD_LIFE = (1 << bit for bit in range(3, 8))
STANCE_BITS, WEAPON_BITS, TASK_SHIFT = 0b111, 0b11111, 5
AFLOAT, AFLOAT_DOWNED = 6, 7
"""In place of the two stances that can swim, since no bit is left for that."""


class EffectRow(Row):
    kind: U8
    player: U8
    detail: U8
    position: Steps


EFFECT = dtype_of(EffectRow)
SHOT, HIDDEN_SHOT, HIDDEN_STEP, HIT, HEADSHOT, HURT, ARMOUR_BROKEN = range(7)
"""Effects are brief and cosmetic, so a lost one is not sent again.

SHOT: `player` fired weapon `detail` (0 is a punch) towards `position`.
HIDDEN_SHOT, HIDDEN_STEP: someone unseen is in the coarse cell at `position`.
HIT, HEADSHOT: the subject dealt `detail` damage to `player`.
HURT: the subject took `detail` damage, from the coarse cell at `position` if `player` is given.
ARMOUR_BROKEN: `player`, who is the subject or was hit by them, has just lost their armour.
"""
NO_PLAYER = 255

EFFECTS_PER_PACKET_MAX = 14
POSES_PER_PACKET_MAX = (
    PACKET_BYTES_MAX
    - SNAPSHOT_HEADER.itemsize
    - body.PLAIN_BYTES
    - (EFFECTS_PER_PACKET_MAX - 1) * EFFECT.itemsize
) // POSE.itemsize
"""A snapshot that is full in every other way has one effect fewer, or three with traits."""


class GroundItem(Row):
    position: Steps
    kind: U8
    loaded: U8


GROUND_ITEM = dtype_of(GroundItem)
TIER_SHIFT = 5
"""A ground item's `kind` has its tier in the bits from this one up."""
ITEM_CHANGE = np.dtype([("row", "<u2"), ("item", GROUND_ITEM)])


class CommandPacket(NamedTuple):
    newest: int
    sent_us: int
    seen_tick: int
    commands: bytes
    """Consecutive commands, oldest first."""

    def encode(self) -> bytes:
        low_bits = self.newest, self.sent_us % 2**32, self.seen_tick % 2**16
        return COMMANDS_HEADER.pack(*low_bits) + self.commands


def form_fault(data: object) -> str:
    """Say what is wrong with a packet of commands, if anything."""
    if not isinstance(data, bytes):
        return "commands of the wrong type"
    size = len(data) - COMMANDS_HEADER_BYTES
    if size % _COMMAND_BYTES or not 1 <= size // _COMMAND_BYTES <= COMMANDS_PER_PACKET_MAX:
        return "commands of the wrong size"
    return ""


def range_fault(data: bytes, start: int) -> str:
    """The same, for the commands that fill `data` from `start` on."""
    for offset in range(start, len(data), _COMMAND_BYTES):
        command = row_in(Command, data, offset)
        if (
            command.buttons > ALL_BUTTONS
            or abs(command.pitch) > PITCH_MAX
            or command.slot > WEAPON_SLOTS
        ):
            return "a command out of range"
    return ""


class Snapshot(NamedTuple):
    tick: int
    last_run: int
    sent_after_us: int
    uplink_us: int | None
    subject: int
    body: Records | None
    poses: Records
    effects: Records


Stamps: TypeAlias = tuple[int, int, int, int | None]
"""A snapshot's tick, last_run, sent_after and uplink_us, not yet cut to their low bits."""


def trimmed(own: bytes) -> bytes:
    """Return a body's bytes as they are sent."""
    return own.removesuffix(_NO_TRAITS)


def encode_snapshot(
    stamps: Stamps, subject: int, own: bytes = b"", poses: bytes = b"", effects: bytes = b""
) -> bytes:
    tick, last_run, sent_after, uplink_us = stamps
    flags = (HAS_BODY if own else 0) | (0 if uplink_us is None else HAS_UPLINK)
    flags |= HAS_TRAITS if len(own) > body.PLAIN_BYTES else 0
    run, uplink = int(last_run) & 0xFFFF, int(uplink_us or 0) & 0xFFFFFFFF
    header = _pack_header(tick, run, sent_after, uplink, flags, subject, len(poses) // POSE_BYTES)
    return b"".join((header, own, poses, effects))


def decode_snapshot(data: object) -> Snapshot:
    at = SNAPSHOT_HEADER.itemsize
    if not isinstance(data, bytes) or not at <= len(data) <= PACKET_BYTES_MAX:
        raise ProtocolError("a snapshot of the wrong type or size")
    header = _SNAPSHOT_HEADER.unpack_from(data)
    tick, last_run, sent_after, uplink_us, flags, subject, pose_count = header
    own_bytes = body.BODY.itemsize if flags & HAS_TRAITS else body.PLAIN_BYTES
    poses_at = at + own_bytes * bool(flags & HAS_BODY)
    effects_at = poses_at + pose_count * POSE.itemsize
    if effects_at > len(data) or (len(data) - effects_at) % EFFECT.itemsize:
        raise ProtocolError("a snapshot of the wrong size")
    whole = bytearray(data[at:poses_at].ljust(body.BODY.itemsize, b"\0"))
    own = np.frombuffer(whole, body.BODY) if flags & HAS_BODY else None
    poses = np.frombuffer(data[poses_at:effects_at], POSE)
    if (
        subject >= PLAYERS_MAX
        or max(data[poses_at : effects_at : POSE.itemsize], default=0) >= PLAYERS_MAX
    ):
        raise ProtocolError("a snapshot of players that cannot exist")
    return Snapshot(
        tick,
        last_run,
        sent_after * SENT_AFTER_UNIT_US,
        uplink_us if flags & HAS_UPLINK else None,
        subject,
        own,
        poses,
        np.frombuffer(data[effects_at:], EFFECT),
    )


def check_snapshot(snapshot: Snapshot, armoury: Armoury) -> None:
    """Refuse what would index past a table or poison prediction, should a server send it."""
    weapons, shots = len(armoury.weapons), snapshot.effects["kind"] <= HIDDEN_SHOT
    held = (snapshot.poses["gear"] & WEAPON_BITS).tolist()
    sound = max([0, *held, *snapshot.effects["detail"][shots].tolist()]) < weapons
    if not sound or (snapshot.body is not None and impossible_field(snapshot.body[0], armoury)):
        raise ProtocolError("a snapshot out of range")


def poses_of(bodies: Records, protected: Records, grid: Grid) -> Records:
    """Reduce every slot's body to what others may know of it."""
    poses = np.empty(len(bodies), POSE)
    poses["position"] = grid.pack(bodies["position"])
    _reduce(bodies, protected, poses)
    return poses


@loop
def _reduce(bodies: Span[Body], protected: Span[bool], poses: Span[Pose]) -> None:
    for player in range(len(bodies)):
        one, pose = bodies[player], poses[player]
        pose.player, pose.yaw, pose.pitch = player, (one.yaw + 128) >> 8, one.pitch >> 7
        stance: int = one.stance
        if one.swimming and stance == body.ON_FOOT:
            stance = AFLOAT
        elif one.swimming and stance == body.DOWNED:
            stance = AFLOAT_DOWNED
        pose.state = (
            stance
            | one.crouched * CROUCHED
            | one.grounded * GROUNDED
            | protected[player] * PROTECTED
            | bool(one.buttons & AIM) * AIMING
            | (one.life & 1) * ODD_LIFE
        )
        pose.gear = one.weapons[one.slot] | one.task << TASK_SHIFT
