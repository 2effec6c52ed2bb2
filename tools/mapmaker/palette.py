"""The colours of everything built. The last byte picks a pattern in look/painted.gdshader."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int, int]
PLAIN, PLANKS, BLOCKS, RIBS, TILES, PAPER = 255, 204, 153, 102, 51, 0


def _colour(code: int, pattern: int = PLAIN) -> Colour:
    return (code >> 16, code >> 8 & 255, code & 255, pattern)


def patterned(colour: Colour, pattern: int) -> Colour:
    return (*colour[:3], pattern)


def darkened(colour: Colour) -> Colour:
    red, green, blue, pattern = colour
    return (red * 3 // 4, green * 3 // 4, blue * 3 // 4, pattern)


PLASTER = _colour(0xF2E3C6)
GREEN_PAPER = _colour(0xBFD9B4, PAPER)
BLUE_PAPER = _colour(0xB4CFE0, PAPER)
GOLD_PAPER = _colour(0xF2D9A0, PAPER)
CEILING = _colour(0xEDE8DC, PAPER)
WHITE = _colour(0xEDE8DC)
CREAM = _colour(0xE8D5A9)
OCHRE = _colour(0xE3AE52)
ROSE = _colour(0xDB8F7C)
MINT = _colour(0x93C2AE)
RED = _colour(0xB5443A)
BLUE = _colour(0x3F74A8)
TEAL = _colour(0x35908C)
YELLOW = _colour(0xE8B830)
OLIVE = _colour(0x6E7A52)
IRON = _colour(0x454C56)
CONCRETE = _colour(0xA9ABA6)
ROCK = _colour(0x8A8C8E)
STONE = _colour(0x9A9A98, BLOCKS)
SANDSTONE = _colour(0xD6B582, BLOCKS)
BRICK = _colour(0xA9624A, BLOCKS)
PAVING = _colour(0xB8AC98, TILES)
TERRACOTTA = _colour(0xBC5D3E, PLANKS)
SLATE = _colour(0x566173, PLANKS)
WOOD = _colour(0xB08654, PLANKS)
DARK_WOOD = _colour(0x7A5638, PLANKS)
BARK = _colour(0x66492F)
CANVAS = _colour(0xC9B587)
STRAW = _colour(0xD9B95E)
LEAF = _colour(0x5C963F)
NEEDLES = _colour(0x33704A)
AUTUMN = _colour(0xD98E36)
WATER = _colour(0x52B4CC)

ASPHALT = _colour(0x6A6B70)
YARD = _colour(0x94958F)
DIRT = _colour(0xAE9166)
COBBLES = _colour(0x9F9686)
BARLEY = _colour(0xCDB255)
LAVENDER = _colour(0x8F7FB5)
SOIL = _colour(0x86643F)
