"""Batches for the embedder: two visits from each person in a few groups of kin, who are changed a little each time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kiosk.training.kin import KIN_SIZE, VISITS
from kiosk.training.layers import images
from kiosk.training.warps import blurred, gaps, restlessness, warps
from kiosk.training.world import Table

_MOST_BLEND, _HAIR_MM = 0.7, 7  # in radians; a larger fault is not lent
_STOCK = 8000  # random fields are drawn once, as they would cost as much as the network


class Batch(NamedTuple):
    """Rows 2n and 2n + 1 are one person."""

    exact: Tensor
    image: Tensor
    conditions: Tensor
    credit: Tensor


def _any(rows: Tensor, count: int) -> Tensor:
    """That many of those maps, each with either sign."""
    return rows.index_select(0, torch.randint(len(rows), (count,))) * (2.0 * torch.randint(2, (count, 1, 1)) - 1)


def _blended(heights: Tensor, weights: Tensor, exact: Tensor) -> tuple[Tensor, Tensor]:
    """Each person's visits and true face, mixed with a relative's so that spread and noise keep their size.

    The loss dwells on a few close strangers and hard visits. Unless these are new each time, they are learnt by heart.
    """
    exact = exact.view(-1, KIN_SIZE, 1, *exact.shape[1:])
    centre, angle = exact.mean(dim=1, keepdim=True), _MOST_BLEND * torch.rand(len(exact), KIN_SIZE, 1, 1, 1) ** 2
    faults = heights.view(len(exact), KIN_SIZE, 2, *exact.shape[3:]) - exact
    lent = faults * ((weights.view_as(faults) > 0) & (faults.abs() < _HAIR_MM))
    other = torch.randperm(KIN_SIZE)
    other = other.roll(1)[other.argsort()]  # never oneself
    exact = centre + angle.cos() * (exact - centre) + angle.sin() * (exact - centre).index_select(1, other)
    faults.mul_(angle.cos()).addcmul_(angle.sin(), lent.index_select(1, other))
    return faults.add_(exact).view_as(heights), exact.flatten(0, 2)


class Pairs:
    def __init__(self, relatives: Table) -> None:
        whole = np.bincount(relatives["group"])[relatives["group"]] == KIN_SIZE
        self._groups = torch.as_tensor(np.flatnonzero(whole)).view(-1, KIN_SIZE)
        self._table = {name: torch.as_tensor(column) for name, column in relatives.items()}
        self._centres = torch.stack([self._table["exact"][group].float().mean(dim=0) for group in self._groups])
        self._offsets = self._centres - self._centres.mean(dim=0)
        self._warps, self._restlessness, self._gaps = warps(_STOCK), restlessness(_STOCK), gaps(_STOCK)

    def batch(self, groups: int) -> Batch:
        people = self._groups[torch.randint(len(self._groups), (groups,))].flatten()
        visits = (people[:, None] * VISITS + torch.rand(len(people), VISITS).argsort()[:, :2]).flatten()
        heights, weights, conditions, blur_mm, credit = (
            self._table[name].flatten(0, 1).index_select(0, visits)
            for name in ("heights", "weights", "conditions", "blur_mm", "credit")
        )
        exact = self._table["exact"].index_select(0, people).float()
        heights, exact = _blended(heights.float(), weights, exact)
        change = self._change(exact.unflatten(0, (groups, KIN_SIZE)))
        seen_change = blurred(change, blur_mm.view(-1, 2).mean(dim=1)).repeat_interleave(2, dim=0)
        gap = self._gap(groups)
        weights *= gap
        credit *= gap.flatten(1).amin(dim=1)
        image = images(_any(self._restlessness, len(visits)).add_(seen_change).add_(heights), weights)
        exact = (exact + change).repeat_interleave(2, dim=0)
        for maps in exact, image:
            maps[: len(maps) // 2] = maps[: len(maps) // 2].flip(-1)
        return Batch(exact, image, conditions, credit)

    def _change(self, exact: Tensor) -> Tensor:
        """Each group moves as one, and each person trades some of what sets them apart for a stranger's."""
        groups = len(exact)
        shared = _any(self._offsets, groups) * 0.7 * torch.rand(groups, 1, 1) + 1.5 * _any(self._warps, groups)
        homes = torch.randint(len(self._groups), (groups * KIN_SIZE,))
        strangers = self._groups[homes, torch.randint(KIN_SIZE, homes.shape)]
        foreign = self._table["exact"].index_select(0, strangers) - self._centres.index_select(0, homes)
        angle = _MOST_BLEND * torch.rand(groups, KIN_SIZE, 1, 1)
        own = (exact - exact.mean(dim=1, keepdim=True)) * (angle.cos() - 1) + foreign.view_as(exact) * angle.sin()
        return (shared[:, None] + own).flatten(0, 1)

    def _gap(self, groups: int) -> Tensor:
        """A mask for each visit. In some groups most share one, or the guesses that fill it would count as likeness."""
        shared = torch.rand(groups, 1) < 0.12
        chosen = torch.where(shared, torch.randint(_STOCK, (groups, 1)), torch.randint(_STOCK, (groups, 2 * KIN_SIZE)))
        whole = torch.rand(chosen.shape) > torch.where(shared, 0.85, 0.04)
        return self._gaps.index_select(0, chosen.flatten()) | whole.view(-1, 1, 1)
