"""A tournament's worker: a server's map and mechanics with no socket, playing matches to order."""

import os
import queue
import random
import sys
import threading
import traceback
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import numpy as np

from constrictor.bots.bot import Bot
from constrictor.config.rules_file import RulesError
from constrictor.match.match import MatchConfig
from constrictor.mods import mod_calls
from constrictor.mods.faults import ModError
from constrictor.mods.files import is_within
from constrictor.mods.mod_calls import ModCall
from constrictor.server.playable import Unplayable
from constrictor.tournament import messages, playing
from constrictor.tournament.contenders import Contender, StillBot, bot_of, is_as_entered
from constrictor.tournament.messages import PlayOrder, WorkerLoading, WorkerReady, WorkerRefusal
from godot import Node, PackedScene, exposed, load
from scripts.maps.map_world import MapWorld
from scripts.mechanics.settings import SERVER_SCENE
from scripts.mechanics.wiring import mechanics_under
from scripts.replay.recorder import Recorder
from scripts.server.game_loader import GameLoader
from scripts.system import output
from scripts.system.process import on_stop_signal, pace_by_hand
from scripts.tournament.pulse import Pulse

_FRAME_WAIT_S = 0.1


@exposed
class TournamentWorker(Node):
    """It is its `GameLoader`'s owner."""

    options: Namespace
    _config: MatchConfig | None = None

    def _ready(self) -> None:
        on_stop_signal(self.stop)
        self._pulse = Pulse(self.options.tournament_worker)
        self._orders: queue.Queue[PlayOrder] = queue.Queue(1)
        self._bots: dict[int, type[Bot]] = {}
        self._owners: dict[str, int] = {}
        """Each entrant that is a file, by the name of its module."""
        self._watchdog, mod_calls.watch = mod_calls.watch, self._watch
        sys.stdin = None  # A bot's `input()` would take the next order.
        threading.Thread(target=self._read_orders, daemon=True).start()
        # The server's own scene, for what a maker has set on its nodes or added to it.
        scene = load(SERVER_SCENE, PackedScene).instantiate()
        scene.set_script(None)
        self.add_child(scene)
        world = scene.get_node_as("World", MapWorld)
        world.progressed.connect(lambda text: _send(WorkerLoading(text)))
        try:
            mechanics = mechanics_under(scene)
            self._loader = GameLoader(world, mechanics, self.options, self, playing.SHORT_MATCHES)
        except (RulesError, ModError) as error:
            self.give_up(error)
        self._loader.start()

    def open(self, config: MatchConfig) -> None:
        pace_by_hand()
        self._config = config
        _send(WorkerReady(f"{config.mode} on {config.layout.name}"))

    def stop(self) -> NoReturn:
        """At once, even from within a bot: all that is worth keeping has been handed over."""
        os._exit(0)

    def note_problem(self, problem: object) -> None:
        print(problem)

    def give_up(self, problem: object) -> NoReturn:
        _send(WorkerRefusal(str(problem)))
        self.stop()

    def _process(self, delta: float) -> None:
        try:
            if self._config:
                self._play(self._config, self._orders.get(timeout=_FRAME_WAIT_S))
        except queue.Empty:
            pass
        except (ModError, Unplayable) as error:
            self.give_up(error)
        except OSError as error:
            self.give_up(f"cannot write {error.filename}: {error.strerror}")
        except Exception:
            self.give_up(f"the game has met a fault.\n{traceback.format_exc()}")

    def _play(self, config: MatchConfig, order: PlayOrder) -> None:
        bots: dict[int, type[Bot]] = dict.fromkeys(order.fixture.slots, StillBot)
        for entrant in bots.keys() - dict(order.benched).keys():
            contender = order.contenders[entrant]
            if is_as_entered(contender):
                _seed_globals(order.fixture.secret)
                try:
                    self._bots[entrant] = self._fresh_bot(entrant, contender)
                except ModError as error:
                    order.benched.append((entrant, str(error)))
                    continue
            elif entrant not in self._bots:
                raise ModError(f"{contender.source}: has changed since the tournament began")
            bots[entrant] = self._bots[entrant]
        _seed_globals(order.fixture.secret)
        with closing(Recorder(Path(order.recording), may_wait=True, is_quiet=True)) as recorder:
            result = playing.play(config, order, bots, recorder.record, self._pulse.set_tick)
        _send(result)

    def _fresh_bot(self, entrant: int, contender: Contender) -> type[Bot]:
        """Run its file again, so that no match depends on what this worker played before."""
        for old in [package for package, owner in self._owners.items() if owner == entrant]:
            del self._owners[old]
            for name in [name for name in sys.modules if is_within(old, name)]:
                del sys.modules[name]
        self._pulse.set_acting(entrant)
        try:
            bot = bot_of(contender.source)
        finally:
            self._pulse.set_acting(None)
        if contender.digest:
            self._owners[bot.__module__.partition(".")[0]] = entrant
        return bot

    @contextmanager
    def _watch(self, call: ModCall) -> Iterator[None]:
        """Should the process die in a bot's code, its tournament can tell whose it was."""
        if owners := self._owners.keys() & call.packages:
            self._pulse.set_acting(self._owners[owners.pop()])
        try:
            with self._watchdog(call):
                yield
        finally:
            self._pulse.set_acting(None)

    def _read_orders(self) -> None:
        """The system closes the input however the tournament ends."""
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as pipe:
            while line := pipe.readline(messages.LINE_CHARS_MAX):
                if isinstance(order := messages.decode(line.decode())[1], PlayOrder):
                    self._orders.put(order)
        self.stop()


def _seed_globals(secret: str) -> None:
    """For a bot that draws from `random` or `np.random`."""
    random.seed(secret)
    np.random.seed(list(bytes.fromhex(secret)))


def _send(report: messages.Report) -> None:
    """Not by `print`, whose lines are dropped when a bot prints too many."""
    output.drain()
    with open(1, "wb", closefd=False) as pipe:
        pipe.write(messages.encode(report).encode())
