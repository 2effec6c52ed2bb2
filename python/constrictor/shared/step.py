"""One Command, applied whole. The server and the predicting client both call exactly this."""

from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core.arrays import Records
from constrictor.loops import loop
from constrictor.shared import body, hands, mover, volumes
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import Body
from constrictor.shared.commands import Command
from constrictor.shared.spread import Pellets, aim_pellets
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.rows import Span


class Triggers:
    """Steps every player's hands and fire accumulator. In the game it is the Shooting node."""

    use_hands = staticmethod(hands.use_hands)

    def note_shots(self, players: Ints, shots: Ints) -> None:
        """Learn who has fired, and how many."""


class Outcome(NamedTuple):
    landings_m_per_s: Floats
    pressed: Ints
    """The buttons that went down with this command."""
    shooters: Ints
    """The rows that fired."""
    pellets: Pellets | None
    """Its `rows` index `shooters`."""
    punchers: Ints
    throws: tuple[tuple[int, Records], ...] = ()
    """Each row that let a grenade go, and its body at that moment."""


class Stepper:
    def __init__(self, rules: Rules, course: mover.Course, shooting: Triggers) -> None:
        self.rules, self.course, self.armoury = rules, course, Armoury(rules)
        self._shooting = shooting

    def step(
        self, bodies: Records, players: Ints, commands: Records, *, is_replay: bool = False
    ) -> Outcome:
        """Run one command for each body, in place. A replay's shots have been noted before."""
        landings = mover.move(bodies, commands, self.course, self.rules.movement)
        if self.course.launch_volumes:
            volumes.launch(bodies, landings, self.course.launch_volumes)
        _note_presses(bodies, commands, pressed := np.empty(len(bodies), np.intp))
        shots, punches = self._shooting.use_hands(bodies, commands, self.rules, self.armoury)
        shooters, pellets = shots.nonzero()[0], None
        if len(shooters):
            pellets = aim_pellets(body.take(bodies, shooters), players[shooters], self.armoury)
            if not is_replay:
                self._shooting.note_shots(players[shooters], shots[shooters])
        hands.recoil(bodies, shots, self.armoury.kick)
        punchers = punches.nonzero()[0]
        if not len(punchers):
            return Outcome(landings, pressed, shooters, pellets, punchers)
        throwing = bodies["supply"][punchers] >= body.FRAG
        throws = tuple((row, body.copy_of(bodies[row])[0]) for row in punchers[throwing].tolist())
        return Outcome(landings, pressed, shooters, pellets, punchers[~throwing], throws)


@loop
def _note_presses(bodies: Span[Body], commands: Span[Command], pressed: Span[int]) -> None:
    for row in range(len(bodies)):
        one, buttons = bodies[row], commands[row].buttons
        pressed[row], one.buttons = buttons & ~one.buttons, buttons
