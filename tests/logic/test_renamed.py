"""Released names keep working, and warn."""

import importlib
import subprocess
import sys

import pytest

from constrictor import renamed
from constrictor.server.host import Host, Options
from support.memory_game import MemoryGame
from support.processes import ROOT


def pure(table):
    return [name for name in table if name.startswith("constrictor.")]


@pytest.mark.parametrize("old", pure(renamed.MODULES))
def test_a_moved_module_is_the_same_module(old):
    sys.modules.pop(old, None)
    with pytest.warns(DeprecationWarning, match=renamed.MODULES[old]):
        assert importlib.import_module(old) is importlib.import_module(renamed.MODULES[old])


@pytest.mark.parametrize("module", pure(renamed.NAMES))
def test_an_old_name_is_found_only_through_the_table(module):
    module = importlib.import_module(module)
    for old, new in renamed.NAMES[module.__name__].items():
        assert old not in vars(module)
        home, _, name = new.rpartition(":")
        with pytest.warns(DeprecationWarning, match=f"{old} is now"):
            assert getattr(module, old) is getattr(
                importlib.import_module(home or module.__name__), name
            )


def test_old_attributes_and_keywords_work():
    config = MemoryGame().config
    with pytest.warns(DeprecationWarning, match="venue is now config"):
        assert Host(venue=config, options=Options(b""), entropy=bytes).venue is config


def test_a_program_is_warned_at_its_own_line():
    program = "from constrictor.play.body import take\nfrom constrictor.server.door import Door"
    command = [sys.executable, "-c", program]
    said = subprocess.run(command, cwd=ROOT / "python", capture_output=True, text=True, check=True)
    assert "<string>:2: DeprecationWarning: Door is now PacketValidator" in said.stderr
