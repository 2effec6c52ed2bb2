"""Paints the match report with no display, by the engine's SVG loader and its text server."""

import numpy as np
from numpy.typing import NDArray

from constrictor.interface.palette import Rgb
from constrictor.replay.drawing import Caption, Drawing
from godot import Image, Rect2i, TextLine, TextServerManager, ThemeDB, Vector2, Vector2i

_SCALE = 2
"""Glyphs land on whole pixels, which at the finished size would space them unevenly."""
_HALO_OUTLINE = 10


def paint(chart: Drawing, panel: Drawing, minimap: NDArray[np.uint8]) -> Image:
    """Return the chart over a dimmed minimap, with the panel to its right."""
    height, width, _ = minimap.shape
    picture = Image.create_from_data(width, height, False, Image.FORMAT_RGB8, minimap.tobytes())
    picture.adjust_bcs(brightness=0.5, contrast=1, saturation=0.55)
    picture.convert(Image.FORMAT_RGBA8)
    picture.resize(chart.width * _SCALE, chart.height * _SCALE)
    picture.crop((chart.width + panel.width) * _SCALE, chart.height * _SCALE)
    for drawing, corner in ((chart, Vector2()), (panel, Vector2(chart.width * _SCALE, 0))):
        shapes = Image()
        shapes.load_svg_from_string(drawing.as_svg(), _SCALE)
        _blend(picture, shapes, corner)
        for caption in drawing.captions:
            _write(picture, caption, corner)
    picture.shrink_x2()
    picture.convert(Image.FORMAT_RGB8)
    return picture


def _write(picture: Image, caption: Caption, corner: Vector2) -> None:
    line, font = TextLine(), ThemeDB.get_fallback_font()
    text, size = caption.text, caption.size * _SCALE
    while font.get_string_size(text, font_size=size).x > caption.width_max * _SCALE:
        text = text.removesuffix("…")[:-1] + "…"
    line.add_string(text, font, size)
    pen = corner + Vector2(caption.x, caption.y) * _SCALE
    pen -= Vector2(line.get_line_width() * caption.align, 0)
    if caption.halo is not None:
        _draw_glyphs(picture, line, pen, caption.halo, _HALO_OUTLINE)
    _draw_glyphs(picture, line, pen, caption.colour, 0)


def _draw_glyphs(picture: Image, line: TextLine, pen: Vector2, colour: Rgb, outline: int) -> None:
    """`TextLine.draw` needs a renderer, so copy each glyph from its font's atlas."""
    server = TextServerManager.get_primary_interface()
    for glyph in server.shaped_text_get_glyphs(line.get_rid()):
        font, size, index = glyph["font_rid"], Vector2i(glyph["font_size"], outline), glyph["index"]
        if font.is_valid() and index and min(server.font_get_glyph_size(font, size, index)) >= 1:
            sheet = server.font_get_glyph_texture_idx(font, size, index)
            cell = Rect2i(server.font_get_glyph_uv_rect(font, size, index))
            ink = server.font_get_texture_image(font, size, sheet).get_region(cell)
            ink.convert(Image.FORMAT_RGBA8)
            width, height = Vector2i(server.font_get_glyph_size(font, size, index))
            ink.resize(width, height)  # Emoji come in fixed sizes.
            tinted = np.frombuffer(ink.get_data(), np.uint8).reshape(-1, 4) * (*colour, 1)
            ink.set_data(width, height, False, ink.get_format(), tinted.astype(np.uint8).tobytes())
            offset = glyph["offset"] + server.font_get_glyph_offset(font, size, index)
            _blend(picture, ink, pen + offset)
        elif not font.is_valid() and glyph["advance"]:  # No font on this computer has it.
            stand_in = TextLine()
            stand_in.add_string("?", ThemeDB.get_fallback_font(), size.x)
            _draw_glyphs(picture, stand_in, pen, colour, outline)
        pen += Vector2(glyph["advance"], 0)


def _blend(target: Image, source: Image, corner: Vector2) -> None:
    target.blend_rect(source, Rect2i(Vector2i(), source.get_size()), Vector2i(corner.round()))
