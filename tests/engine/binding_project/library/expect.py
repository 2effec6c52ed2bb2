"""Importable by its bare name only because of the project's `python/search_paths`."""

import re
from contextlib import contextmanager


@contextmanager
def raises(kind, pattern=""):
    try:
        yield
    except kind as error:
        assert re.search(pattern, str(error)), error
    else:
        raise AssertionError(f"no {kind.__name__} was raised")
