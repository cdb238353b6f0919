"""Draws a terminal's cells as a picture. It needs the font DejaVu Sans Mono."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

CELL_WIDTH, CELL_HEIGHT = 10, 20
SHADES = {"░": 0.25, "▒": 0.5, "█": 1.0}


def photograph(strips):
    image = Image.new("RGB", (strips[0].cell_length * CELL_WIDTH, len(strips) * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for row, strip in enumerate(strips):
        x, y = 0, row * CELL_HEIGHT
        for text, style, _ in strip:
            ink = tuple(style.color.get_truecolor()) if style and style.color else (255, 255, 255)
            paper = tuple(style.bgcolor.get_truecolor()) if style and style.bgcolor else (0, 0, 0)
            if style and style.reverse:
                ink, paper = paper, ink
            for glyph in text:
                _cell(draw, x, y, glyph, ink, paper, bool(style and style.bold))
                x += CELL_WIDTH * cell_len(glyph)
    return image


def _cell(draw, x, y, glyph, ink, paper, bold):
    right, bottom = x + CELL_WIDTH * max(1, cell_len(glyph)) - 1, y + CELL_HEIGHT - 1
    cover = SHADES.get(glyph, 0)
    draw.rectangle((x, y, right, bottom), tuple(round(p + (i - p) * cover) for i, p in zip(ink, paper, strict=True)))
    if glyph == "▀":
        draw.rectangle((x, y, right, y + CELL_HEIGHT // 2 - 1), ink)
    elif glyph == "▄":
        draw.rectangle((x, y + CELL_HEIGHT // 2, right, bottom), ink)
    elif glyph not in SHADES and glyph != " ":
        draw.text((x, y), glyph, ink, _font(bold))


@cache
def _font(bold):
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 16.6)
