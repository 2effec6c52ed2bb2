"""The commands that a host gives at the server's console, or over RCON."""

from argparse import ArgumentTypeError
from typing import Protocol

from constrictor.config.command_line import Game, parse_game
from constrictor.config.rules_file import RulesError
from constrictor.core.text import CHAT_CHARS_MAX, plain_line
from constrictor.mods.faults import ModError
from constrictor.server import sanction_commands as sanctions
from constrictor.server.host import Host
from constrictor.server.playable import Unplayable
from constrictor.server.player_slots import PlayerSlot
from constrictor.server.rotation import Rotation

RESTART_COUNTDOWN_S = 0.5
_STOP_REASON = "The server was stopped after its match."
HELP = """\
status                        the mode, the map, the phase and what comes next
list                          players, with their numbers, addresses and round trips
left                          those who left lately
kick PLAYER                   remove a player, by number or by name
ban PLAYER|ADDRESS [LENGTH]   refuse an address, for good or for a LENGTH such as 30m, 2h or 7d
mute PLAYER|ADDRESS [LENGTH]  silence its chat and pings
unban, unmute NAME|ADDRESS
bans, mutes
say TEXT
start                         begin the countdown without waiting for more people
end, restart                  end the match; restart then starts the next at once
play MODE[:MAP]               choose the next match
bots N                        from the next match
reload                        read the rules file again, for the next match
pause, resume                 with one person on the server
stop-after-match [off]
stop"""


class Supervisor(Protocol):
    """What owns a host's process, its files and its maps."""

    rotation: Rotation

    def stop(self) -> None: ...
    def refuse(self, problem: object) -> None:
        """Record why a change was not made."""

    def reload_rules(self) -> None:
        """Raises `RulesError` or `ModError`."""

    def play_next(self, game: Game) -> None:
        """Raises `Unplayable` or `ModError`."""


def run(line: str, host: Host, supervisor: Supervisor | None = None) -> str:
    """Carry out one line, and return the reply."""
    host.act_on_events()  # So that someone who left a moment ago can be named.
    verb, _, rest = plain_line(line, 2 * CHAT_CHARS_MAX).partition(" ")
    verb = verb.lower()
    if verb == "play" and rest and line.strip().isprintable():  # A file's name, as it was typed.
        rest = line.split(maxsplit=1)[-1].strip()
    for reply in (_manage_players, _manage_match):
        if (text := reply(verb, rest, host)) is not None:
            return text
    if supervisor is None:
        return HELP
    try:
        return _manage_server(verb, rest, host, supervisor)
    except (ArgumentTypeError, ModError, RulesError, Unplayable) as error:
        supervisor.refuse(error)
        return f"Nothing was changed: {error}"


def changes_something(line: str) -> bool:
    """Tools ask the others every few seconds, which is not worth a line of output."""
    return line.strip().lower() not in ("", "status", "list", "left", "bans", "mutes", "help")


def _manage_players(verb: str, rest: str, host: Host) -> str | None:
    match verb, bool(rest):
        case "", _:
            return ""
        case "list", False:
            return "\n".join(_describe(slot) for slot in host.slots) or "Nobody is here."
        case "left", False:
            return sanctions.describe_leavers(host)
        case "kick", True:
            if (slot := host.slots.find(rest)) is None:
                return f"No player is called {rest}. Try: list"
            host.connection_handler.dismiss(slot, "kicked", "You were kicked.")
            return f"Kicked {slot.name}."
        case "ban" | "mute", True:
            return sanctions.impose("bans" if verb == "ban" else "mutes", rest, host)
        case "unban" | "unmute", True:
            return sanctions.lift("bans" if verb == "unban" else "mutes", rest, host)
        case "bans" | "mutes", False:
            return sanctions.describe("bans" if verb == "bans" else "mutes", host)
        case "say", True:
            host.outbox.notify(host.slots, rest[:CHAT_CHARS_MAX])
            return ""
    return None


def _manage_match(verb: str, rest: str, host: Host) -> str | None:
    countdown_s = host.config.rules.server.countdown_s
    match verb, rest:
        case "start", "":
            if host.match:
                return "A match is running. Try: restart"
            if host.lobby.opponents_missing:
                return "There are too few players for this mode. Try: bots 5"
            host.lobby.start(countdown_s)
            return "Starting."
        case "end", "":
            return "Ended the match." if host.end_match() else "No match is running."
        case "restart", "":
            host.end_match()
            host.lobby.start(min(countdown_s, RESTART_COUNTDOWN_S))
            return "Restarting."
        case "pause" | "resume", "":
            host.pause.set(verb == "pause")
            if verb == "pause" and not host.pause.is_on:
                return "Only a server with one person on it can be paused."
            return "Paused." if host.pause.is_on else "Resumed."
        case "bots", count if count.isascii() and count.isdigit():
            room = host.config.rules.server.players_max - host.options.min_players
            room -= len(host.bots.own)
            if int(count) > room:
                return f"There is room for {room} bots at most."
            host.bots.wanted = int(count)
            own = f" and {len(host.bots.own)} of your own" * bool(host.bots.own)
            return f"{int(count)} bots{own}, from the next match."
        case "stop-after-match", "":
            host.stop_reason = _STOP_REASON
            if host.match:
                host.outbox.notify(host.slots, "This server stops after the match.")
            return "Stopping after this match." if host.match else "Stopping."
        case "stop-after-match", "off":
            host.stop_reason = None
            return "The server will stay up."
    return None


def _manage_server(verb: str, rest: str, host: Host, supervisor: Supervisor) -> str:
    match verb, bool(rest):
        case "status", False:
            lines = [
                f"Now: {host.config.mode}:{host.config.layout.name}, {host.phase}",
                f"Players: {host.slots.people} people, {len(host.slots) - host.slots.people} bots",
                f"Matches played: {host.matches_played}",
                f"Next: {'stop' if host.stop_reason else supervisor.rotation.upcoming}",
            ]
            return "\n".join(lines)
        case "play", True:
            supervisor.play_next(parse_game(rest))
            return f"Next: {supervisor.rotation.upcoming}"
        case "reload", False:
            supervisor.reload_rules()
            return "Read the rules. They hold from the next match."
        case "stop", False:
            supervisor.stop()
            return "Stopping."
    return HELP


def _describe(slot: PlayerSlot) -> str:
    link = f"{slot.connection.round_trip_us // 1000} ms" if slot.connection else "lost"
    origin = "bot" if slot.is_bot else f"{slot.address} {link}"
    return f"{slot.player:>3}  {origin:<22}  {slot.name}"
