"""The `rules` command: prints the rules in force, with the settings of any mods."""

import sys
from collections.abc import Iterable
from pathlib import Path

from constrictor.config.rules_file import (
    Layer,
    RulesError,
    as_toml,
    name_ignored_keys,
    read_layer,
    stack_rules,
)
from constrictor.match.mod_loading import load_modes, with_settings
from constrictor.mods.faults import ModError


def print_rules(
    path: Path | None, mod_paths: Iterable[Path] = (), beneath: Iterable[Layer] = ()
) -> int:
    """Return the exit code."""
    try:
        modes, rules = load_modes(mod_paths), stack_rules([*beneath, read_layer(path)])
        print(as_toml(with_settings(modes, rules)), end="")
        name_ignored_keys(rules)
    except (RulesError, ModError) as error:
        print(f"constrictor: {error}", file=sys.stderr)
        return 2
    return 0
