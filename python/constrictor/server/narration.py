"""Tells a server's journal in words, for its terminal."""

from constrictor.match.match import Match
from constrictor.reporting.bot_errors import stopped_notice
from constrictor.server.host import Host
from constrictor.server.outbox import BotFailed, JournalEntry
from constrictor.shared import zones
from constrictor.shared.events import Casualty, Ended, ModFailed
from constrictor.shared.mode_info import stand_in_name
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said
from constrictor_kit.timed import Shrink


class Narrator:
    def __init__(self) -> None:
        self._names: dict[int | None, str] = {None: "Server"}

    def line_for(self, entry: JournalEntry, host: Host) -> str | None:
        names = self._names

        def name_of(player: int) -> str:
            """A mode may field bodies that nobody plays."""
            return names.get(player) or stand_in_name(host.config.mode, player)

        match entry:
            case PlayerJoined():
                names[entry.player] = entry.name
                return None if entry.is_bot else f"{entry.name} joined as player {entry.player}"
            case PlayerLeft():
                return f"{names[entry.player]} left: {entry.reason}"
            case Said():
                return f"<{names[entry.player]}> {entry.text}"
            case Match():
                config, number = host.config, host.matches_played + 1
                game = f"{config.mode} on {config.layout.name}"
                return f"Match {number}: {game}, {len(host.slots)} players"
            case Shrink(phase=zones.STOPPED):
                return "The zone has stopped"
            case Shrink():
                return f"Zone {entry.phase + 1} will close to {entry.target.radius_m:.0f} m"
            case Casualty(knocked_down=False) if not host.slots.connected():
                # With nobody to see the kill feed, this is the only show there is.
                killer = "" if entry.by is None else f" by {name_of(entry.by)}"
                return f"{name_of(entry.player)} was killed{killer} ({entry.cause})"
            case ModFailed():
                return f"The mod has failed, which ends this match. {entry.reason}"
            case BotFailed():
                return stopped_notice(entry.name, entry.error)
            case Ended():
                winners = ", ".join(map(name_of, entry.winners))
                return f"Winner: {winners}" if winners else "The match ended with no winner"
        return None
