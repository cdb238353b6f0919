"""The rays of the registered depth image, in face space.

They fan out from an upright axis inside the head, so that they meet the cheeks and the chin about as squarely as the
nose. They are 2.4 mm apart in the middle of the face and 4 mm at its rim. Stored surfaces depend on this layout.
"""

import numpy as np

SHAPE = (64, 64)
AXIS_MM = 100  # how far behind the nose tip the axis lies
RADIUS_MM = 85  # of the cylinder on which the rays are spaced

_STEPS = np.linspace(-1, 1, SHAPE[0])
BEARINGS = np.radians(52 * _STEPS + 16 * _STEPS**3)
LEVELS_MM = 78 * _STEPS + 18 * _STEPS**3


def rays() -> tuple[np.ndarray, np.ndarray]:
    """Origins on the axis and unit directions, each (rows, columns, 3)."""
    level, bearing = np.meshgrid(LEVELS_MM, BEARINGS, indexing="ij")
    origins = np.stack([0 * level, level / 2, 0 * level + AXIS_MM], axis=-1)
    directions = np.stack([RADIUS_MM * np.sin(bearing), level / 2, -RADIUS_MM * np.cos(bearing)], axis=-1)
    return origins.astype("f4"), (directions / np.linalg.norm(directions, axis=-1, keepdims=True)).astype("f4")
