"""A match that a test steps by hand, with players placed where it likes."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from constrictor.bots.bot import Bot
from constrictor.bots.controller import BotController
from constrictor.bots.hearing import Noise
from constrictor.bots.standard.levels import LEVELS
from constrictor.config.rules_file import make_rules
from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICK_S, tick_start_us, ticks_in
from constrictor.match import respawn
from constrictor.match.match import Batch, Match, MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.modes import MODES, Mode
from constrictor.match.sides import Claim
from constrictor.match.state import PendingDamage
from constrictor.server.bot_senses import noises_of, senses_of
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.shared import body
from constrictor.shared.commands import COMMAND, Intent, angles_of
from constrictor.shared.events import Event
from constrictor.testing.box_world import BoxWorld, Corner, flat_layout
from constrictor.world.layout import Layout
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.timed import Point

Kind = TypeVar("Kind")
Table = dict[str, Any]
_FIRST_TICK = 100


class Sandbox:
    """Player n starts on foot at the nth place, facing north (-z). Errors in mods are raised."""

    def __init__(
        self,
        *places: Point,
        mode: str | type[Mode] = "deathmatch",
        settings: object = None,
        rules: str | Table | Sequence[Table] = (),
        boxes: Sequence[tuple[Corner, Corner]] = (),
        layout: Layout | None = None,
        loadout: tuple[str, ...] | None = None,
        parties: Sequence[str] | None = None,
        bots: Sequence[int] | Mapping[int, type[Bot]] = (),
        skill: str = "hard",
        seed: int = 0,
    ) -> None:
        """Start a match.

        `settings` are the mode's own: its dataclass, or a dict of changes. `rules` are the text
        of a rules file, or its tables. `bots` are the players whom the built-in bot plays, or a
        dict from player to a class of your own.
        """
        mode_class = _class_of(MODES[mode] if isinstance(mode, str) else mode, Mode, "mode=Mine")
        rules = tomllib.loads(rules) if isinstance(rules, str) else rules
        settings = schema.flatten(settings, named=True)
        tables = [rules] if isinstance(rules, dict) else list(rules)
        tables += [{"modes": {mode_class.name: settings}}] if settings else []
        setting = make_rules(*tables), layout or flat_layout(300), BoxWorld(boxes)
        config = MatchConfig(mode_class.name, *setting, pure_mechanics(), mode_class=mode_class)
        words = dict(enumerate(parties or [""] * len(places)))
        self.match = Match(config, secret_from_seed(seed + 1), _FIRST_TICK, words)
        self._raise_fault()
        self.state, self.mode, self.tick = self.match.state, self.match.mode, _FIRST_TICK
        self.bodies, self._departures = self.state.bodies, 0
        self._leavers: dict[int, int | None] = {}
        self.intents = dict.fromkeys(words, Intent())
        """What each player who is not a bot holds down."""
        self.rewind_us = 0
        self.events: list[Event] = []
        self.commands: list[bytes] = []
        """The bots', a tick at a time."""
        classes = dict(bots) if isinstance(bots, Mapping) else dict.fromkeys(bots, LEVELS[skill])
        for player, bot in classes.items():
            if player not in words:
                raise ValueError(f"there is no player {player!r}; write bots={{0: Mine}} or [0]")
            _class_of(bot, Bot, "bots={0: Mine}")
        random = np.random.default_rng(seed)
        self.bot_controller = BotController(classes, *setting, random) if classes else None
        self.sight = FogOfWar()
        self.noises: list[Noise] = []
        for player, place in enumerate(places):
            weapons = self.match.loadout(player) if loadout is None else loadout
            respawn.begin_life(self.state, player, body.ON_FOOT, weapons)
            self.move(player, place)

    def move(self, player: int, place: Point) -> None:
        self.bodies["position"][player], self.bodies["grounded"][player] = place, True

    def join(self, friends: Sequence[int] = (), returning: int | None = None) -> int:
        """Add a player, run a tick, and return their number. `returning` names one who left."""
        player = len(self.intents) + self._departures
        self.intents[player] = Intent()
        number = None if returning is None else self._leavers.pop(returning)
        self.match.join(player, friends, None if number is None else Claim(number, is_whole=True))
        self.step()
        return player

    def leave(self, player: int) -> None:
        """Have a player quit, and run a tick."""
        self._leavers[player] = self.match.leave(player)
        self._departures += 1
        del self.intents[player]
        self.step()

    def hold(self, player: int, buttons: int = 0, **intent: Any) -> None:
        """Hold these buttons from now on. The keywords are `Intent`'s, such as `forward=1`."""
        self.intents[player] = self.intents[player]._replace(buttons=buttons, **intent)

    def aim(self, player: int, point: Point) -> None:
        yaw, pitch = map(float, angles_of(np.array(point, float) - body.eyes(self.bodies[player])))
        self.intents[player] = self.intents[player]._replace(yaw_rad=yaw, pitch_rad=pitch)

    def tap(self, player: int, buttons: int = 0, slot: int = 0) -> None:
        self.hold(player, buttons, slot=slot)
        self.step()
        self.hold(player, slot=0)
        self.step()

    def hurt(
        self,
        player: int,
        amount: float,
        by: int | None = None,
        cause: str = "",
        headshot: bool = False,
    ) -> None:
        """Land a hit, through spawn protection, and run a tick. `cause` defaults to the weapon."""
        cause = cause or ("fall" if by is None else self.weapon_of(by).replace("fists", "melee"))
        self.state.protected_until[player] = 0
        self.state.pending_damage.append(PendingDamage(player, by, cause, amount, headshot))
        self.step()

    def kill(
        self, player: int, by: int | None = None, cause: str = "", headshot: bool = False
    ) -> None:
        self.hurt(player, 10 * self.state.traits_of(player).max_health, by, cause, headshot)

    def lay(self, name: str, position: Point, loaded: int = 1, reserve: int = 0) -> None:
        """Put an item on the ground."""
        row = int(np.argmin(self.state.items["kind"]))
        self.state.items[row] = position, self.state.armoury.item_names.index(name), loaded, reserve

    def run(self, seconds: float) -> None:
        self.step(ticks_in(seconds))

    def until(self, done: Callable[[], object], seconds: float) -> float:
        """Return the seconds that it took, and fail if those given were not enough."""
        for tick in range(ticks_in(seconds)):
            if done():
                return tick * TICK_S
            self.step()
        raise AssertionError(f"not within {seconds} s")

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            if self.match.result is not None:
                return
            self.tick += 1
            commands = {p: intent.command().tobytes() for p, intent in self.intents.items()}
            commands |= self._bots_commands()
            players, raw = np.array(list(commands)), b"".join(commands.values())
            views_us = np.full(len(players), tick_start_us(self.tick) - self.rewind_us)
            events = self.match.step(
                self.tick, [Batch(players, np.frombuffer(raw, COMMAND), views_us)]
            )
            self.events += events
            self._raise_fault()
            if self.bot_controller:
                self.noises = noises_of(events, self.state)
                self.sight.update(self.state, np.zeros(PLAYERS_MAX))

    def happened(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events if isinstance(event, kind)]

    def lying(self) -> Records:
        items: Records = self.state.items[self.state.items["kind"] > 0]
        return items

    def bot_of(self, player: int) -> Any:
        """Return the object of a bot's class."""
        if self.bot_controller is None or player not in self.bot_controller.drivers:
            raise ValueError(f"player {player} is not a bot")
        return self.bot_controller.drivers[player].bot.bot

    def is_alive(self, player: int) -> bool:
        return bool(self.bodies["stance"][player] != body.DEAD)

    def score_of(self, player: int) -> int:
        return int(self.state.scores[self.state.teams[player]])

    def weapon_of(self, player: int) -> str:
        one = self.bodies[player]
        return self.state.armoury.item_names[int(one["weapons"][one["slot"]])]

    def labels_for(self, player: int) -> list[str]:
        """List the status lines and announcements that a player is being shown."""
        entities, team = self.state.entities.values(), self.state.team_of(player)
        words = (entity for entity in entities if entity.display in ("status", "announcement"))
        return [entity.label for entity in words if entity.is_for(player, team)]

    def gap_m(self, player: int, place: Point) -> float:
        return float(np.linalg.norm(self.bodies["position"][player] - place))

    @property
    def winners(self) -> tuple[int, ...] | None:
        """None until the match has ended."""
        return self.match.result.winners if self.match.result else None

    def _bots_commands(self) -> Mapping[int, bytes]:
        if self.bot_controller is None:
            return {}
        in_play, bots = int(self.state.in_play().sum()), self.bot_controller.drivers
        senses = senses_of(self.state, self.sight.sees, self.noises, in_play, bots)
        commands = self.bot_controller.commands_by_player(senses)
        for _, fault in self.bot_controller.take_faults():
            raise fault.__cause__ or fault
        self.commands.append(b"".join(commands.values()))
        return commands

    def _raise_fault(self) -> None:
        if self.match.fault is not None:
            raise self.match.fault


def _class_of(given: type[Kind], base: type, example: str) -> type[Kind]:
    if not (isinstance(given, type) and issubclass(given, base)):
        raise TypeError(f"give a subclass of {base.__name__}, and not an object, as in {example}")
    return given
