"""Sorts players into teams."""

SIDES_APART_MAX = 2
"""How many more players one of two teams may have, so that friends can stay together."""
PICKED_TEAM = "Team "
"""Begins the party word of a team picked in the lobby. Typed words are in lower case."""


def form_teams(parties: dict[int, str], size: int, teams_max: int | None = None) -> dict[int, int]:
    """Put players in teams of `size`, keeping those with the same party word together.

    Gaps are filled in the order of `parties`. A party is split only to keep the sides even.
    """
    groups: dict[str | int, list[int]] = {}
    for player, party in parties.items():
        groups.setdefault(party or player, []).append(player)
    pieces = [g[at : at + size] for g in groups.values() for at in range(0, len(g), size)]
    picked = {player for player, party in parties.items() if party.startswith(PICKED_TEAM)}
    teams: list[list[int]] = []
    for piece in sorted(pieces, key=lambda piece: (piece[0] in picked, len(piece)), reverse=True):
        # Two teams that people picked are never merged.
        homes = (team for team in teams if piece[0] not in picked or picked.isdisjoint(team))
        home = next((team for team in homes if len(team) + len(piece) <= size), None)
        if home is not None:
            home += piece
        elif len(teams) == teams_max:
            min(teams, key=len).extend(piece)
        else:
            teams.append(piece)
    if len(teams) == teams_max:
        small, big = min(teams, key=len), max(teams, key=len)
        if len(big) - len(small) > SIDES_APART_MAX:
            small += [big.pop() for _ in range((len(big) - len(small)) // 2)]
    return {player: number for number, team in enumerate(teams) for player in team}
