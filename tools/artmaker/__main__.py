"""Write the built-in art. Run as `PYTHONPATH=python python3 -m tools.artmaker`."""

import sys

from tools import generated
from tools.artmaker import assets

sys.exit(generated.run(__doc__, assets.write_sounds, assets.write_models))
