"""Gives a server each game in turn: loads its map, and makes its `MatchConfig`."""

import gc
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from constrictor.config.command_line import Game
from constrictor.config.rules import Rules
from constrictor.config.rules_file import (
    Layer,
    RulesError,
    name_ignored_keys,
    read_layer,
    stack_rules,
)
from constrictor.core.schema import suggest
from constrictor.maps.survey import MapError
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import Mechanics
from constrictor.match.mod_loading import choose_mode, load_modes
from constrictor.mods.faults import ModError
from constrictor.server.host import Host
from constrictor.server.playable import Unplayable, check_playable
from constrictor.server.rotation import Rotation
from constrictor.world.queries import RayCaster
from godot import PhysicsServer3D
from scripts.art.item_library import WEAPONS
from scripts.maps import catalogue, map_files
from scripts.maps.map_world import MapWorld
from scripts.mechanics.settings import layers_in
from scripts.system.process import return_freed_memory, utc_time


class Owner(Protocol):
    def open(self, config: MatchConfig) -> None:
        """The first game is ready."""

    def stop(self) -> None: ...

    def note_problem(self, problem: object) -> None: ...

    def give_up(self, problem: object) -> None: ...


class GameLoader:
    """It is also the console's `Supervisor`."""

    def __init__(
        self, world: MapWorld, mechanics: Mechanics, options: Namespace, owner: Owner, *usual: Layer
    ) -> None:
        """`usual` are rules that all others override. Raises `RulesError` or `ModError`."""
        self._world, self._options, self._owner = world, options, owner
        self._mechanics, self._bots = mechanics, options.bots + len(options.bot)
        self._inspected = [*usual, *layers_in(world.get_parent())]
        self._file = self._sound_file = read_layer(options.config)
        self._read_rules = self._rules(self._file)
        """Without any map's changes. Kept, since making rules takes a good part of a tick."""
        _name_missing_models(self._read_rules)
        name_ignored_keys(self._read_rules)
        self._modes = load_modes(options.mod)
        games = options.rotation or [Game(options.mode or "", options.map or "")]
        self.rotation = Rotation([self._complete(game) for game in games])
        self._unchecked = list(dict.fromkeys(game.map for game in self.rotation.games))
        """Every map is tried before the server opens, the first last. So none is baked later."""
        self._host: Host | None = None
        self._game: Game | None = None
        """The one that the host has, unless it is due to be set up again."""
        self._map, self._has_navigation = "", False
        self._sight_rays: RayCaster | None = None
        self.is_loading = self._has_started = False
        self._failed_games: set[Game] = set()
        """Since a game was last set up, or the rules last changed."""
        world.loaded.connect(self._loaded)
        world.failed.connect(self._failed)

    def start(self) -> None:
        self._load(self._unchecked.pop(), navigation=self._bots > 0)

    def stop(self) -> None:
        self._owner.stop()

    def refuse(self, problem: object) -> None:
        self._owner.note_problem(problem)

    def reload_rules(self) -> None:
        path = self._options.config
        if path is None or not path.is_file():  # A pipe could block, and has been read already.
            raise RulesError(f"{path}: is not a file" if path else "there is no --config file")
        rules = self._rules(file := read_layer(path))
        _name_missing_models(rules)
        name_ignored_keys(rules)
        if rules.server.players_max != self._read_rules.server.players_max:
            raise RulesError(f"{path}: server.players_max changes only with a restart")
        for mode in {game.mode for game in self.rotation.games}:
            choose_mode(self._modes, mode, rules)
        self._file, self._read_rules, self._game = file, rules, None
        self._failed_games.clear()

    def play_next(self, game: Game) -> None:
        game = self._complete(game)
        source = catalogue.source_of(game.map)
        if not (
            os.path.isfile(source) if isinstance(source, Path) else source in catalogue.map_names()
        ):
            raise Unplayable(catalogue.explain_failure(source, "there is no such map"))
        self.rotation.choose(game)

    def before_tick(self, host: Host) -> None:
        """Between matches, bring the host round to the game that is next."""
        self._host = host
        if host.match or self.is_loading or host.stop_reason or host.is_finished:
            return
        game, needs_navigation = self.rotation.upcoming, host.bots.total > 0
        if game.map != self._map or needs_navigation > self._has_navigation:
            host.begin_map_change()
            self._load(game.map, navigation=needs_navigation)
        elif game != self._game:
            try:
                host.reconfigure(self._config(game))
            except (RulesError, ModError, Unplayable) as error:
                self._pass_over(error)
                self.before_tick(host)
            else:
                self._game = game
                self._failed_games.clear()
                if game in self.rotation.games or len(self.rotation.games) == 1:
                    self._sound_file = self._file

    def after_tick(self, host: Host) -> None:
        if host.match and not self._has_started:
            self.rotation.note_start()
        self._has_started = host.match is not None

    def _rules(self, *stronger: Layer) -> Rules:
        return stack_rules([*self._inspected, *stronger])

    def _complete(self, game: Game) -> Game:
        mode = choose_mode(self._modes, game.mode, self._read_rules)
        return Game(mode.name, game.map or mode.default_map)

    def _config(self, game: Game) -> MatchConfig:
        world = self._world
        rules = self._rules(*layers_in(world, owned=False), self._file)
        mode = choose_mode(self._modes, game.mode, rules)
        file = world.file.data if world.file else b""
        setting = rules, world.layout, world, self._mechanics
        return MatchConfig(mode.name, *setting, self._sight_rays, mode, file)

    def _load(self, name: str, *, navigation: bool) -> None:
        self.is_loading, self._game = True, None
        self._map, self._has_navigation = name, navigation
        PhysicsServer3D.set_active(True)  # Colliders join the space on its next step.
        self._world.load_map(catalogue.source_of(name), drawn=False, navigation=navigation)

    def _loaded(self) -> None:
        try:
            if self._host is None:
                self._check_games()
        except (RulesError, ModError, Unplayable) as error:
            self._owner.give_up(error)
            return
        if self._options.record and self._world.file:
            with suppress(OSError, MapError):  # So that its recordings open here, wherever it is.
                map_files.keep(self._world.file.data)
        if self._unchecked:
            self.start()
            return
        self._sight_rays, self.is_loading = self._world.sight_rays(), False
        if self._host is None:
            self._game = self.rotation.upcoming
            self._owner.open(self._config(self._game))
        else:
            self.before_tick(self._host)
        if not self.is_loading:
            PhysicsServer3D.set_active(False)  # Nothing moves by physics; queries still answer.
            gc.unfreeze()
            gc.collect()
            gc.freeze()  # What exists now lasts as long as the map; the collector need not walk it.
            return_freed_memory()

    def _check_games(self) -> None:
        for game in dict.fromkeys(self.rotation.games):
            if game.map == self._map:
                check_playable(self._config(game), self._bots + self._options.min_players)

    def _failed(self, reason: str) -> None:
        self._map, self.is_loading = "", False
        if self._host is None:
            self._owner.give_up(reason)
        else:
            self._pass_over(reason)

    def _pass_over(self, problem: object) -> None:
        """Go on to another game. Reloaded rules are given up only if no game suits them."""
        self._failed_games.add(self.rotation.upcoming)
        self.rotation.skip()
        if self._failed_games.issuperset(self.rotation.games):
            if self._file is self._sound_file:
                self.is_loading = True  # So that nothing more is tried.
                self._owner.give_up(f"no game can be played any more: {problem}")
                return
            problem = f"{problem}. No game suits the reloaded rules, so the last ones are back"
            self._file, self._read_rules = self._sound_file, self._rules(self._sound_file)
            self._failed_games.clear()
        print(f"{utc_time()} Not played: {problem}", file=sys.stderr)
        self._owner.note_problem(problem)


def _name_missing_models(rules: Rules) -> None:
    """It is no error, since the players' games may have a scene that this one lacks."""
    models = catalogue.scenes_in(WEAPONS)
    for name, weapon in rules.weapons.items():
        if weapon.model not in models:
            problem = f"scenes/weapons has no {weapon.model!r}, so it may be drawn as a rifle"
            cure = suggest(weapon.model, models)
            print(f"weapons.{name}.model: {problem}; {cure}", file=sys.stderr)
