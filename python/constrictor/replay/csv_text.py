"""A table as CSV that both a spreadsheet and pandas read rightly."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from constrictor.replay.data_tables import Columns

ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel takes the computer's own code page."""
_ROWS_AT_ONCE = 50_000
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_MISREAD_WORD = re.compile(
    rf"true|false|na|n/a|nan|null|none|inf|infinity|({_WEEKDAY}\W+)?{_MONTH}\W*\d.*", re.IGNORECASE
)
"""What begins with a letter, and is still read as a truth value, a gap, a number or a date."""
_SEPARATORS = re.compile('[,;"]')
"""Some spreadsheets split at semicolons too."""
_SPLIT_BEFORE_A_SIGN = re.compile(r";(?=\W)")
"""One that splits at semicolons alone ignores these quotes, and would run what follows."""


def csv_chunks(table: Columns) -> Iterator[str]:
    """Yield the text in pieces of whole lines."""
    yield ",".join(table) + "\r\n"
    for start in range(0, len(next(iter(table.values()))), _ROWS_AT_ONCE):
        columns = (_cells(column[start : start + _ROWS_AT_ONCE]) for column in table.values())
        yield "\r\n".join(map(",".join, zip(*columns, strict=True))) + "\r\n"


def _cells(column: NDArray[Any]) -> list[str]:
    """Format each value only once, which is several times faster than the `csv` module."""
    if column.dtype == object:
        texts = column.tolist()
        return list(map({text: _text_cell(text) for text in set(texts)}.__getitem__, texts))
    values, rows = np.unique(column, return_inverse=True)
    spelled = np.array(list(map(str, values.tolist())), object)
    spelled[np.isnan(values)] = ""
    cells: list[str] = spelled[rows].tolist()
    return cells


def _text_cell(text: str) -> str:
    if text and (not text[0].isalpha() or _MISREAD_WORD.fullmatch(text)):
        text = f"'{text}"
    text = _SPLIT_BEFORE_A_SIGN.sub(";'", text)
    return '"' + text.replace('"', '""') + '"' if _SEPARATORS.search(text) else text
