"""Write the built-in maps. Run as `PYTHONPATH=python python3 -m tools.mapmaker`."""

import sys

from tools import generated
from tools.mapmaker import arena, island

sys.exit(generated.run(__doc__, island.write, arena.write))
