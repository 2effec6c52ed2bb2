"""What the server's bots are given of a match, and what they may hear of it."""

from collections.abc import Container, Sequence

from constrictor.bots.hearing import Noise, footsteps, noise_of
from constrictor.bots.senses import Senses
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor_kit.arrays import Mask


def senses_of(
    state: State, sees: Mask, noises: Sequence[Noise], in_play: int, bots: Container[int]
) -> Senses:
    """They are for the tick after the state's."""
    things = state.bodies, state.teams, sees, state.items, state.item_tiers
    timed = state.zone, state.flight, state.hills, state.airdrops, state.entities.values()
    return Senses(state.tick + 1, *things, *timed, noises, state.damage_dealt, in_play, bots)


def noises_of(events: Sequence[Event], state: State) -> list[Noise]:
    """List what could be heard of one tick."""
    bodies, teams, noises = state.bodies, state.teams, []
    for event in events:
        if isinstance(event, Shots):
            for player in event.players[event.weapons != body.FISTS].tolist():
                noises.append(noise_of(player, bodies, teams, state.rules.server.sight_m))
        elif isinstance(event, Damaged) and event.by is not None:
            noises.append(noise_of(event.by, bodies, teams, 0, event.player))
    return noises + footsteps(bodies, teams, state.tick)
