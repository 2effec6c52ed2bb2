"""Hypothesis, seeded. Where it is not installed, the tests that use it skip and the rest run."""

from importlib.util import find_spec
from unittest.mock import MagicMock

import pytest

__all__ = ["HealthCheck", "given", "settings", "st"]

MISSING = 'Hypothesis and Pillow come with the test extra: pip install -e ".[test]"'

if find_spec("hypothesis"):
    from hypothesis import HealthCheck, given, settings
    from hypothesis import strategies as st

    # The same examples on every run and computer, and no failures for being slow on a busy one.
    settings.register_profile(
        "seeded",
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    settings.register_profile(
        "explore", settings.get_profile("seeded"), derandomize=False, max_examples=2000
    )
    settings.load_profile("seeded")
else:
    st, HealthCheck = MagicMock(), ()

    def given(*strategies, **named):
        return pytest.mark.skip(reason=MISSING)

    settings = given
