"""The commands that the game itself understands, in a checkout and in an exported build alike."""

import argparse
import math
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from constrictor.core.limits import PLAYERS_MAX
from constrictor_kit.address import Address, parse_host, parse_invitation

DEFAULT_PORT = 27460
INVITATION_OPENING = "Join my game of Constrictor at"
ROTATION_MAX = 100
RCON_PASSWORD_VARIABLE = "CONSTRICTOR_RCON_PASSWORD"
MOD_ENVIRONMENT = {"PYTHONHASHSEED": "0"}
"""For a process that runs mods, so that `--verify` finds each set of strings in the same order.

Peers could then choose strings that collide, but no table of theirs has more than a few hundred.
"""
MODES = ("royale", "hill", "deathmatch", "practice")
BOT_LEVELS = ("easy", "normal", "hard")
ENTRANTS_MAX = 100
TOURNAMENT_MATCHES_MAX = 10_000
DEBUG_PORT = 5678
GAME_COMMANDS = ("server", "servers", "join", "swarm", "replay", "bake", "pack")
"""These, and the bare command, do their work in one engine, to which a debugger can attach."""

_OWN_BOT = "play the bot in this Python file"
Number = TypeVar("Number", int, float)


def parse_address(text: str) -> Address:
    """Read an address, a join code or an invitation, alone or as a host's line to copy has it."""
    _, is_pasted, rest = text.partition(INVITATION_OPENING)
    if is_pasted and (found := re.match(r"\s*[\w.:@/-]*\w", rest)):
        text = found[0]
    try:
        return parse_invitation(text, DEFAULT_PORT)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def parse_relay(text: str) -> Address:
    try:
        return parse_host(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class Game(NamedTuple):
    mode: str
    map: str
    """Empty for the mode's own."""

    def __str__(self) -> str:
        return f"{self.mode}:{self.map}" if self.map else self.mode


def parse_game(text: str) -> Game:
    """Read MODE or MODE:MAP. Only the server knows which modes and maps there are."""
    mode, colon, map_name = (part.strip() for part in text.partition(":"))
    if not mode or (colon and not map_name):
        raise argparse.ArgumentTypeError(f"{text[:80]!r} is not MODE:MAP, such as hill:arena")
    return Game(mode, map_name)


def parse_rotation(text: str) -> tuple[Game, ...]:
    if len(entries := text.split(",")) > ROTATION_MAX:
        raise argparse.ArgumentTypeError(f"it has more than {ROTATION_MAX} entries")
    return tuple(map(parse_game, entries))


def _ranged(kind: type[Number], low: float, high: float) -> Callable[[str], Number]:
    def convert(text: str) -> Number:
        try:
            if low <= (value := kind(text)) <= high and math.isfinite(value):
                return value
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a {noun} from {low} to {high}")

    return convert


def user_path(text: str) -> Path:
    """Resolve against where the user stands: the engine changes folder as it starts."""
    return Path(os.environ.get("CONSTRICTOR_CWD") or Path.cwd(), os.path.expanduser(text))


def parse_entrant(text: str) -> str | Path:
    if text in BOT_LEVELS:
        return text
    if not (os.path.lexists(path := user_path(text)) or path.suffix):
        levels = ", ".join(BOT_LEVELS)
        raise argparse.ArgumentTypeError(f"{text[:80]!r} is neither a file nor one of {levels}")
    return path


def _add_mods(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--mod", type=user_path, action="append", default=[], metavar="PATH", help=purpose
    )


def _add_game(parser: argparse.ArgumentParser, usual_mode: str) -> None:
    add, modes = parser.add_argument, ", ".join(MODES)
    parser.set_defaults(usual_mode=usual_mode)
    add("--mode", metavar="NAME", help=f"{modes}, or a mod's; default: {usual_mode}, or the mod's")
    _add_mods(parser, "load the modes in this Python file or folder; may be repeated")
    add("--map", metavar="NAME", help="or FILE.glb; default: island for royale, else arena")
    add("--config", type=user_path, metavar="FILE", help="rules to override; see `rules`")


def _add_server(parser: argparse.ArgumentParser) -> None:
    add, players = parser.add_argument, _ranged(int, 0, PLAYERS_MAX)
    _add_game(parser, MODES[0])
    add("--bots", type=players, default=0, metavar="N")
    add(
        "--bot",
        type=user_path,
        action="append",
        default=[],
        metavar="FILE",
        help=_OWN_BOT + "; may be repeated",
    )
    add("--bind", default="0.0.0.0", metavar="ADDR", help="default: every IPv4 address")
    add("--port", type=_ranged(int, 0, 65535), default=DEFAULT_PORT, help="0 picks a free one")
    add("--seed", type=_ranged(int, 0, 2**128 - 1), metavar="N", help="makes zones guessable")
    add("--min-players", type=players, default=1, metavar="N", help="clients needed to start")
    add("--matches", type=_ranged(int, 1, 10**9), metavar="N", help="exit after this many")
    add("--fast", action="store_true", help="simulated time; needs --min-players 0")
    add("--log", type=user_path, metavar="FILE", help="write the match log as JSON Lines")
    add("--record", type=user_path, metavar="FILE", help="record each match; a folder will do")
    add("--password", metavar="TEXT", help="default: $CONSTRICTOR_PASSWORD, else none")
    add("--metrics-port", type=_ranged(int, 0, 65535), metavar="N", help="serve Prometheus metrics")
    add("--until-input-ends", action="store_true", help="exit when standard input closes")
    add("--tournament-worker", type=Path, help=argparse.SUPPRESS)
    _add_hosting(parser)


def _add_hosting(parser: argparse.ArgumentParser) -> None:
    add, port = parser.add_argument, _ranged(int, 0, 65535)
    add("--name", default="", metavar="TEXT", help="shown in lists of servers")
    add("--rotation", type=parse_rotation, metavar="MODE:MAP,...", help="play these in turn")
    add("--query-port", type=port, metavar="N", help="answer A2S queries, over UDP")
    add("--rcon-port", type=port, metavar="N", help="Source RCON; needs $CONSTRICTOR_RCON_PASSWORD")
    add("--admin-bind", metavar="ADDR", help="for RCON and metrics; RCON's default is loopback")
    add("--state", type=user_path, metavar="DIR", help="keep bans, mutes and the key here")
    add("--key", type=user_path, metavar="FILE", help="the host's key; default: in --state")
    add("--relay", type=parse_relay, metavar="HOST:PORT", help="get a join code from this relay")
    add("--public", action="store_true", help="be in the relay's list of games")
    add("--relay-only", action="store_true", help="never reveal this computer's address")
    add("--idle-kick", type=_ranged(float, 1, 86400), metavar="SECONDS", help="default: never")
    size = _ranged(float, 0.001, 10**9)
    add("--record-limit", type=size, metavar="MB", help="of a --record folder; the oldest go first")
    add("--upnp", action="store_true", help="ask the router to forward the port")
    add("--no-announce", action="store_true", help="stay out of the local network's lists")
    add("--wait-for-start", action="store_true", help="hold each lobby until `start` is typed")
    add("--status", type=user_path, metavar="FILE", help="keep the server's state there, as JSON")


def _add_join(parser: argparse.ArgumentParser) -> None:
    add, delay = parser.add_argument, _ranged(float, 0, 2000)
    add("address", type=parse_address, metavar="TEXT", help="HOST[:PORT], an invitation or a code")
    add("--relay", type=parse_relay, metavar="HOST:PORT", help="for a code; default: the settings'")
    add("--name", metavar="TEXT")
    add("--party", default="", metavar="TEXT", help="friends who give the same word play together")
    add("--password", metavar="TEXT", help="default: $CONSTRICTOR_PASSWORD, else none")
    add("--headless", action="store_true", help="no window; exits when the connection ends")
    add("--autopilot", action="store_true", help="a bot at the controls")
    add("--bot", type=user_path, metavar="FILE", help=_OWN_BOT)
    add("--fps", type=_ranged(int, 1, 1000), metavar="N", help="frame cap")
    add("--log", type=user_path, metavar="FILE", help="write the match log as JSON Lines")
    add("--lag", type=delay, default=0.0, metavar="MS", help="add this round trip")
    add("--jitter", type=delay, default=0.0, metavar="MS", help="vary each way by up to this")
    add("--loss", type=_ranged(float, 0, 90), default=0.0, metavar="PERCENT", help="each way")


def _add_swarm(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", type=parse_address, metavar="TEXT", help="HOST[:PORT] or an invitation")
    add("--clients", type=_ranged(int, 1, 1000), default=10, metavar="N")
    add("--seconds", type=_ranged(float, 1, 86400), default=60.0, metavar="N")
    add("--password", metavar="TEXT", help="default: $CONSTRICTOR_PASSWORD, else none")


def _add_tournament(parser: argparse.ArgumentParser) -> None:
    add, matches = parser.add_argument, _ranged(int, 1, TOURNAMENT_MATCHES_MAX)
    kinds = f"a bot's Python file, or {', '.join(BOT_LEVELS)}"
    add("entrants", type=parse_entrant, nargs="+", metavar="ENTRANT", help=kinds)
    add("--matches", type=matches, metavar="N", help="default: about 20")
    add("--json", type=user_path, metavar="FILE", help="write the table there too")
    _add_game(parser, "deathmatch")
    players = _ranged(int, 2, PLAYERS_MAX)
    add("--players", type=players, metavar="N", help="in a match; default: about 6")
    add("--seed", type=_ranged(int, 0, 2**128 - 1), metavar="N", help="repeat the same matches")
    add("--jobs", type=_ranged(int, 1, 256), metavar="N", help="at once; default: one a core")
    add("--record", type=user_path, metavar="DIR", help="make the recordings' folder in this one")
    minutes = _ranged(float, 0.01, 240)
    add("--minutes", type=minutes, default=15.0, metavar="N", help="stop a match; default: 15")


def _add_replay(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=user_path, metavar="FILE")
    add("--verify", action="store_true", help="run it again, and exit 0 only if it matches")
    add("--report", type=user_path, metavar="OUT.png", help="draw the match on its map")
    add("--csv", type=user_path, metavar="DIR", help="write its poses, events and players there")
    _add_mods(parser, "the mod that it was played with, which only --verify needs")


def _add_pack(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--map", required=True, metavar="NAME", help="a scene's name, or a glTF in many files")
    add("--out", required=True, type=user_path, metavar="FILE.glb")
    add("--scale", type=_ranged(float, 1e-4, 1e4), default=1.0, metavar="N", help="resize it")


def _add_debug(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=argparse.SUPPRESS)  # Before a command, or after.
    add("--debug", action="store_true", help="wait for a Python debugger to attach")
    add("--debug-port", type=_ranged(int, 0, 65535), metavar="N", help=f"default: {DEBUG_PORT}")


def build_parser(
    add_more: Callable[["argparse._SubParsersAction[argparse.ArgumentParser]"], None] | None = None,
) -> argparse.ArgumentParser:
    """Describe the game's commands. The launcher adds its own through `add_more`."""
    parser = argparse.ArgumentParser(
        prog="constrictor", description="A battle royale. With no command, opens the game."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    _add_server(commands.add_parser("server", help="run a dedicated server"))
    commands.add_parser("servers", help="list the games on the local network")
    _add_join(commands.add_parser("join", help="join a server"))
    _add_swarm(commands.add_parser("swarm", help="load a server with clients that move and shoot"))
    _add_tournament(commands.add_parser("tournament", help="play bots against each other"))
    _add_replay(commands.add_parser("replay", help="watch, verify or draw a recording"))
    bake = commands.add_parser("bake", help="derive a map's navigation, ground and minimap")
    bake.add_argument("--map", metavar="NAME", help="or FILE.glb; default: every scene")
    bake.add_argument("--out", type=user_path, metavar="DIR", help="default: the cache")
    _add_pack(commands.add_parser("pack", help="write a map as one .glb, to share or to serve"))
    rules = commands.add_parser("rules", help="print the rules in force, as TOML")
    rules.add_argument("--config", type=user_path, metavar="FILE")
    rules.add_argument("--map", metavar="NAME", help="with what this map's own nodes change")
    _add_mods(rules, "print this mod's settings too")
    _add_debug(parser)
    parser.set_defaults(debug=False, debug_port=DEBUG_PORT)
    for name in GAME_COMMANDS:
        _add_debug(commands.choices[name])
    if add_more:
        add_more(commands)
    return parser


def parse(
    arguments: Sequence[str], parser: argparse.ArgumentParser | None = None
) -> argparse.Namespace:
    """Return the options, or print what is wrong and raise SystemExit, as argparse does."""
    parser = parser or build_parser()
    options = parser.parse_args(arguments)
    # With mods, only the server can tell, once it has run them.
    if options.command in ("server", "tournament") and not options.mod:
        options.mode = options.mode or options.usual_mode
        if options.mode not in MODES:
            choices = f"choose from {', '.join(MODES)}, or add --mod"
            parser.error(f"argument --mode: invalid choice: {options.mode[:40]!r} ({choices})")
    if options.command == "tournament":
        if len(options.entrants) > ENTRANTS_MAX:
            parser.error(f"a tournament takes up to {ENTRANTS_MAX} entrants")
        if options.mode == "practice":
            parser.error("practice has no winner, so choose another --mode")
        if options.json and options.json in (*options.entrants, *options.mod, options.config):
            parser.error(f"--json would overwrite {options.json}")
    if options.command == "server":
        if options.fast and options.min_players:
            parser.error("--fast runs on simulated time, so it needs --min-players 0")
        bots = options.bots + len(options.bot)
        if bots + options.min_players > PLAYERS_MAX:
            parser.error(
                f"--bot, --bots and --min-players add up to more than {PLAYERS_MAX} players"
            )
        if options.min_players == 0 and bots < 2 and options.fast:
            parser.error(
                "--fast needs --bots 2 or more, counting each --bot, or no match would ever start"
            )
        if options.rotation and options.map:
            parser.error("--rotation names its own maps, so leave --map out")
        if options.record_limit and not (options.record and options.record.is_dir()):
            parser.error("--record-limit needs --record with a folder that exists")
        if options.upnp and options.bind.startswith("127."):
            parser.error("--upnp needs a --bind that the router can reach, and not loopback")
        if (options.public or options.relay_only) and not options.relay:
            parser.error("--public and --relay-only need --relay HOST:PORT")
        if options.relay_only and (options.upnp or options.query_port is not None):
            parser.error("--relay-only hides this computer, so leave --upnp and --query-port out")
        if options.rcon_port is not None and not os.environ.get(RCON_PASSWORD_VARIABLE):
            parser.error(f"--rcon-port needs a password: set {RCON_PASSWORD_VARIABLE}")
    if options.command == "replay" and options.report and options.report.suffix.lower() != ".png":
        parser.error("--report writes a picture, so give it a name that ends in .png")
    if options.command == "pack" and options.out.suffix.lower() != ".glb":
        parser.error("--out is written as binary glTF, so give it a name that ends in .glb")
    return options


def needs_window(options: argparse.Namespace) -> bool:
    if options.command == "replay":
        return not (options.verify or options.report or options.csv)
    return options.command is None or (options.command == "join" and not options.headless)
