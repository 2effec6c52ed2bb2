"""Write the built-in maps. Run as `python3 -m tools.mapmaker`."""

import sys

from tools import generated

sys.exit(generated.run(__doc__, "tools.mapmaker.island", "tools.mapmaker.arena"))
