"""Commands' angles as the mouse movements that made them, which take far fewer bits to store.

A mouse turns the view by whole counts, each worth some angle that depends on the player's
settings. That gain is found from the turns themselves. Whatever it fails to explain is stored as a
rest, so nothing is lost if it is wrong, or if there was no mouse.
"""

import numpy as np

from constrictor.core.arrays import Records
from constrictor.replay.contents import GAIN_MAX, GAIN_ONE
from constrictor_kit.arrays import Floats, Ints

AXES = ("yaw", "pitch")
_GAIN_MIN = 3
_BINS = 4096
_EXPLAINED_SHARE_MIN = 0.5


def split_aim(players: Ints, yaw: Ints, pitch: Ints) -> dict[str, Ints]:
    """Return the columns that stand for these angles. Each player's rows must lie together."""
    turns = np.diff(np.array([yaw, pitch], np.int64), prepend=0).astype(np.int16).astype(np.int64)
    is_first = np.diff(players, prepend=-1) != 0
    owners, firsts = is_first.cumsum() - 1, is_first.nonzero()[0]
    own_turns = turns * ~is_first
    rough = _find_gains(owners, own_turns)
    counts = np.rint(own_turns / rough[owners]).astype(np.int64)

    # Fit a line to each player's whole path, closely enough that it even rounds the same way.
    def means(values: Floats | Ints) -> Floats:
        return np.add.reduceat(values, firsts, axis=-1) / np.bincount(owners)

    angles, counted = turns.cumsum(axis=1), counts.cumsum(axis=1)
    x, y = (path - means(path)[:, owners] for path in (counted, angles))
    slopes = (means(x * y).sum(axis=0) + rough * 1e-6) / (means(x * x).sum(axis=0) + 1e-6)
    gains = np.rint(slopes.clip(1, GAIN_MAX) * GAIN_ONE).astype(np.int64)[owners]
    offsets = means(angles - (counts * gains).cumsum(axis=1) / GAIN_ONE) + 0.5
    phases = np.zeros_like(counts)
    phases[:, firsts] = np.diff(np.rint(offsets * GAIN_ONE), prepend=0) % GAIN_ONE
    rests = np.diff(angles - _paths(counts, gains, phases), prepend=0).astype(np.int16)
    columns = {"gain": gains}
    for axis, *parts in zip(AXES, counts, phases, rests, strict=True):
        columns |= dict(
            zip((f"{axis}_counts", f"{axis}_phase", f"{axis}_rest"), parts, strict=True)
        )
    return columns


def join_aim(table: Records) -> tuple[Ints, Ints]:
    """Return the yaw and the pitch of each row of a whole table of commands."""
    yaw, pitch = (
        _paths(table[f"{axis}_counts"], table["gain"], table[f"{axis}_phase"])
        + table[f"{axis}_rest"].cumsum()
        for axis in AXES
    )
    return yaw.astype(np.uint16), pitch.astype(np.int16)


def _paths(counts: Ints, gains: Ints, phases: Ints) -> Ints:
    paths: Ints = (counts * gains + phases).cumsum(axis=-1) // GAIN_ONE
    return paths


def _find_gains(owners: Ints, turns: Ints) -> Floats:
    """The sizes of a player's turns form a comb, whose spacing is the peak of its spectrum."""
    count, sizes = int(owners[-1]) + 1, np.abs(turns)
    telling = (sizes >= _GAIN_MIN) & (sizes < _BINS // 4)
    owners, sizes = np.broadcast_to(owners, sizes.shape)[telling], sizes[telling]
    combs = np.bincount(owners * _BINS + sizes, minlength=count * _BINS).reshape(count, _BINS)
    lowest = _BINS // GAIN_MAX
    spectra = np.fft.rfft(combs.astype(np.float32)).real[:, lowest : _BINS // _GAIN_MIN]
    spectra *= np.arange(lowest, _BINS // _GAIN_MIN) ** -0.03  # Or half the gain would tie with it.
    counts = np.rint(sizes * (lowest + spectra.argmax(axis=1))[owners] / _BINS)

    def sums(values: Floats | None) -> Floats:
        return np.bincount(owners, values, count).astype(np.float64)

    gains = (sums(sizes * counts) / np.maximum(sums(counts * counts), 1)).clip(1, GAIN_MAX)
    explained = sums(np.rint(counts * gains[owners]) == sizes)
    return np.where(explained > _EXPLAINED_SHARE_MIN * sums(None), gains, 1)
