"""Write the built-in art. Run as `python3 -m tools.artmaker`."""

import sys

from tools import generated

sys.exit(generated.run(__doc__, "tools.artmaker.assets"))
