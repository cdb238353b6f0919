"""Turns the daemon's small depth image into a lit, mirrored picture."""

from functools import lru_cache

import numpy as np

from kiosk.daemon.protocol.public import Preview

VIEW_MM = 380  # the width of a preview, at the distance where a head belongs
SHOWN = 0.7  # the part of it that is drawn: the head then fills the outline
LIGHT = np.array([-0.35, -0.45, 0.82], np.float32)  # from above and to the left, towards the viewer
FADE_MM = 450  # what lies this far behind the nearest surface is black


def relief(preview: Preview, rows: int, columns: int) -> np.ndarray:
    """Brightness from 0 to 1, as (rows, columns)."""
    steps = np.frombuffer(preview.depth, np.uint8).reshape(preview.size, preview.size)[:, ::-1]
    seen = steps > 0
    if not seen.any():
        return np.zeros((rows, columns), np.float32)
    smooth = _resampling(preview.size, preview.size, 1.0)
    cover = smooth @ seen.astype(np.float32) @ smooth.T
    depth_mm = (smooth @ steps.astype(np.float32) @ smooth.T) / np.maximum(cover, 1e-3) * preview.step_mm
    down, across = np.gradient(depth_mm, VIEW_MM / preview.size)
    lit = (across * LIGHT[0] + down * LIGHT[1] + LIGHT[2]) / np.sqrt(across**2 + down**2 + 1)
    nearness = np.clip(1 - (depth_mm - np.percentile(depth_mm[seen], 2)) / FADE_MM, 0, 1)
    brightness = (0.1 + 0.9 * np.clip(lit, 0, 1) ** 1.5) * nearness * (cover > 0.4)
    return _resampling(preview.size, rows, SHOWN) @ brightness @ _resampling(preview.size, columns, SHOWN).T


@lru_cache(16)
def _resampling(size: int, to: int, part: float) -> np.ndarray:
    """(to, size) weights that take the middle `part` of a line of pixels, slightly blurred."""
    step = size * part / to
    centres = (np.arange(to) + 0.5 - to / 2) * step + size / 2 - 0.5
    weights = np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / max(0.6, 0.35 * step)) ** 2)
    weights[weights < 1e-6] = 0  # numbers near float32's floor would make each product slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
