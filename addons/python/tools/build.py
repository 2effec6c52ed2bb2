"""Build the Python binding into addons/python/bin, for the Python that runs this file."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from godot_build.command import main

    sys.exit(main())
