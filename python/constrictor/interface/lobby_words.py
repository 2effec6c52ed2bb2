"""What the lobby's page says."""

import math
from typing import NamedTuple

from constrictor.client.view import View
from constrictor.interface.standings import counted
from constrictor.wire.lobby import Member, Roster
from constrictor_kit.timed import SECOND_US

ROUTES = {
    "direct": "Connected directly",
    "punched": "Connected directly, by hole punching",
    "relayed": "Connected through the relay",
}
_TEAMS_SHOWN_MIN = 4


class TeamChoice(NamedTuple):
    text: str
    is_own: bool
    is_open: bool


def own_member(view: View) -> Member:
    nobody = Member(view.player or 0, team=0, is_ready=False)
    return next((each for each in view.roster.members if each.player == view.player), nobody)


def team_choices(view: View) -> list[TeamChoice]:
    """By team, from 0 for any. Of many empty teams, only one is offered."""
    roster, own = view.roster, own_member(view).team
    picks = [member.team for member in roster.members]
    shown = min(roster.teams, max(max(picks, default=0) + 1, _TEAMS_SHOWN_MIN))
    choices = [
        TeamChoice(
            f"{team_name(roster, team)}  {picks.count(team)}/{roster.team_size}",
            is_own=team == own,
            is_open=team == own or picks.count(team) < roster.team_size,
        )
        for team in range(1, shown + 1)
    ]
    return [TeamChoice("Any", is_own=not own, is_open=True), *choices] if choices else []


def team_name(roster: Roster, team: int) -> str:
    return f"{'Team' if roster.teams == 2 else 'Squad'} {team}" if team else ""


def headcount(view: View) -> str:
    people, bots = len(view.roster.members), sum(slot.is_bot for slot in view.slots.values())
    ready = sum(member.is_ready for member in view.roster.members)
    filling = f"  ·  {counted(bots, 'bot')}" if bots else ""
    return f"{ready} of {people} ready{filling}"


def outlook(view: View, *, is_host: bool) -> str:
    """Say what the match is waiting for."""
    lobby = view.lobby
    if lobby.starts_us is not None and view.now_us:
        return f"Starting in {max(math.ceil((lobby.starts_us - view.now_us) / SECOND_US), 1)}"
    if lobby.missing > 0:
        return f"Waiting for {counted(lobby.missing, 'more player')}"
    if not view.roster.waits_for_start:
        return "Waiting for everyone to load the map"
    return "Press Start when everyone is here" if is_host else "Waiting for the host to start"
