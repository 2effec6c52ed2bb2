"""Run as `PYTHONPATH=python:tools python -m mapmaker`. It overwrites edits to what it writes."""

from mapmaker import arena, island

for write in (island.write, arena.write):
    write()
