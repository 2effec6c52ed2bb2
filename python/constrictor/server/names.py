"""Gives each player a visible name that cannot pass for a number, an address or anyone else."""

import re
import unicodedata
from collections.abc import Iterable

from constrictor.core.text import NAME_CHARS_MAX, plain_line

_FALLBACK = "Player"
_BLANKS = dict.fromkeys(map(ord, "\u115f\u1160\u3164\uffa0\u2800\U0001d159"), " ")
"""Letters and symbols by category, which are drawn as nothing."""
_UNSEEN = re.compile(
    "[\\s\u034f\u17b4\u17b5\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_LOOK_ALIKES = {
    "a": "\u0430\u0391\u03b1\u0251\u13aa",
    "b": "\u0432\u044c\u0392\u03b2\u13f4",
    "c": "\u0441\u1d04\u13df",
    "d": "\u0501\u13a0",
    "e": "\u0435\u0395\u13ac",
    "g": "\u0261\u0581\u13c0",
    "h": "\u043d\u04bb\u0397\u0570\u13bb",
    "j": "\u0458\u03f3\u13ab",
    "k": "\u043a\u039a\u03ba\u13e6",
    "l": "1|i\u0131\u01c0\u0269\u026a\u0456\u04cf\u0399\u03b9\u13de",
    "m": "\u043c\u039c\u13b7",
    "n": "\u039d\u03b7\u0578",
    "o": "0\u043e\u039f\u03bf\u0585\u1d0f",
    "p": "\u0440\u03a1\u03c1\u13e2",
    "q": "\u051b",
    "s": "\u0455\ua731\u13da",
    "t": "\u0442\u03a4\u13a2",
    "u": "\u03c5\u057d",
    "v": "\u0475\u03bd\u1d20\u13d9",
    "w": "\u051d\u1d21\u13b3",
    "x": "\u0445\u03a7\u03c7",
    "y": "\u0443\u04af\u03a5\u03b3",
    "z": "\u0396\u1d22\u13c3",
}
"""Digits, and Cyrillic, Greek, Armenian, Cherokee and phonetic letters, by the Latin they ape."""
_AS_LATIN = {ord(char): latin for latin, chars in _LOOK_ALIKES.items() for char in chars}


def skeleton(name: str) -> str:
    """Reduce a name to how it looks. Two with the same skeleton could be taken for each other."""
    # Twice, since a Greek capital and its small letter resemble different Latin ones.
    folded = unicodedata.normalize("NFKD", name).translate(_AS_LATIN).lower().translate(_AS_LATIN)
    return _UNSEEN.sub("", folded).casefold().replace("rn", "m")


def is_numeric(text: str) -> bool:
    """Tell whether text could be read as a player's number or an address."""
    return any(map(str.isnumeric, text)) and not any(map(str.isalpha, text))


def unique_name(wished: str, taken: Iterable[str]) -> str:
    wished = plain_line(wished.translate(_BLANKS), NAME_CHARS_MAX)
    if not any(unicodedata.category(char)[0] in "LNPS" for char in wished):
        wished = _FALLBACK
    elif _is_reserved(wished):
        wished = plain_line(f"{_FALLBACK} {wished}", NAME_CHARS_MAX)
    name, skeletons, copy = wished, set(map(skeleton, taken)), 1
    while skeleton(name) in skeletons:
        copy += 1
        name = f"{wished[: NAME_CHARS_MAX - 4].rstrip()} {copy}"
    return name


def _is_reserved(name: str) -> bool:
    """The console reads numbers and addresses, and chat begins lines with [Server] and [Team]."""
    looks = skeleton(name)
    tag = re.match(r"(\W*)([^\W_]*)(.?)", looks)
    assert tag is not None
    opening, word, closing = tag.groups()
    is_server = word == "server" and bool(opening or closing or looks == word)
    return is_numeric(name) or is_server or (word == "team" and bool(opening and closing))
