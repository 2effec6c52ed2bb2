"""Checks that a map, a mode and a number of players go together."""

from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.match import MatchConfig
from constrictor.mods.faults import ModError
from constrictor.shared import zones
from constrictor_kit.zones import ZoneError


class Unplayable(Exception):
    pass


def check_playable(config: MatchConfig, players: int) -> GuardedMode:
    """Return the mode, for a lobby to consult. Raises `Unplayable`."""
    layout, rules = config.layout, config.rules
    try:
        with blamed_on(config.mode_type):
            mode = GuardedMode(config.mode_type, rules)
            lacking, has_zone = mode.lacks(layout), mode.has("has_zone")
    except ModError as error:
        raise Unplayable(error) from None
    unsuited = f"the map {layout.name} does not suit {config.mode}"
    if lacking:
        raise Unplayable(f"{unsuited}: it needs {lacking}")
    if not len(layout.ground.points()):
        raise Unplayable(f"{unsuited}: it has no standable ground inside its play area")
    if players > rules.server.players_max:
        limit = f"server.players_max is {rules.server.players_max}"
        raise Unplayable(f"{players} bots and awaited players leave no room: {limit}")
    if has_zone:
        try:
            zones.check_closable(rules.zone, layout)
        except ZoneError as error:
            raise Unplayable(f"{unsuited}: {error}") from None
    return mode
