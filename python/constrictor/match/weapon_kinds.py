"""How each `kind` of weapon turns its pellets into damage. Firing itself is the same for all."""

from collections.abc import Callable

import numpy as np

from constrictor.match import combat, projectiles
from constrictor.match.state import State
from constrictor.shared.spread import Pellets
from constrictor_kit.arrays import Ints

Fire = Callable[[State, Ints, Pellets, Ints], None]
"""Takes the shooters, their pellets, and the moment that each shooter saw. It emits `Shots`."""

KINDS: dict[str, Fire] = {"hitscan": combat.judge_shots, "projectile": projectiles.launch}


def fire(state: State, shooters: Ints, pellets: Pellets, views_us: Ints) -> None:
    """`pellets.rows` indexes `shooters` and `views_us`."""
    state.protected_until[shooters] = 0
    kinds = [state.armoury.kinds[weapon] for weapon in pellets.weapons.tolist()]
    if len(in_use := sorted(set(kinds))) == 1:
        KINDS[in_use[0]](state, shooters, pellets, views_us)
        return
    for kind in in_use:
        chosen = np.array(kinds) == kind
        rows, renumbered = np.unique(pellets.rows[chosen], return_inverse=True)
        own = Pellets(*(column[chosen] for column in pellets))._replace(rows=renumbered)
        KINDS[kind](state, shooters[rows], own, views_us[rows])
