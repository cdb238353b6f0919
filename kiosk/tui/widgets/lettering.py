"""Words as pixels, in the two alphabets of capitals that lie beside this file."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

Alphabet = Literal["large", "small"]
HEADROOM = 3  # rows for an accent
SPACE = {"large": 2, "small": 1}
# The pixels of each combining accent, as row and column.
ACCENTS = {
    "\u0300": ((0, 1), (1, 2)),
    "\u0301": ((0, 2), (1, 1)),
    "\u0303": ((1, 1), (1, 2), (1, 3)),
    "\u0308": ((1, 0), (1, -1)),
}


@lru_cache(128)
def lettering(words: str, alphabet: Alphabet, accents: bool = True) -> np.ndarray | None:
    """(rows, columns) of 0 and 1, no higher than the ink. None if the alphabet lacks a letter."""
    glyphs: list[np.ndarray] = []
    for letter in unicodedata.normalize("NFD", words.upper()):
        if letter in ACCENTS and glyphs:
            for row, column in ACCENTS[letter] if accents else ():
                glyphs[-1][row, min(column, glyphs[-1].shape[1] - 1)] = 1
        elif letter in _glyphs(alphabet):
            glyphs.append(np.pad(_glyphs(alphabet)[letter], ((HEADROOM, 0), (0, 0))))
        else:
            return None
    if not glyphs:
        return None
    pixels = np.hstack([np.pad(glyph, ((0, 0), (1, 0))) for glyph in glyphs])[:, 1:]
    return pixels[pixels.any(axis=1).argmax() :]


@cache
def _glyphs(alphabet: Alphabet) -> dict[str, np.ndarray]:
    glyphs = {}
    for block in Path(__file__).with_name(f"{alphabet}.txt").read_text(encoding="utf-8").split("\n\n"):
        for letter, *rows in zip(*(line.split() for line in block.splitlines()), strict=True):
            glyphs[letter] = np.array([[dot == "#" for dot in row] for row in rows], np.float32)
    return glyphs | {" ": np.zeros((len(glyphs["A"]), SPACE[alphabet]), np.float32)}
