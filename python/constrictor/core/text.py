"""Users' text, made safe to show on one line beside anyone else's."""

import unicodedata

NAME_CHARS_MAX = 24
CHAT_CHARS_MAX = 160
_MARKS_IN_A_ROW_MAX = 4
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need these two format characters.


def plain_line(text: str, chars_max: int) -> str:
    """Keep what prints, in any script; drop controls, direction overrides and towers of accents."""
    kept: list[str] = []
    marks = 0
    for char in unicodedata.normalize("NFC", text[: chars_max * 4]):
        category = unicodedata.category(char)
        if char.isspace():
            kept.append(" ")
        elif category in ("Cc", "Cf", "Cs", "Co") and char not in _JOINERS:
            continue
        else:
            marks = marks + 1 if category[0] == "M" or char in _JOINERS else 0
            if marks <= _MARKS_IN_A_ROW_MAX:
                kept.append(char)
    return " ".join("".join(kept).split())[:chars_max].strip(" " + _JOINERS)


def check_sendable(text: str) -> None:
    """Raises `ValueError` for half of a surrogate pair, which Python can hold and UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{text!a:.80} is not text: it holds a lone surrogate") from None


def isolated(text: str) -> str:
    """Wrap a plain line so that right-to-left script in it cannot reorder its neighbours."""
    return f"\u2068{text}\u2069"
