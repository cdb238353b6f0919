"""Batches for the embedder: two visits from each person in a few groups of kin, who are changed a little each time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kiosk.training.kin import KIN_SIZE, VISITS
from kiosk.training.layers import images
from kiosk.training.warps import blurred, restlessness, warps
from kiosk.training.world import Table

_STOCK = 8000  # random fields are drawn once, as they would cost as much as the network


class Batch(NamedTuple):
    """Rows 2n and 2n + 1 are one person."""

    exact: Tensor
    image: Tensor
    conditions: Tensor


def _any(rows: Tensor, count: int) -> Tensor:
    """That many of those maps, each with either sign."""
    return rows.index_select(0, torch.randint(len(rows), (count,))) * (2.0 * torch.randint(2, (count, 1, 1)) - 1)


class Pairs:
    def __init__(self, relatives: Table) -> None:
        whole = np.bincount(relatives["group"])[relatives["group"]] == KIN_SIZE
        self._groups = torch.as_tensor(np.flatnonzero(whole)).view(-1, KIN_SIZE)
        self._table = {name: torch.as_tensor(column) for name, column in relatives.items()}
        exact = self._table["exact"][self._groups]
        self._differences = (exact - exact.mean(dim=1, keepdim=True)).flatten(0, 1)
        self._warps, self._restlessness = warps(_STOCK), restlessness(_STOCK)

    def batch(self, groups: int) -> Batch:
        people = self._groups[torch.randint(len(self._groups), (groups,))].flatten()
        visits = (people[:, None] * VISITS + torch.rand(len(people), VISITS).argsort()[:, :2]).flatten()
        heights, weights, conditions, blur_mm = (
            self._table[name].flatten(0, 1).index_select(0, visits)
            for name in ("heights", "weights", "conditions", "blur_mm")
        )
        change = self._change(groups)
        seen_change = blurred(change, blur_mm.view(-1, 2).mean(dim=1)).repeat_interleave(2, dim=0)
        image = images(_any(self._restlessness, len(visits)).add_(seen_change).add_(heights), weights)
        exact = (self._table["exact"][people] + change).repeat_interleave(2, dim=0)
        for maps in exact, image:
            maps[: len(maps) // 2] = maps[: len(maps) // 2].flip(-1)
        return Batch(exact, image, conditions)

    def _change(self, groups: int) -> Tensor:
        """Each group moves as one, and each person a little on their own, so that nobody can be learnt by heart."""
        shared = _any(self._differences, groups) * 0.8 * torch.rand(groups, 1, 1) + _any(self._warps, groups)
        own = _any(self._differences, groups * KIN_SIZE).unflatten(0, (groups, KIN_SIZE))
        return (shared[:, None] + own * (0.6 * torch.rand(groups, 1, 1, 1))).flatten(0, 1)
