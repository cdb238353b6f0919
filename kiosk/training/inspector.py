"""Trains the inspector."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.face import inspector
from kiosk.face.inspector import Kind
from kiosk.face.landmarks import NAMES
from kiosk.face.reference import Reference
from kiosk.graphs import ModelFolder
from kiosk.training.layers import Trunk, descend, export, images, surface_inputs
from kiosk.training.surfaces import UNSURE
from kiosk.training.warps import warps
from kiosk.training.world import Table

_MIRRORED = [NAMES.index(name.replace("right", "?").replace("left", "right").replace("?", "left")) for name in NAMES]


class InspectorNet(nn.Module):
    def __init__(self, mean_landmarks_mm: np.ndarray) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.head = nn.Linear(2 * self.trunk.summary, len(Kind) + 1 + 3 * len(NAMES))
        self.head.weight.data *= 0.1
        self.register_buffer("mean_mm", torch.from_numpy(mean_landmarks_mm))

    def raw(self, image: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, log_noise, offsets = self.head(self.trunk(image, conditions)[1]).split(
            [len(Kind), 1, 3 * len(NAMES)], 1
        )
        return logits, log_noise[:, 0], self.mean_mm + 2 * offsets.reshape(-1, len(NAMES), 3)

    def forward(self, image: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, log_noise, landmarks_mm = self.raw(image, conditions)
        return logits.softmax(dim=1), log_noise.exp(), landmarks_mm


def train_inspector(surfaces: Table, folder: Path, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    network = InspectorNet(Reference.load(ModelFolder(folder)).landmarks_mm)
    rng = np.random.default_rng([seed, 15])
    labelled = np.flatnonzero(surfaces["kind"] != UNSURE)

    def losses(_: float) -> dict[str, Tensor]:
        rows = rng.choice(labelled, 64)
        image = images(surfaces["heights"][rows], surfaces["weights"][rows])
        kind, noise_mm, marks, told = (torch.from_numpy(surfaces[name][rows]) for name in _COLUMNS)
        image[::2], marks[::2] = image[::2].flip(-1), marks[::2, _MIRRORED] * torch.tensor([-1, 1, 1])
        # Real faces and sensors stray from simulated ones. Where a surface is warped, its landmarks are unknown.
        image[:12, 0] += warps(12) * 2.5
        logits, log_noise, found = network.raw(image, told)
        placed = (kind == Kind.LIVE) & (torch.arange(len(rows)) >= 12)
        return {
            "kind": 3 * functional.cross_entropy(logits, kind),
            "noise": 0.5 * (log_noise - noise_mm.clamp(min=0.3).log()).abs().mean(),
            "landmarks": ((found - marks).norm(dim=-1).mean(dim=1) / (1 + noise_mm / 8))[placed].mean(),
        }

    descend(network, losses, steps, 2.5e-3)
    export(network, folder, inspector.FILE, surface_inputs(), {})


_COLUMNS = "kind", "noise_mm", "landmarks", "conditions"
