"""Which mode and map come next."""

from collections.abc import Sequence

from constrictor.config.command_line import Game


class Rotation:
    def __init__(self, games: Sequence[Game]) -> None:
        self.games, self._index = tuple(games), 0
        self._chosen: Game | None = None

    @property
    def upcoming(self) -> Game:
        """The game of the next match to start."""
        return self._chosen or self.games[self._index]

    def choose(self, game: Game) -> None:
        """Play this next. A rotation then goes on where it was; a lone game is replaced."""
        self._chosen = game

    def note_start(self) -> None:
        if self._chosen and len(self.games) == 1:
            self.games = (self._chosen,)
        self.skip()

    def skip(self) -> None:
        """Move on from the upcoming game."""
        if self._chosen is None:
            self._index = (self._index + 1) % len(self.games)
        self._chosen = None
