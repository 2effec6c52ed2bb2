"""Plays sounds: a pool of voices, two loops, music, and the buses that the settings turn down."""

import itertools
import random
import time

from constrictor.interface.settings import Settings
from constrictor.presentation.director import ease
from constrictor.presentation.soundtrack import Play
from godot import (
    AudioServer,
    AudioStream,
    AudioStreamPlayer,
    AudioStreamPlayer3D,
    Node3D,
    Vector3,
    export,
    exposed,
)
from scripts.art.item_library import FALLBACK_WEAPON, ItemLibrary
from scripts.art.sound_bank import SoundBank

PLACED_VOICES, HEAD_VOICES, INTERFACE_VOICES = 24, 10, 4
INTERFACE_LEVELS_DB = {"click": -10, "hover": -20, "error": -10, "warning": -9, "victory": -6}
MUSIC_LEVELS = {"menu_music": 0.45, "last_circles_music": 0.22, "win_music": 0.6}
_MUSIC_FADE_S = 0.8
_MUFFLE_EFFECT = 0
"""Its place on the Effects bus, in buses.tres."""
_SILENT = 0.002
_MIX_WAIT_S = 0.5

Voice = AudioStreamPlayer | AudioStreamPlayer3D


@exposed
class Speakers(Node3D):
    sounds = export(SoundBank)

    library: ItemLibrary

    def _ready(self) -> None:
        placed = [self._add_placed() for _ in range(PLACED_VOICES)]
        head = [self._add("Effects") for _ in range(HEAD_VOICES)]
        self._placed, self._head = itertools.cycle(placed), itertools.cycle(head)
        self._interface = itertools.cycle([self._add("Interface") for _ in range(INTERFACE_VOICES)])
        self._loops = {name: self._add("Effects") for name in ("wind", "zone")}
        self._effects: list[Voice] = [*placed, *head, *self._loops.values()]
        self._levels = dict.fromkeys(self._loops, 0.0)
        self._muffled = self._has_played = False
        self._music_voice, self.music, self._playing = self._add("Music"), "", ""

    def play_music(self, name: str) -> None:
        """Fade out what is playing, and then start this. No name is silence."""
        if name != self.music:
            self.music = name
            self.set_process(True)

    def _process(self, delta: float) -> None:
        voice = self._music_voice
        if self._playing != self.music and voice.playing and voice.volume_linear > _SILENT:
            step = MUSIC_LEVELS[self._playing] * delta / _MUSIC_FADE_S
            voice.volume_linear = max(voice.volume_linear - step, 0)
            return
        voice.volume_linear = MUSIC_LEVELS.get(self.music, 0)
        if self._playing != self.music:
            self._playing = self.music
            voice.stop()
            self._start(voice, self.music)
        self.set_process(False)

    def stream(self, name: str) -> AudioStream | None:
        """Return one of `sounds`, or a weapon's: shot_MODEL or far_MODEL."""
        kind, _, model = name.partition("_")
        if kind not in ("shot", "far"):
            found: AudioStream | None = getattr(self.sounds, name, None)
            return found
        weapon = self.library.weapon(model)
        if weapon.shot_sound is None:
            weapon = self.library.weapon(FALLBACK_WEAPON)
        return weapon.shot_sound if kind == "shot" else weapon.far_sound

    def configure(self, settings: Settings) -> None:
        for name in ("Master", "Effects", "Interface", "Music"):
            volume = getattr(settings, f"{name.lower()}_volume")
            bus = AudioServer.get_bus_index(name)
            AudioServer.set_bus_mute(bus, volume <= 0)
            AudioServer.set_bus_volume_linear(bus, max(volume, _SILENT))

    def play(self, play: Play) -> None:
        """When every voice is busy, the one that began first is cut short."""
        voice: Voice
        if play.position is None:
            voice = next(self._head)
        else:
            voice = next(self._placed)
            voice.position, voice.unit_size = Vector3(*play.position), play.full_m
            voice.max_db = play.level_db
        voice.volume_db = play.level_db
        voice.pitch_scale = random.uniform(0.95, 1.05)
        self._start(voice, play.name)

    def play_interface(self, name: str) -> None:
        voice = next(self._interface)
        voice.volume_db = INTERFACE_LEVELS_DB.get(name, -10)
        self._start(voice, name)

    def sustain(self, levels: dict[str, float], muffled: bool, delta: float) -> None:
        """Fade each loop towards its amplitude."""
        for name, voice in self._loops.items():
            before = self._levels[name]
            if abs(levels[name] - before) < _SILENT / 4:
                continue
            level = self._levels[name] = before + (levels[name] - before) * ease(4, delta)
            voice.volume_linear = level
            if level < _SILENT:
                voice.stop()
            elif before < _SILENT:
                self._start(voice, name)
        if muffled != self._muffled:
            self._muffle(muffled)

    def hush(self) -> None:
        """Stop all but the interface."""
        for voice in self._effects:
            voice.stop()
        self._levels = dict.fromkeys(self._loops, 0.0)
        self._muffle(False)

    def _exit_tree(self) -> None:
        """Only the mixer lets go of a stopped sound, so quitting before it has run would leak.

        This is the scene's first child, and so the last to leave: the plane has stopped by now.
        """
        self.propagate_call("stop")
        deadline_s, mixes, since_s = time.monotonic() + _MIX_WAIT_S, 0, 0.0
        while self._has_played and mixes < 2 and time.monotonic() < deadline_s:
            time.sleep(0.003)
            before_s, since_s = since_s, AudioServer.get_time_since_last_mix()
            mixes += since_s < before_s

    def _start(self, voice: Voice, name: str) -> None:
        if (stream := self.stream(name)) is not None:
            voice.stream, self._has_played = stream, True
            voice.play()

    def _muffle(self, muffled: bool) -> None:
        self._muffled = muffled
        bus = AudioServer.get_bus_index("Effects")
        AudioServer.set_bus_effect_enabled(bus, _MUFFLE_EFFECT, muffled)

    def _add(self, bus: str) -> AudioStreamPlayer:
        voice = AudioStreamPlayer()
        voice.bus = bus
        if bus == "Interface":  # Menus are heard while the presentation is paused.
            voice.process_mode = AudioStreamPlayer.PROCESS_MODE_ALWAYS
        self.add_child(voice)
        return voice

    def _add_placed(self) -> AudioStreamPlayer3D:
        voice = AudioStreamPlayer3D()
        voice.bus, voice.attenuation_filter_db = "Effects", -12
        voice.panning_strength = 1.7  # Players turn to what they hear, so sides must be plain.
        self.add_child(voice)
        return voice
