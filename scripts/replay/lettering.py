"""Text as pixels with no display: the engine's text server shapes it and rasterises each glyph."""

import numpy as np

from constrictor.replay.canvas import Coverage
from godot import RID, Image, Rect2i, TextLine, TextServerManager, ThemeDB, Vector2i

_MARGIN_PX = 4


def letter(text: str, size_px: int) -> Coverage:
    """Return one line, whose baseline is `size_px` below its top and is half that from its foot."""
    line, server = TextLine(), TextServerManager.get_primary_interface()
    line.add_string(text, ThemeDB.get_fallback_font(), size_px)
    page = np.zeros((size_px * 3 // 2, round(line.get_line_width()) + _MARGIN_PX), np.float32)
    pen_px = 1.0
    for glyph in server.shaped_text_get_glyphs(line.get_rid()):
        for _ in range(glyph["repeat"]):
            if glyph["font_rid"].is_valid() and glyph["index"]:
                place = pen_px + glyph["offset"].x, size_px + glyph["offset"].y
                _stamp(page, glyph["font_rid"], size_px, glyph["index"], *place)
            pen_px += glyph["advance"]
    return page


def _stamp(page: Coverage, font: RID, size_px: int, index: int, x: float, y: float) -> None:
    server, size = TextServerManager.get_primary_interface(), Vector2i(size_px, 0)
    server.font_render_glyph(font, size, index)
    if (sheet := server.font_get_glyph_texture_idx(font, size, index)) < 0:
        return
    cell = server.font_get_glyph_uv_rect(font, size, index)
    offset = server.font_get_glyph_offset(font, size, index)
    drawn = server.font_get_glyph_size(font, size, index)
    if min(drawn) < 1:
        return
    image = server.font_get_texture_image(font, size, sheet).get_region(Rect2i(cell))
    image.convert(Image.FORMAT_RGBA8)
    image.resize(round(drawn.x), round(drawn.y))  # Emoji come in fixed sizes.
    alpha = np.frombuffer(image.get_data(), np.uint8)[3::4].reshape(image.get_height(), -1) / 255
    top, left = round(y + offset.y), round(x + offset.x)
    alpha = alpha[max(-top, 0) :, max(-left, 0) :]
    target = page[max(top, 0) :, max(left, 0) :][: len(alpha), : alpha.shape[1]]
    np.maximum(target, alpha[: len(target), : target.shape[1]], out=target)
