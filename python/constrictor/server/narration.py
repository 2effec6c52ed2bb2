"""Tells a server's journal in words, for its terminal."""

from constrictor.match.events import Ended, Fell
from constrictor.match.match import Match
from constrictor.play.timed import Shrink
from constrictor.server.host import Host
from constrictor.wire.messages import Said, Seated, Unseated


class Narrator:
    def __init__(self) -> None:
        self._names: dict[int | None, str] = {None: "Server"}

    def line_for(self, entry: object, host: Host) -> str | None:
        names = self._names
        match entry:
            case Seated():
                names[entry.player] = entry.name
                return None if entry.is_bot else f"{entry.name} joined as player {entry.player}"
            case Unseated():
                return f"{names[entry.player]} left: {entry.reason}"
            case Said():
                return f"<{names[entry.player]}> {entry.text}"
            case Match():
                venue, number = host.venue, host.matches_played + 1
                game = f"{venue.mode} on {venue.layout.name}"
                return f"Match {number}: {game}, {len(host.seats)} players"
            case Shrink():
                return f"Zone {entry.phase + 1} will close to {entry.target.radius_m:.0f} m"
            case Fell(knocked_down=False) if not host.seats.connected():
                # With nobody to see the kill feed, this is the only show there is.
                killer = "" if entry.by is None else f" by {names[entry.by]}"
                return f"{names[entry.player]} was killed{killer} ({entry.cause})"
            case Ended():
                winners = ", ".join(names[player] for player in entry.winners)
                return f"Winner: {winners}" if winners else "The match ended with no winner"
        return None
