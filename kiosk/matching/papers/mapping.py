"""From a relief to a depth image: a warp onto the base face, then ray casting or closest points (Ekenel II-B, C)."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from kiosk.matching.papers.relief import GRID, Relief

Warp = Callable[[np.ndarray], np.ndarray]  # points (n, 3) to the base face's space
Mapping = Callable[[Relief, Warp, np.ndarray], np.ndarray]

RAY_STEPS = 4
RAY_TOLERANCE_MM = 1.0


def thin_plate_spline(landmarks_mm: np.ndarray, targets_mm: np.ndarray) -> Warp:
    """In three dimensions, the spline of least bending energy has the kernel |r|."""
    warp: Warp = RBFInterpolator(landmarks_mm, targets_mm, kernel="linear", degree=1)
    return warp


def cast_rays(relief: Relief, warp: Warp, places_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The depth at which a ray along z through each place (..., 2) crosses the warped surface, and whether it does.

    The warp is near the identity, so the point that it takes to a ray is found by stepping back by the miss.
    """
    rays = places_mm.reshape(-1, 2)
    sources = rays.copy()
    for _ in range(RAY_STEPS):
        warped = warp(GRID.lift(relief.depth_mm, sources))
        miss = warped[:, :2] - rays
        sources -= miss
    hit = (np.hypot(*miss.T) < RAY_TOLERANCE_MM) & (GRID.sample(relief.inside, sources) > 0.5)
    return warped[:, 2].reshape(places_mm.shape[:-1]).astype(np.float32), hit.reshape(places_mm.shape[:-1])


def ray_casting(relief: Relief, warp: Warp, base_mm: np.ndarray) -> np.ndarray:
    """The depth on a ray through each base vertex (..., 3). At the border, rays that miss take the closest point."""
    depth, hit = cast_rays(relief, warp, base_mm[..., :2])
    if not hit.all():
        depth[~hit] = closest_point(relief, warp, base_mm[~hit])
    return depth


def closest_point(relief: Relief, warp: Warp, base_mm: np.ndarray) -> np.ndarray:
    """The depth of the warped surface's point that lies nearest to each base vertex (..., 3)."""
    surface = warp(GRID.points(relief.depth_mm)[relief.inside])
    nearest = KDTree(surface, balanced_tree=False, compact_nodes=False).query(base_mm)[1]
    return surface[nearest, 2].astype(np.float32)
