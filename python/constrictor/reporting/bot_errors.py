"""How a server and a client report a bot that has raised or overrun."""

from constrictor.reporting.match_log import Line


def stopped_notice(name: str, error: str) -> str:
    return f"The bot {name} stands still for the rest of this match. {error}"


def bot_error_line(player: int, name: str, error: str) -> Line:
    return {"event": "bot_error", "player": player, "name": name, "error": error}
