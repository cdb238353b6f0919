"""Trains the default matcher's graph."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kiosk.face import grid
from kiosk.matching import default
from kiosk.training.embedder_net import TRAITS, EmbedderNet
from kiosk.training.kin import KIN_SIZE
from kiosk.training.layers import descend, export, surface_inputs
from kiosk.training.pairs import Pairs
from kiosk.training.papers.bases import block_dct_basis, log_gabor_bank
from kiosk.training.world import Table

COMPONENTS = 480
GROUPS = 4
PRIOR_NATS = 3.0, 5.5  # the loss cares most about scores near this, which rises as training goes on


def paper_features() -> np.ndarray:
    """(features, pixels): Log-Gabor responses on a 7×7 lattice and block DCT coefficients, both linear in the image."""
    kernels = np.fft.ifft2(log_gabor_bank(grid.SHAPE, (0.03, 0.07, 0.16))).reshape(-1, *grid.SHAPE)
    lattice = [(row, column) for row in range(8, 64, 8) for column in range(8, 64, 8)]
    gabor = np.concatenate([np.roll(kernels, place, axis=(1, 2)) for place in lattice])
    dct = np.einsum("ab,cd,kij->ackbidj", np.eye(8), np.eye(8), block_dct_basis()[:15])
    features = np.concatenate([part.reshape(-1, 64 * 64) for part in (gabor.real, gabor.imag, dct)])
    return (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float32)


def _linear_start(people: Tensor, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Principal components of the papers' features at unit error, discriminants among them, and each one's shape."""
    features = torch.as_tensor(paper_features())
    people, seen = people.flatten(1), seen.flatten(1)
    components = features.T @ torch.pca_lowrank((people + 0.3 * (seen - people)) @ features.T, COMPONENTS, niter=3)[2]
    error = (seen - people) @ components
    components = components @ torch.linalg.inv(torch.linalg.cholesky(error.T.cov().double())).T.float()
    discriminants = torch.linalg.eigh((people @ components).T.cov())[1].flip(1)[:, :TRAITS].contiguous()
    traits = seen @ components @ discriminants
    shapes = torch.linalg.lstsq(traits - traits.mean(dim=0), people - people.mean(dim=0)).solution
    return components, discriminants, shapes.contiguous()


def train_embedder(relatives: Table, folder: Path, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    pairs = Pairs(relatives)
    people, image, _ = pairs.batch(130)
    face = image[:, 1].mean(dim=0) > 0.1
    seen = torch.where(image[:, 1] > 0.2, people + (image[:, 0] - people).clamp(-6, 6), people * 0.6)
    network = EmbedderNet(*_linear_start(people * face, seen * face))
    person, counterpart = torch.arange(2 * KIN_SIZE) // 2, torch.as_tensor(default.counterpart(3 * TRAITS))
    impostor = (person[:, None] != person) / (person[:, None] != person).sum()

    def losses(progress: float) -> dict[str, Tensor]:
        exact, image, conditions = pairs.batch(GROUPS)
        templates, guesses = network.raw(image, conditions)
        templates, prior = templates.reshape(GROUPS, 2 * KIN_SIZE, -1), np.interp(progress, (0, 1), PRIOR_NATS)
        margins = templates @ templates[..., counterpart].mT - prior
        # Cross-entropy at those prior odds makes the score a likelihood ratio. Hopeless pairs count for less.
        missed = 8 * torch.log1p(functional.softplus(-margins.diagonal(1, 1, 2)[:, ::2]) / 8).mean()
        admitted = np.exp(prior) * (functional.softplus(margins) * impostor).sum() / GROUPS
        astray = torch.stack([(guess - exact.flatten(1)).abs().mean(dim=0) for guess in guesses]) * face.flatten()
        return {"missed": missed, "admitted": admitted, "guess": astray.mean()}

    descend(network, losses, steps, 3e-3)
    network.fold()
    export(network, folder, default.GRAPH, surface_inputs(), {})
