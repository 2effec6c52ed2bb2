"""A recording's rules: exactly, to re-run it, or as nearly as today's game can, to watch it."""

import tomllib
from contextlib import suppress
from typing import Any

from constrictor.config.rules import WEAPONS_MAX, Rules
from constrictor.config.rules_file import make_rules
from constrictor.core import schema
from constrictor.replay.contents import Header


def exact_rules(header: Header) -> Rules:
    """Raises `schema.ValidationError`."""
    return schema.build(Rules, _table(header))


def nearest_rules(header: Header) -> Rules:
    """Start from the defaults, and take each recorded weapon and value that still makes sense."""
    with suppress(schema.ValidationError):
        return exact_rules(header)
    table, recorded = schema.flatten(make_rules(), named=True), {}
    with suppress(schema.ValidationError):
        recorded = _table(header)
    if isinstance(weapons := recorded.get("weapons"), dict):
        stand_in = next(iter(table["weapons"].values()))
        for name in list(weapons)[:WEAPONS_MAX]:
            _try_setting(table, table["weapons"], name, table["weapons"].get(name, dict(stand_in)))
    _take_values(table, table, recorded)
    return schema.build(Rules, table)


def _table(header: Header) -> dict[str, Any]:
    try:
        return tomllib.loads(header.rules)
    except (ValueError, RecursionError):
        raise schema.ValidationError("", "they are not TOML") from None


def _take_values(whole: dict[str, Any], part: dict[str, Any], recorded: object) -> None:
    if isinstance(recorded, dict):
        for key in [key for key in part if key in recorded and recorded[key] != part[key]]:
            if isinstance(part[key], dict):
                _take_values(whole, part[key], recorded[key])
            else:
                _try_setting(whole, part, key, recorded[key])


def _try_setting(whole: dict[str, Any], part: dict[str, Any], key: str, value: object) -> None:
    before = dict(part)
    part[key] = value
    try:
        schema.build(Rules, whole)
    except schema.ValidationError:
        part.clear()
        part.update(before)
