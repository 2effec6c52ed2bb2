"""The player's settings: their shape, limits and defaults. docs/playing.md explains each."""

import argparse
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from constrictor.config.command_line import parse_address
from constrictor.core.limits import LOOK_MAX
from constrictor.core.schema import ValidationError, Within, suggest
from constrictor.core.text import NAME_CHARS_MAX
from constrictor.interface.bindings import ACTIONS, PAD_AXES, PAD_BUTTONS, UNBOUND
from constrictor.interface.server_list import place_of
from constrictor_kit.address import Address, parse_host

RECENT_SERVERS_MAX = 4
FAVOURITE_SERVERS_MAX = 16

PlayMode = Literal["royale", "hill", "deathmatch"]
PLAY_MODES: tuple[str, ...] = get_args(PlayMode)
BotSkill = Literal["mixed", "easy", "normal", "hard"]
PLAY_SKILLS: tuple[str, ...] = get_args(BotSkill)
Loudness = Annotated[float, Within(0, 1)]
Sensitivity = Annotated[float, Within(0.1, 5)]
Bindings = dict[str, Annotated[str, Within(0, 32)]]
Grip = Literal["hold", "toggle"]


@dataclass(frozen=True)
class Settings:
    name: Annotated[str, Within(0, NAME_CHARS_MAX)] = "Player"
    sensitivity: Sensitivity = 1.0
    pad_sensitivity: Sensitivity = 1.0
    invert_look: bool = False
    field_of_view_deg: Annotated[float, Within(55, 100)] = 75.0
    """Vertical, as Camera3D takes it, so that a wider screen shows more."""
    window: Literal["windowed", "fullscreen"] = "windowed"
    quality: Literal["low", "medium", "high"] = "high"
    vsync: bool = True
    frame_cap: Annotated[int, Within(0, 1000)] = 0
    """0 is none."""
    interface_scale: Annotated[float, Within(0.75, 1.25)] = 1.0
    colour_blind: bool = False
    reduced_effects: bool = False
    net_graph: bool = False
    master_volume: Loudness = 0.8
    effects_volume: Loudness = 1.0
    interface_volume: Loudness = 0.7
    has_played: bool = False
    """Until then, a match opens with the controls on show."""
    recent_servers: Annotated[tuple[str, ...], Within(0, RECENT_SERVERS_MAX)] = ()
    keys: Bindings = field(default_factory=dict)
    """Actions whose key or mouse button is not the default."""
    pad: Bindings = field(default_factory=dict)
    aim_sensitivity: Annotated[float, Within(0.2, 2)] = 1.0
    """Multiplies the others while aiming."""
    aim_mode: Grip = "hold"
    crouch_mode: Grip = "hold"
    sprint_mode: Grip = "hold"
    crosshair: Literal["cross", "circle", "dot"] = "cross"
    crosshair_colour: Literal["white", "green", "cyan", "yellow", "magenta"] = "white"
    crosshair_size: Annotated[float, Within(0.5, 2)] = 1.0
    damage_numbers: bool = True
    music_volume: Loudness = 0.6
    look: Annotated[int, Within(0, LOOK_MAX)] = 0
    favourite_servers: Annotated[tuple[str, ...], Within(0, FAVOURITE_SERVERS_MAX)] = ()
    play_mode: PlayMode = "royale"
    play_skill: BotSkill = "mixed"
    relay: str = ""
    """HOST or HOST:PORT, or blank for none."""

    def __post_init__(self) -> None:
        for table, changes in (("keys", self.keys), ("pad", self.pad)):
            for action in changes.keys() - ACTIONS.keys():
                cure = suggest(action[:40], ACTIONS)
                raise ValidationError(table, f"{action[:40]!r} is not an action; {cure}")
        controls = [*PAD_BUTTONS.values(), *PAD_AXES.values()]
        for action, control in self.pad.items():
            if control not in (UNBOUND, *controls):
                problem = f"{control!r} is not on a gamepad; {suggest(control, controls)}"
                raise ValidationError(f"pad.{action}", problem)
        for key in ("recent_servers", "favourite_servers"):
            try:
                for server in getattr(self, key):
                    parse_address(server).by_way_of(None)
            except (argparse.ArgumentTypeError, ValueError) as error:
                raise ValidationError(key, str(error).rstrip(".")) from None
        try:
            _parse_relay(self.relay)
        except ValueError as error:
            raise ValidationError("relay", str(error)) from None

    @property
    def relay_address(self) -> Address | None:
        return _parse_relay(self.relay)

    def is_favourite(self, address: Address) -> bool:
        return place_of(address) in map(_place_in, self.favourite_servers)

    def with_favourite_toggled(self, address: Address) -> "Settings":
        """A list that is full is left as it is."""
        place = place_of(address)
        kept = tuple(text for text in self.favourite_servers if _place_in(text) != place)
        if kept == self.favourite_servers:
            kept = (*kept, address.text)[:FAVOURITE_SERVERS_MAX]
        return dataclasses.replace(self, favourite_servers=kept)

    def having_visited(self, address: Address) -> "Settings":
        """A favourite takes the fingerprint that has just worked, since a host's key may change."""
        recent = _each_once((address.text, *self.recent_servers))[:RECENT_SERVERS_MAX]
        favourites = tuple(
            address.text if address.fingerprint and _place_in(text) == place_of(address) else text
            for text in self.favourite_servers
        )
        return dataclasses.replace(self, recent_servers=recent, favourite_servers=favourites)

    def with_changes(self, before: "Settings", after: "Settings") -> "Settings":
        """Repeat here what turned `before` into `after`. Lists and tables change entry by entry."""
        values = {key: value for key, value in vars(after).items() if value != getattr(before, key)}
        for table in values.keys() & {"keys", "pad"}:
            old, new = getattr(before, table), getattr(after, table)
            untouched = {
                a: to for a, to in getattr(self, table).items() if old.get(a) == new.get(a)
            }
            values[table] = untouched | {a: to for a, to in new.items() if to != old.get(a)}
        if "recent_servers" in values:
            old, new = before.recent_servers, after.recent_servers
            visited = (*new[:1], *(server for server in new if server not in old))
            recent = _each_once((*visited, *self.recent_servers))
            values["recent_servers"] = recent[:RECENT_SERVERS_MAX]
        if "favourite_servers" in values:
            old, new = before.favourite_servers, after.favourite_servers
            kept = (
                server for server in self.favourite_servers if server in new or server not in old
            )
            favourites = _each_once((*kept, *(s for s in new if s not in old)))
            values["favourite_servers"] = favourites[:FAVOURITE_SERVERS_MAX]
        return dataclasses.replace(self, **values)


def _parse_relay(text: str) -> Address | None:
    if "/" in text or "@" in text:
        raise ValueError(f"{text[:80]!r} is not HOST or HOST:PORT, such as relay.example.org")
    return parse_host(text) if text.strip() else None


def _place_in(text: str) -> Address:
    return place_of(parse_address(text))


def _each_once(servers: Iterable[str]) -> tuple[str, ...]:
    """Keep the first that names each place."""
    firsts: dict[Address, str] = {}
    for text in servers:
        firsts.setdefault(_place_in(text), text)
    return tuple(firsts.values())
