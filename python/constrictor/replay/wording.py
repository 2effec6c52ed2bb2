"""The words that the menu, the viewer and the report share."""

from constrictor.interface.standings import MODE_TITLES
from constrictor.replay.contents import Header
from constrictor.ticks import SECOND_US

MAP_CHANGED = "The map has changed since this match, so the two may not line up."
CUT_SHORT = "This recording was cut short before the match ended."


def title(header: Header) -> str:
    return f"{MODE_TITLES.get(header.mode, header.mode)} on {header.map.capitalize()}"


def clock(elapsed_us: int) -> str:
    minutes, seconds = divmod(max(elapsed_us, 0) // SECOND_US, 60)
    return f"{minutes}:{seconds:02}"
