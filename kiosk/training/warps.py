"""Smooth random changes to batches of registered surfaces."""

import torch
from torch import Tensor

from kiosk.face import grid

_TICKS_MM = torch.tensor(grid.LEVELS_MM).float()  # the columns are spaced almost as the rows are
_SIGMAS_MM = torch.logspace(-0.5, 1.6, 160)
_KERNELS = torch.exp(-0.5 * ((_TICKS_MM[:, None] - _TICKS_MM) / _SIGMAS_MM[:, None, None]).clamp(-6, 6) ** 2)


def _spots(across_mm: float, down_mm: float, width_mm: float, height_mm: float) -> Tensor:
    """A Gaussian on each side of the face."""
    across, down = (_TICKS_MM.abs() - across_mm) / width_mm, (_TICKS_MM[:, None] - down_mm) / height_mm
    return torch.exp(-0.5 * (across**2 + down**2)).flatten()


def _gaussians(sigma_mm: Tensor) -> Tensor:
    return _KERNELS[torch.searchsorted(_SIGMAS_MM[:-1], sigma_mm)]


def warps(count: int, sigmas_mm: tuple[float, float] = (7, 35)) -> Tensor:
    """Smooth noise of up to 1 mm, each map with a width in that range. Half of them are symmetric."""
    kernels = _gaussians(torch.empty(count).uniform_(*sigmas_mm))
    kernels /= kernels.norm(dim=-1, keepdim=True)
    fields = kernels @ torch.rand(count, *grid.SHAPE).sub_(0.5) @ kernels.mT * torch.rand(count, 1, 1) * 12**0.5
    return torch.where(torch.rand(count, 1, 1) < 0.5, (fields + fields.flip(-1)) * 0.7, fields)


def restlessness(count: int) -> Tensor:
    """Where real faces do more than the head model's: infrared enters the eyes, and lips and cheeks never settle."""
    parts = torch.stack([1.5 * _spots(36, -38, 12, 6), 1.5 * _spots(10, 33, 22, 13), 0.7 * _spots(42, 12, 16, 20)])
    reach = torch.randn(count, len(parts)) ** 2 @ parts
    return warps(count, (4, 12)) * reach.view(count, *grid.SHAPE) + warps(count) / 4


def blurred(maps: Tensor, sigma_mm: Tensor) -> Tensor:
    kernels = _gaussians(sigma_mm)
    kernels /= kernels.sum(dim=-1, keepdim=True)
    return kernels @ maps @ kernels.mT


def gaps(count: int) -> Tensor:
    """Masks with a ragged patch of 0, as where something dark or shiny returns no depth. Half lie on the midline."""
    centres, radii = 40 * torch.randn(2, count, 1, 1), 15 + 50 * torch.rand(2, count, 1, 1)
    centres[0, ::2] = 0
    reach = ((_TICKS_MM - centres[0]) / radii[0]).abs() ** 3 + ((_TICKS_MM[:, None] - centres[1]) / radii[1]).abs() ** 3
    return (reach > 1 + 0.5 * warps(count, (5, 20))).to(torch.uint8)
