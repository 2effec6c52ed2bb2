"""Reads a host's rules file over the defaults."""

import functools
import sys
import tomllib
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from constrictor.config.rules import PROJECTILE_KEYS, RULES_FORMAT, Rules, Weapon
from constrictor.core import schema
from constrictor.storage import files, toml_text

FILE_BYTES_MAX = 256 * 1024


class RulesError(Exception):
    """Its text names the file, the key and the cure."""


class Layer(NamedTuple):
    """Changes to the rules, and where a person made them."""

    source: str
    changes: dict[str, Any]


def make_rules(*overrides: dict[str, Any]) -> Rules:
    """Lay tables of changes over the default rules. Raises `schema.ValidationError`."""
    table = functools.reduce(schema.merged, overrides, _defaults())
    if table["format"] != RULES_FORMAT:
        cure = f"this version reads format {RULES_FORMAT}; update the game or remove the line"
        raise schema.ValidationError("format", cure)
    return schema.build(Rules, table)


def read_layer(path: Path | None) -> Layer:
    if path is None:
        return Layer("", {})
    try:
        return Layer(str(path), toml_text.parse(files.read(path, FILE_BYTES_MAX)))
    except OSError as error:
        raise RulesError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        cure = "`constrictor rules` prints a file to start from"
        raise RulesError(f"{path}: {error}; {cure}") from None


def stack_rules(layers: Sequence[Layer]) -> Rules:
    """Lay changes over the defaults, weakest first. A mistake is blamed on the layer it came in."""
    rules = None
    for count, layer in enumerate(layers, start=1):
        try:
            rules = make_rules(*(each.changes for each in layers[:count]))
        except (ValueError, RecursionError) as error:
            raise RulesError(f"{layer.source}: {error}") from None
    return rules or make_rules()


def name_ignored_keys(rules: Rules) -> None:
    """They are no error, since stored files have them."""
    for name, weapon in rules.weapons.items():
        for key in PROJECTILE_KEYS if weapon.kind == "hitscan" else ():
            defaults = getattr(Weapon, key), _defaults()["weapons"].get(name, {}).get(key)
            if getattr(weapon, key) not in defaults:
                problem = 'does nothing on a hitscan weapon; remove it, or set kind = "projectile"'
                print(f"weapons.{name}.{key}: {problem}", file=sys.stderr)


def as_toml(rules: Rules) -> str:
    return tomli_w.dumps(schema.flatten(rules, named=True))


@functools.cache
def _defaults() -> dict[str, Any]:
    text = resources.files("constrictor").joinpath("default_rules.toml").read_text("utf-8")
    return tomllib.loads(text)
