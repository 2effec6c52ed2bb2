"""Types for rules that work both on an ordinary object and on one row of a numpy table."""

from typing import Protocol, TypeVar

Element = TypeVar("Element")


class Span(Protocol[Element]):
    """An array, flattened. An index outside it raises `IndexError`."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Element: ...
    def __setitem__(self, index: int, value: Element, /) -> None: ...


class Row:
    """A subclass's annotations declare a packed record, which numpy can hold many of."""
