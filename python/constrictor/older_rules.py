"""Keeps the meaning of a rules file that was written for earlier defaults."""

from typing import Any

from constrictor.rules import WEAPONS_MAX

NEWER_WEAPONS = ("marksman", "launcher", "machine_gun")
NEWER_ITEMS = (*NEWER_WEAPONS, "bandage", "frag", "smoke")
_WHOLE_WEAPON = {"damage", "interval_s", "magazine", "reserve", "reload_s", "range_m"}
_FIRST_AIRDROP = "sniper"
_FIRST_SMALL_MATCH_PACE = 0.85


def defaults_under(defaults: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return the defaults, less whatever newer part would get in the way of these changes."""
    own, weights = _table(changes, "weapons"), _table(_table(changes, "loot"), "weights")
    # A change to a weapon names a few keys. A whole table takes nothing from the default one, and
    # unless it has a `kind`, as those printed today do, it is the host's own weapon of that name.
    whole = {name for name in NEWER_ITEMS if _table(own, name).keys() >= _WHOLE_WEAPON}
    excess = len(defaults["weapons"].keys() | own.keys()) - WEAPONS_MAX
    crowded_out = set([name for name in NEWER_WEAPONS if name not in own][: max(excess, 0)])
    foreign = {name for name in whole if "kind" not in own[name]} | crowded_out
    is_older = bool(weights) and not (weights.keys() - foreign) & set(NEWER_ITEMS)
    unlaid, loot = set(NEWER_ITEMS) if is_older else foreign, defaults["loot"]
    weapons: dict[str, Any] = {
        n: {} if n in whole else table for n, table in defaults["weapons"].items()
    }
    airdrop = (_FIRST_AIRDROP if n in unlaid and n in NEWER_WEAPONS else n for n in loot["airdrop"])
    has_own_phases = "phases" in _table(changes, "zone")
    return defaults | {
        "zone": defaults["zone"]
        | ({"small_match_pace": _FIRST_SMALL_MATCH_PACE} if has_own_phases else {}),
        "weapons": {name: table for name, table in weapons.items() if name not in crowded_out},
        "loot": loot
        | {
            "weights": {n: weight for n, weight in loot["weights"].items() if n not in unlaid},
            "airdrop": [name for name in airdrop if name not in unlaid],
            "prizes": [] if is_older else [n for n in loot["prizes"] if n not in unlaid],
        },
    }


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    """What is not a table is left for the schema to name."""
    found = table.get(key)
    return found if isinstance(found, dict) else {}
