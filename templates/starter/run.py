#!/usr/bin/env python3
"""Set up whatever is missing, then run the project. Try `--help`."""

# Written for any Python, so that an old one gets the message below and not a SyntaxError.
import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):
        sys.exit(
            "This is Python "
            + sys.version.split()[0]
            + ". Install Python 3.11 or newer, and start run.py with that."
        )
    root = os.path.dirname(os.path.realpath(__file__))
    sys.path[0] = os.path.join(root, "addons")

    from constrictor_launcher.project_commands import main

    sys.exit(main())
