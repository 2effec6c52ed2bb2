"""The game's music, synthesised from a few bars of notes. Mono, and the same each time.

A note is a MIDI number: 60 is middle C. A tune is a string with a word for each half beat: a
note, `-` to hold the last one, or `.` for a rest.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from constrictor_kit.arrays import Floats
from tools.artmaker.sounds import RATE_HZ, burst, mix, note, sweep

Part = tuple[float, float, Floats]
"""The beat on which it starts, its level, and its wave."""

_PLUCK, _BASS, _HORN = (1, 0.5, 0.2, 0.12), (1, 0.55, 0.25, 0.1), (1, 0.6, 0.45, 0.25, 0.14, 0.06)
_A_MINOR, _F, _C, _G, _E = (57, 60, 64), (53, 57, 60), (55, 60, 64), (55, 59, 62), (56, 59, 64)
_ROOTS = {_A_MINOR: 33, _F: 29, _C: 36, _G: 31, _E: 28}


def _hertz(number: int) -> float:
    return 440 * math.pow(2, (number - 69) / 12)


def _held(number: int, length_s: float, partials: Sequence[float], attack_s: float) -> Floats:
    """Two voices a little out of tune, which swell, hold and let go."""
    times = np.arange(round((length_s + 0.12) * RATE_HZ)) / RATE_HZ
    turns = times * _hertz(number) * math.tau
    wave = np.sum(
        [
            level * (np.sin(turns * k) + 0.5 * np.sin(turns * k * 1.004))
            for k, level in enumerate(partials, start=1)
        ],
        axis=0,
    )
    swell = np.minimum(times / attack_s, 1) * np.minimum(times[::-1] / 0.14, 1)
    shaped: Floats = wave * swell * (0.65 + 0.35 * np.exp(-4 * times))
    return shaped


def _melody(tune: str, beat_s: float, level: float) -> Iterator[Part]:
    words = [*tune.split(), "."]
    for start, word in enumerate(words):
        if word.isdigit():
            end = next(at for at in range(start + 1, len(words)) if words[at] != "-")
            wave = _held(int(word), (end - start) * beat_s / 2 - 0.05, _HORN, 0.025)
            yield from ((start / 2, level, wave), (start / 2 + 0.75, level / 5, wave))


def _harmony(chords: Sequence[tuple[int, int, int]], beat_s: float, bass: str) -> Iterator[Part]:
    """A chord a bar: held, broken, and under it its root on each x of `bass`."""
    for bar, chord in enumerate(chords):
        yield from ((4 * bar, 0.07, _held(n, 4 * beat_s, _PLUCK[:2], 0.4)) for n in chord)
        for step, index in enumerate((0, 1, 2, 1, 0, 2, 1, 2)):
            yield 4 * bar + step / 2, 0.16, note(_hertz(chord[index] + 12), 0.13, _PLUCK)
        root = note(_hertz(_ROOTS[chord] + 12), 2.6 * beat_s / len(bass), _BASS)
        yield from _beats(bass, root, 0.5, [bar])


def _beats(pattern: str, wave: Floats, level: float, bars: Sequence[int]) -> Iterator[Part]:
    steps = [4 * step / len(pattern) for step, mark in enumerate(pattern) if mark == "x"]
    return ((4 * bar + step, level, wave) for bar in bars for step in steps)


def _drums(kick: str, snare: str, hat: str, bars: Sequence[int]) -> Iterator[Part]:
    yield from _beats(kick, sweep(150, 48, 0.07), 0.9, bars)
    yield from _beats(snare, burst(900, 5000, 0.045), 0.16, bars)
    yield from _beats(hat, burst(6000, 11000, 0.014), 0.05, bars)


def _play(parts: Sequence[Part], beat_s: float, loop_bars: int = 0) -> Floats:
    """What rings on past a loop's end is heard at its start, so it has no seam."""
    wave = mix(*((beat * beat_s, level, sound) for beat, level, sound in parts))
    if not loop_bars:
        return wave
    count = round(4 * loop_bars * beat_s * RATE_HZ)
    looped: Floats = np.pad(wave, (0, -len(wave) % count)).reshape(-1, count).sum(axis=0)
    return looped


def _menu() -> Floats:
    beat_s, chords = 0.6, (_A_MINOR, _F, _C, _G, _A_MINOR, _F, _G, _E) * 2
    tune = """
        69 - - 72 76 - 74 72   72 - - 69 65 - - .   67 - - 72 76 - 79 76   74 - - - - - . .
        69 - - 72 76 - 81 79   77 - - 76 72 - 69 72   74 - - 71 67 - 71 74   76 - - - 71 - 68 -
    """
    parts = [*_harmony(chords, beat_s, "x..x..x."), *_melody(". " * 64 + tune, beat_s, 0.17)]
    parts += [*_drums("x...", "", ".x.x.x.x", range(4, 8))]
    parts += [*_drums("x..xx...", ".x.x", "xxxxxxxx", range(8, 16))]
    return _play(parts, beat_s, len(chords))


def _last_circles() -> Floats:
    """No tune and little treble, so that steps can still be heard through it."""
    beat_s, chords = 0.45, (_A_MINOR, _A_MINOR, _F, _F, _A_MINOR, _A_MINOR, _F, _E)
    parts = [*_harmony(chords, beat_s, "xxxxxxxx"), *_drums("x..x....", "", "", range(8))]
    return _play(parts, beat_s, len(chords))


def _win() -> Floats:
    beat_s, chords = 0.45, (_C, _F, _G, _C)
    tune = "67 72 76 79 - - 76 79   81 - 77 81 84 - - 81   83 - 79 83 86 - 83 86   84 - - - - - - -"
    parts = [*_harmony(chords, beat_s, "x.x.x.xx"), *_melody(tune, beat_s, 0.24)]
    parts += [*_drums("x.x.", ".x.x", "xxxxxxxx", range(3)), (12, 0.14, burst(3000, 9000, 0.45))]
    parts += [(12, 0.3, note(_hertz(number), 0.9, _PLUCK)) for number in (48, 60, 67, 76)]
    return _play(parts, beat_s)


PIECES: dict[str, Callable[[], Floats]] = {
    "menu_music": _menu,
    "last_circles_music": _last_circles,
    "win_music": _win,
}
LOOPS = ("menu_music", "last_circles_music")
