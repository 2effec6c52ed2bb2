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
    if "--headless" in sys.argv and sys.argv[1].startswith("-"):
        # That flag is the engine's, and the others are the game's.
        flags = [word for word in sys.argv[1:] if word != "--headless"]
        sys.argv[1:] = ["godot", "--", "--headless", "--", *flags]

    from constrictor_launcher.project_commands import main

    sys.exit(main())
