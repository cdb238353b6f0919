"""Trains the default matcher's graph."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kiosk.matching import default
from kiosk.training.embedder_net import EmbedderNet
from kiosk.training.kin import KIN_SIZE
from kiosk.training.layers import descend, export, surface_inputs
from kiosk.training.linear_start import linear_start
from kiosk.training.pairs import Pairs
from kiosk.training.world import Table

GROUPS = 4
PRIOR_NATS = 3.5, 6.5  # the loss cares most about scores near this, which rises as training goes on


def train_embedder(relatives: Table, folder: Path, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    pairs = Pairs(relatives)
    people, image, *_ = pairs.batch(130)
    face = image[:, 1].mean(dim=0) > 0.1
    seen = torch.where(image[:, 1] > 0.2, people + (image[:, 0] - people).clamp(-6, 6), people * 0.6)
    network = EmbedderNet(linear_start(people * face, seen * face))
    person = torch.arange(2 * KIN_SIZE) // 2
    impostor = (person[:, None] != person) / (person[:, None] != person).sum()

    def losses(progress: float) -> dict[str, Tensor]:
        exact, image, conditions, credit = pairs.batch(GROUPS)
        reading, guesses = network.read(image, conditions)
        templates, prior = reading.template().reshape(GROUPS, 2 * KIN_SIZE, -1), np.interp(progress, (0, 1), PRIOR_NATS)
        margins = templates @ templates[..., default.counterpart(templates.shape[-1])].mT - prior
        margins = margins - credit.view(GROUPS, -1, 1) - credit.view(GROUPS, 1, -1)
        # Cross-entropy at those prior odds makes the score a likelihood ratio. Hopeless pairs count for less.
        missed = 8 * torch.log1p(functional.softplus(-margins.diagonal(1, 1, 2)[:, ::2]) / 8).mean()
        # The threshold must hold for the worst sensor and kin, so a group that admits more counts for more.
        admitted = ((np.exp(prior) * (functional.softplus(margins) * impostor).sum(dim=(1, 2))) ** 1.5).mean()
        astray = torch.stack([(guess - exact.flatten(1)).abs().mean(dim=0) for guess in guesses]) * face.flatten()
        return {"missed": missed, "admitted": admitted, "guess": astray.mean()}

    # With a batch's own statistics, the network never learns how far from the mean some kin are, and favours those.
    descend(network, losses, steps, 3e-3, settled_from=0.5)
    export(network, folder, default.GRAPH, surface_inputs(), {})
