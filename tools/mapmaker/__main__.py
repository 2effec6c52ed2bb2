"""Run as `PYTHONPATH=python python -m tools.mapmaker`. It overwrites edits to what it writes."""

from tools.mapmaker import arena, island

for write in (island.write, arena.write):
    write()
