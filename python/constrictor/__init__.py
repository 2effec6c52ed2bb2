"""Constrictor's rules, netcode and bots: no engine, socket, clock or global randomness."""

import sys

from constrictor.deprecation import OldNameFinder

sys.meta_path.insert(0, OldNameFinder())
