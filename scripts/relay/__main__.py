"""`constrictor relay`. Nothing in this folder uses the engine, which is told to pass over it."""

import sys

from scripts.relay import flags

if __name__ == "__main__":
    options = flags.parse(sys.argv[1:])

    from scripts.relay.program import run  # Only now, so that `--help` needs no package.

    sys.exit(run(options))
