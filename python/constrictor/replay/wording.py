"""The words that the menu, the viewer and the report share."""

from constrictor.core.text import plain_line
from constrictor.replay.contents import Header
from constrictor.shared.mode_info import BUILT_IN_TITLES, TITLE_CHARS_MAX
from constrictor_kit.timed import SECOND_US

MAP_CHANGED = "The map has changed since this match, so the two may not line up."
CUT_SHORT = "This recording was cut short before the match ended."


def title(header: Header) -> str:
    facts = header.mode_facts
    mode = facts.title if facts else BUILT_IN_TITLES.get(header.mode, header.mode)
    return f"{plain_line(mode, TITLE_CHARS_MAX)} on {header.map.capitalize()}"


def clock(elapsed_us: int) -> str:
    minutes, seconds = divmod(max(elapsed_us, 0) // SECOND_US, 60)
    return f"{minutes}:{seconds:02}"
