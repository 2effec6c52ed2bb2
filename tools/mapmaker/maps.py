"""The editor's side of the command."""

from collections.abc import Sequence

from tools import generated
from tools.mapmaker import arena, island


async def main(arguments: Sequence[str]) -> list[str]:
    return generated.generate(arguments, island.write, arena.write)
