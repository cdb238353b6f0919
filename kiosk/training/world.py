"""The conditions under which the networks are trained, and a way to draw many examples on every core."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from kiosk.face.surface import Surface
from kiosk.simulation.sensors import PROFILES, Profile
from kiosk.simulation.sessions import Studio

# The Kinect v1 is left out, as are the unfamiliar and look-alike populations, so that drift can be measured.
SENSOR_SHARES = {"scanner": 0.2, "d415": 0.22, "d435": 0.28, "tof": 0.3}
FIRST_PERSON = 10**9  # benchmarks and the stage use smaller seeds
Table = dict[str, np.ndarray]
studio = cache(Studio)


def draw_sensor(rng: np.random.Generator, finest_mm: float, far_share: float) -> tuple[Profile, tuple[float, float]]:
    """A varied profile, and a distance from it. Pixels finer than `finest_mm` would only cost time."""
    name = str(rng.choice(list(SENSOR_SHARES), p=list(SENSOR_SHARES.values())))
    profile = PROFILES[name].varied(rng)
    distance_mm = rng.uniform(*profile.standing_mm) * rng.lognormal(0, 0.1)
    if name == "scanner":  # also meshes, and small structured-light cameras close by
        distance_mm = rng.uniform(300, 1800)
        noise_mm = rng.lognormal(-1.4, 0.9) * (1000 / distance_mm) ** 2
        profile = replace(profile, baseline_mm=distance_mm * rng.uniform(0.01, 0.15), noise_mm=noise_mm)
        profile = replace(profile, focal_px=distance_mm / rng.uniform(0.9, 2.2))
    elif rng.random() < far_share:
        distance_mm = 250 * 8.8 ** rng.random()
    factor = max(1, finest_mm * profile.focal_px / distance_mm) * rng.uniform(0.9, 1.15)
    return profile.binned(factor), (distance_mm, distance_mm)


def packed(surface: Surface) -> Table:
    """In 16 and 8 bits, which `layers.images` undoes."""
    return {
        "heights": surface.heights_mm.astype(np.float16),
        "weights": np.rint(surface.weights * 255).astype(np.uint8),
        "conditions": surface.conditions(),
    }


def stacked(rows: list[Table]) -> Table:
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


def _draw_part(draw: Callable[[int], list[Table]], numbers: range, path: Path) -> None:
    columns: dict[str, Any] = stacked([row for number in numbers for row in draw(number)])
    np.savez(path.with_suffix(".part.npz"), **columns)
    path.with_suffix(".part.npz").replace(path)


def tabulate(draw: Callable[[int], list[Table]], count: int, cache_dir: Path, part: int = 250) -> Table:
    """The rows of `draw(0)` to `draw(count − 1)`, by column. Parts already in the folder are not drawn again."""
    cache_dir.mkdir(parents=True, exist_ok=True)
    parts = {cache_dir / f"{start}.npz": range(start, min(start + part, count)) for start in range(0, count, part)}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for job in [
            pool.submit(_draw_part, draw, numbers, path) for path, numbers in parts.items() if not path.exists()
        ]:
            job.result()
    return joined([np.load(path) for path in parts])


def joined(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
