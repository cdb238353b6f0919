"""Trains the scout."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.face import scout
from kiosk.face.slabs import STRIDE
from kiosk.training.layers import convolution, descend, export
from kiosk.training.scenes import SIZE
from kiosk.training.world import Table

_CELLS = SIZE // STRIDE


class ScoutNet(nn.Sequential):
    """Each cell sees 27 cm."""

    def __init__(self) -> None:
        body = [
            convolution(*layer) for layer in [(3, 16, 2), (16, 24), (24, 32, 2), (32, 40), (40, 48), (48, 64, 1, 1)]
        ]
        super().__init__(*body, nn.Conv2d(64, 7, 1))
        self[-1].bias.data[0] = -4


def _mirror(features: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    mirrored = features.flip(-1)
    mirrored[:, 1] = -mirrored[:, 1].roll(1, -1)  # a slope belongs to the gap on its pixel's left
    target = target * torch.tensor([1, -1, 1, 1, 1, -1, -1])
    target[:, 1] += (SIZE - 1) / STRIDE
    return mirrored, target


def train_scout(scenes: Table, folder: Path, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    network, rng = ScoutNet(), np.random.default_rng([seed, 14])
    cells = torch.stack(torch.meshgrid(torch.arange(_CELLS), torch.arange(_CELLS), indexing="xy")).float()

    def losses(_: float) -> dict[str, Tensor]:
        rows = rng.integers(0, len(scenes["target"]), 48)
        features, target = torch.from_numpy(scenes["features"][rows]) / 127, torch.from_numpy(scenes["target"][rows])
        features[::2], target[::2] = _mirror(features[::2], target[::2])
        outputs = network(features.contiguous(memory_format=torch.channels_last))
        target = target[..., None, None]
        offsets = target[:, 1:3] - cells
        distance = offsets.norm(dim=1) + 99 * (1 - target[:, 0])
        near, counted = distance < 0.8, (distance < 0.8) | (distance > 1.5)
        wanted = torch.cat([offsets, target[:, 3:].expand(-1, -1, _CELLS, _CELLS)], dim=1)
        misses = (outputs[:, 1:] - wanted).abs() * torch.tensor([2, 2, 0.7, 2, 2, 2])[:, None, None]
        heat = functional.binary_cross_entropy_with_logits(outputs[:, 0], near.float(), reduction="none")
        return {"heat": heat[counted].sum() / len(rows) / 2, "pose": misses.sum(dim=1)[distance < 1.1].mean()}

    descend(network, losses, steps, 6e-3)
    export(network, folder, scout.FILE, {"slab": torch.zeros(1, 3, SIZE, SIZE)}, {2: "rows", 3: "columns"})
