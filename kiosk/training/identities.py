"""Endless people in registered space, where a face is a height map and new faces are sums of old ones."""

import numpy as np
import torch
from torch import Tensor

from kiosk.face import grid
from kiosk.face.inspector import Kind
from kiosk.training.layers import images
from kiosk.training.world import Table

_TICKS_MM = torch.from_numpy(grid.LEVELS_MM).float()  # the columns are spaced almost as the rows are
_SIGMAS_MM = torch.logspace(-0.5, 1.6, 160)
_KERNELS = torch.exp(-0.5 * ((_TICKS_MM[:, None] - _TICKS_MM) / _SIGMAS_MM[:, None, None]).clamp(-6, 6) ** 2)
NOISIEST_MM = 5


def _spots(across_mm: float, down_mm: float, width_mm: float, height_mm: float) -> Tensor:
    """A Gaussian on each side of the face."""
    across, down = (_TICKS_MM.abs() - across_mm) / width_mm, (_TICKS_MM[:, None] - down_mm) / height_mm
    return torch.exp(-0.5 * (across**2 + down**2)).flatten()


# Where real faces do more than the head model's: infrared enters the eyes, and lips and cheeks move in endless ways.
_RESTLESS = torch.stack([1.5 * _spots(36, -38, 12, 6), 1.5 * _spots(10, 33, 22, 13), 0.7 * _spots(42, 12, 16, 20)])


def _gaussians(sigma_mm: Tensor) -> Tensor:
    return _KERNELS[torch.searchsorted(_SIGMAS_MM[:-1], sigma_mm)]


def _fields(rng: np.random.Generator, count: int, sigmas_mm: tuple[float, float]) -> Tensor:
    """Smooth noise of up to 1 mm, each map with a width in that range."""
    kernels = _gaussians(torch.from_numpy(rng.uniform(*sigmas_mm, count)).float())
    kernels /= kernels.norm(dim=-1, keepdim=True)
    white = torch.rand(count, *grid.SHAPE).sub_(0.5)
    return kernels @ white @ kernels.mT * torch.from_numpy(rng.random((count, 1, 1), np.float32) * 12**0.5)


def warps(rng: np.random.Generator, count: int, sigmas_mm: tuple[float, float] = (7, 35)) -> Tensor:
    """Smooth fields, half of them symmetric."""
    fields = _fields(rng, count, sigmas_mm)
    half = torch.from_numpy(rng.random(count) < 0.5)
    fields[half] = (fields[half] + fields[half].flip(-1)) * 0.7
    return fields


def blurred(maps: Tensor, sigma_mm: Tensor) -> Tensor:
    kernels = _gaussians(sigma_mm)
    kernels /= kernels.sum(dim=-1, keepdim=True)
    return kernels @ maps @ kernels.mT


class Identities:
    def __init__(self, exact: np.ndarray) -> None:
        maps = torch.from_numpy(exact).float()
        self.mean = maps.mean(dim=0)
        self._offsets = maps - self.mean

    def _blend(self, rng: np.random.Generator, count: int) -> Tensor:
        picks = self._offsets[torch.from_numpy(rng.integers(0, len(self._offsets), (3, count)))]
        weights = torch.from_numpy(rng.standard_normal((3, count, 1, 1), np.float32))
        return (picks * weights / weights.norm(dim=0)).sum(dim=0)

    def kin(self, rng: np.random.Generator, count: int) -> Tensor:
        """People who lie close together, about a centre that may be far from the mean.

        Only their differences can tell them apart, so a matcher learns nothing from a shared offset.
        """
        centre = self.mean + self._blend(rng, 1) * rng.uniform(0.3, 1.1) + warps(rng, 2).sum(dim=0) * 1.2
        return centre + self._blend(rng, count) * rng.uniform(0.45, 0.8)

    def captures(self, people: Tensor, surfaces: Table, rows: np.ndarray, rng: np.random.Generator) -> Tensor:
        """Those people, with the expression, hair, noise, holes and misregistration of those rows."""
        image = images(surfaces["heights"][rows], surfaces["weights"][rows])
        donors, mirrored = (
            torch.from_numpy(surfaces["exact"][rows]).float(),
            torch.from_numpy(rng.random(len(rows)) < 0.5),
        )
        image[mirrored], donors[mirrored] = image[mirrored].flip(-1), donors[mirrored].flip(-1)
        image[:, 0] += blurred(people - donors, torch.from_numpy(surfaces["blur_mm"][rows]))
        count = len(rows)
        restless = torch.from_numpy(rng.standard_normal((count, len(_RESTLESS)), np.float32) ** 2) @ _RESTLESS
        image[:, 0] += warps(rng, count, (4, 12)) * restless.reshape(-1, *grid.SHAPE) + warps(rng, count) / 4
        # A sensor's own filters leave blotches, which no profile has on top of its grain.
        blotchy = torch.from_numpy(rng.random((count, 1, 1)) < 0.5)
        image[:, 0] += _fields(rng, count, (1.5, 5)) * blotchy * 0.9
        return image


class Donors:
    """The rows on which a matcher would be asked to decide."""

    def __init__(self, surfaces: Table) -> None:
        rows = np.flatnonzero((surfaces["kind"] == Kind.LIVE) & (surfaces["noise_mm"] < NOISIEST_MM))
        # Bursts are what a kiosk matches, and they are the fewer rows.
        self._rows = np.concatenate([rows, rows[surfaces["conditions"][rows, 1] > 0]])
        sensors = np.log(surfaces["noise_mm"] + 0.5), np.log(surfaces["blur_mm"]), surfaces["conditions"][:, 0]
        self._sensors = np.column_stack(sensors)

    def at_one_kiosk(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Rows from sensors much alike, or one time in four from any."""
        rows = rng.choice(self._rows, count * rng.choice([1, 6, 12, 24]))
        unlike = np.linalg.norm(self._sensors[rows] - self._sensors[rows[0]], axis=1)
        return rng.permutation(rows[np.argsort(unlike)[:count]])
