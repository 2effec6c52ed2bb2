"""Every sound in the game, synthesised from noise and sine waves. Mono, and the same each time."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from constrictor_kit.arrays import Floats

RATE_HZ = 32_000
PEAK = 0.89
LOOP_S = 2.0
"""A loop holds whole cycles of everything in it, so it has no seam."""
_FADE_SAMPLES = 320


def _times(length_s: float) -> Floats:
    return np.arange(round(length_s * RATE_HZ)) / RATE_HZ


def _noise(length_s: float, low_hz: float, high_hz: float) -> Floats:
    """Return a band of noise, of unit power, whose end runs on into its start."""
    count = round(length_s * RATE_HZ)
    hertz = np.fft.rfftfreq(count, 1 / RATE_HZ) + 1e-3
    gain = 1 / (1 + (low_hz / hertz) ** 2) / (1 + (hertz / high_hz) ** 2)
    phases = np.random.default_rng([count, int(low_hz), int(high_hz)]).normal(size=2 * len(hertz))
    noise: Floats = np.fft.irfft(gain * phases.view(complex), count)
    return noise / float(noise.std())


def _strike(wave: Floats, decay_s: float, attack_s: float = 0.0005) -> Floats:
    times = np.arange(len(wave)) / RATE_HZ
    ending = np.minimum(np.arange(len(wave))[::-1] / _FADE_SAMPLES, 1)
    return wave * np.minimum(times / attack_s, 1) * np.exp(-times / decay_s) * ending


def burst(low_hz: float, high_hz: float, decay_s: float, attack_s: float = 0.0005) -> Floats:
    return _strike(
        _noise(round(5 * decay_s + attack_s + 0.005, 2), low_hz, high_hz), decay_s, attack_s
    )


def sweep(from_hz: float, to_hz: float, decay_s: float) -> Floats:
    hertz = to_hz + (from_hz - to_hz) * np.exp(-_times(5 * decay_s) / (decay_s / 2))
    return _strike(np.sin(np.cumsum(hertz) * math.tau / RATE_HZ), decay_s)


def note(hertz: float, decay_s: float, partials: Sequence[float] = (1, 0.3, 0.1)) -> Floats:
    turns = _times(5 * decay_s) * hertz * math.tau
    wave = np.sum([level * np.sin(turns * (k + 1)) for k, level in enumerate(partials)], axis=0)
    return _strike(wave, decay_s, 0.004)


def mix(*parts: tuple[float, float, Floats]) -> Floats:
    """Each part is (when it starts in seconds, level, wave)."""
    starts = [round(start_s * RATE_HZ) for start_s, _, _ in parts]
    mixed = np.zeros(max(at + len(part[2]) for at, part in zip(starts, parts, strict=True)))
    for at, (_, level, wave) in zip(starts, parts, strict=True):
        mixed[at : at + len(wave)] += level * wave
    return mixed


def _tune(notes_hz: Sequence[float], gap_s: float, decay_s: float, *partials: float) -> Floats:
    timbre = partials or (1, 0.3, 0.1)
    return mix(*((k * gap_s, 1, note(hz, decay_s, timbre)) for k, hz in enumerate(notes_hz)))


def _clack(hertz: float) -> Floats:
    return mix(
        (0, 1, burst(hertz, 3 * hertz, 0.008)),
        (0, 0.6, note(hertz, 0.018, (1, 0, 0.5))),
        (0, 0.8, sweep(320, 160, 0.015)),
    )


def _shot(boom_hz: float, crack_hz: float, body_s: float, cycles_s: float = 0) -> Floats:
    """A crack, a blast, a thump and an echo; then the pump or the bolt, if it has one."""
    blast = mix(
        (0, 0.7, burst(crack_hz, 9000, 0.007)),
        (0, 0.8, burst(2 * boom_hz, crack_hz, body_s)),
        (0, 1.5, sweep(3 * boom_hz, boom_hz, body_s)),
        (0.02, 0.13, burst(boom_hz, crack_hz / 2, 3.6 * body_s, 0.02)),
    )
    parts = [(0.0, 1.0, np.tanh(1.2 * blast))]
    if cycles_s:
        parts += [(cycles_s, 0.1, _clack(900)), (cycles_s + 0.14, 0.13, _clack(1300))]
    return mix(*parts)


def _far_shot(boom_hz: float, crack_hz: float, body_s: float, cycles_s: float = 0) -> Floats:
    """The air has taken the crack, and the hills answer."""
    thud = mix(
        (0, 0.6, burst(boom_hz, crack_hz / 4, body_s, 0.003)),
        (0, 1, sweep(2 * boom_hz, boom_hz, body_s)),
    )
    return mix((0, 1, thud), (0.17, 0.25, thud), (0.03, 0.14, burst(70, 420, 0.2, 0.05)))


def _drone(*tones: tuple[float, float]) -> Floats:
    turns = _times(LOOP_S) * math.tau
    wave: Floats = np.sum([level * np.sin(turns * hertz) for hertz, level in tones], axis=0)
    return wave


def _plane() -> Floats:
    """Two pairs of engines, a little out of step."""
    engines = _drone(*((base * k, 1 / k) for base in (62, 63.5) for k in range(1, 7)))
    return engines + 0.5 * _noise(LOOP_S, 80, 700) * (1 + _drone((31, 0.4)))


def _zone() -> Floats:
    hum = _drone((55, 1), (56, 0.7), (110.5, 0.6), (164, 0.4), (233, 0.25), (466.5, 0.08))
    return hum + 0.22 * _noise(LOOP_S, 1200, 2600) * (1 + _drone((1.5, 0.6), (11, 0.3)))


_GUNS = {
    "pistol": (120, 2800, 0.028),
    "smg": (150, 3800, 0.018),
    "rifle": (90, 2300, 0.036),
    "shotgun": (58, 1200, 0.07, 0.36),
    "sniper": (48, 1900, 0.09, 0.7),
    "marksman": (72, 2600, 0.055),
    "launcher": (44, 800, 0.12),
    "machine_gun": (70, 1700, 0.042),
}
_BRASS = (1, 0.7, 0.5, 0.3, 0.15)
LOOPS: dict[str, Callable[[], Floats]] = {
    "plane": _plane,
    "wind": lambda: _noise(LOOP_S, 140, 800) * (1 + _drone((0.5, 0.2), (3.5, 0.1))),
    "zone": _zone,
}
RECIPES: dict[str, Callable[[], Floats]] = {
    **{f"shot_{model}": partial(_shot, *voice) for model, voice in _GUNS.items()},
    **{f"far_{model}": partial(_far_shot, *voice) for model, voice in _GUNS.items()},
    **LOOPS,
    "step": lambda: mix(
        (0, 1, sweep(170, 75, 0.022)),
        (0, 0.35, burst(250, 1400, 0.016)),
        (0.035, 0.12, burst(900, 3500, 0.022, 0.01)),
    ),
    "land": lambda: mix((0, 1, sweep(140, 55, 0.06)), (0, 0.3, burst(150, 1100, 0.045))),
    "splash": lambda: mix((0, 1, burst(500, 3000, 0.09, 0.04)), (0.05, 1, sweep(250, 620, 0.03))),
    "impact": lambda: mix((0, 1, burst(700, 4200, 0.014)), (0, 1, sweep(420, 150, 0.016))),
    "swing": lambda: burst(450, 1300, 0.045, 0.09),
    "unload": lambda: mix((0, 1, _clack(1500)), (0.05, 0.25, burst(900, 2600, 0.04, 0.04))),
    "load": lambda: mix((0, 1, _clack(700)), (0.16, 0.7, _clack(1700)), (0.25, 1, _clack(1150))),
    "switch": lambda: mix((0, 0.4, burst(600, 2200, 0.04, 0.05)), (0.13, 1, _clack(1250))),
    "heal": lambda: mix(
        (0, 0.4, burst(1800, 5000, 0.08, 0.08)), (0.1, 1, _tune((523, 659, 784), 0.11, 0.1))
    ),
    "pickup": lambda: mix((0, 0.4, _clack(1000)), (0.02, 1, _tune((660, 990), 0.055, 0.045))),
    "parachute": lambda: mix(
        (0, 0.6, burst(300, 2200, 0.1, 0.16)), (0.17, 1, burst(60, 380, 0.09))
    ),
    "hit": lambda: mix((0, 1, note(1480, 0.018)), (0, 0.4, burst(2000, 6000, 0.005))),
    "headshot": lambda: mix((0, 1, note(2093, 0.08)), (0, 0.6, note(3136, 0.05))),
    "kill": lambda: mix(
        (0, 1.3, sweep(220, 80, 0.07)), (0, 1, _tune((784, 1175, 1568), 0.06, 0.09))
    ),
    "hurt": lambda: mix((0, 1, sweep(210, 70, 0.06)), (0, 0.35, burst(200, 900, 0.035))),
    "death": lambda: _tune((294, 233, 196, 147), 0.13, 0.17, *_BRASS),
    "spawn": lambda: _tune((392, 587, 784), 0.06, 0.1),
    "ping": lambda: _tune((1319, 1760), 0.08, 0.07),
    "explosion": lambda: np.tanh(
        mix(
            (0, 1.8, sweep(130, 40, 0.22)),
            (0, 0.7, burst(80, 1500, 0.11)),
            (0.05, 0.3, burst(50, 420, 0.42, 0.05)),
        )
    ),
    "bounce": lambda: mix((0, 1, _clack(620)), (0, 0.3, note(1850, 0.03))),
    "hiss": lambda: mix((0, 2, sweep(300, 110, 0.03)), (0.02, 0.6, burst(900, 3800, 0.45, 0.1))),
    "pin": lambda: mix((0, 1, _clack(1900)), (0.07, 0.6, note(2900, 0.05, (1, 0.2)))),
    "armour_break": lambda: mix(
        (0, 0.6, burst(1500, 5500, 0.04)), (0, 1, _tune((2637, 1976, 2349, 1480), 0.035, 0.06, 1))
    ),
    "slide": lambda: burst(280, 1500, 0.18, 0.05),
    "climb": lambda: mix((0, 1, sweep(190, 90, 0.03)), (0.03, 0.3, burst(400, 1800, 0.07, 0.06))),
    "launch": lambda: mix((0, 1, sweep(110, 620, 0.16)), (0, 0.25, burst(400, 2400, 0.18, 0.1))),
    "surge": lambda: mix((0, 1, sweep(190, 46, 0.4)), (0, 0.3, burst(90, 600, 0.35, 0.3))),
    "click": lambda: mix((0, 1, sweep(1300, 720, 0.014)), (0, 0.12, burst(2000, 6000, 0.004))),
    "hover": lambda: note(1040, 0.01),
    "error": lambda: _tune((233, 175), 0.12, 0.06, 1, 0, 0.4, 0, 0.2),
    "warning": lambda: _tune((587, 440, 587, 440), 0.2, 0.1, *_BRASS),
    "victory": lambda: mix(
        (0, 1, _tune((392, 523, 659, 784), 0.13, 0.11, *_BRASS)),
        (0.6, 0.8, _tune((262, 523, 659, 784, 1047), 0.012, 0.36, *_BRASS)),
    ),
}


def to_samples(wave: Floats) -> bytes:
    """Return 16-bit samples that peak at PEAK. How loud each is played is the player's business."""
    return bytes(np.rint(wave * (PEAK * 32767 / np.abs(wave).max())).astype("<i2"))
