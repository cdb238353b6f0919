"""The small picture that the screens draw."""

from dataclasses import dataclass, field

import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.daemon.protocol.public import Preview
from kiosk.face.face import Face

VIEW = 0.7  # the view's side over its distance: a 230 mm head at 550 mm fills 60% of it
STEP_MM = 2.0
LEAD_MM = 60.0  # kept in front of the face, for a raised hand or a cap


@dataclass(eq=False)
class View:
    """A frame and the face in it. Each size is drawn once, however many screens watch."""

    frame: RangeImage
    face: Face | None = None
    _drawn: dict[int, Preview] = field(default_factory=dict)

    def preview(self, size: int) -> Preview:
        if size not in self._drawn:
            self._drawn[size] = self._draw(size)
        return self._drawn[size]

    def _draw(self, size: int) -> Preview:
        height, width = self.frame.depth_mm.shape
        side = min(VIEW * self.frame.camera.fx, height, width)
        left, top = (width - side) / 2, (height - side) / 2
        steps = (np.arange(size) + 0.5) * side / size
        depth_mm = self.frame.depth_mm[np.ix_((top + steps).astype(int), (left + steps).astype(int))]
        nearest_mm = self.face.distance_mm if self.face else _nearest_mm(depth_mm)
        levels = np.maximum((depth_mm - nearest_mm + LEAD_MM) / STEP_MM, 1)
        levels[(depth_mm <= 0) | (levels > 255)] = 0
        box = None
        if self.face:
            x0, y0, x1, y1 = map(float, self.face.box)
            box = (x0 - left) / side, (y0 - top) / side, (x1 - left) / side, (y1 - top) / side
        return Preview(size, levels.astype(np.uint8).tobytes(), STEP_MM, box)


def _nearest_mm(depth_mm: np.ndarray) -> float:
    """The fifth percentile, which stray points do not move."""
    seen = depth_mm[depth_mm > 0]
    return float(np.partition(seen, len(seen) // 20)[len(seen) // 20]) if len(seen) else 0.0
