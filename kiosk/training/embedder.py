"""Trains the default matcher's graph."""

from pathlib import Path

import numpy as np
import scipy.linalg
import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.face import grid
from kiosk.matching import default
from kiosk.training.identities import Donors, Identities
from kiosk.training.layers import Trunk, descend, export, half_precision, surface_inputs
from kiosk.training.papers.bases import block_dct_basis, log_gabor_bank
from kiosk.training.world import Table

TRAITS = 96
COMPONENTS = 480
GROUPS, GROUP_SIZE = 3, 32
PRIOR_NATS = 2.5, 5.0  # the loss cares most about scores near this, which rises as training goes on


def paper_features() -> np.ndarray:
    """(features, pixels): Log-Gabor responses on a 7×7 lattice and block DCT coefficients, both linear in the image."""
    kernels = np.fft.ifft2(log_gabor_bank(grid.SHAPE, (0.03, 0.07, 0.16))).reshape(-1, *grid.SHAPE)
    lattice = [(row, column) for row in range(8, 64, 8) for column in range(8, 64, 8)]
    gabor = np.concatenate([np.roll(kernels, place, axis=(1, 2)) for place in lattice])
    dct = np.einsum("ab,cd,kij->ackbidj", np.eye(8), np.eye(8), block_dct_basis()[:15])
    features = np.concatenate([part.reshape(-1, 64 * 64) for part in (gabor.real, gabor.imag, dct)])
    return (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float32)


class EmbedderNet(nn.Module):
    """Cleans the surface, projects its Log-Gabor and DCT features to traits, and says how far to trust each."""

    def __init__(self, components: Tensor, discriminants: Tensor, shapes: Tensor) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.keep = nn.Conv2d(Trunk.WIDTH, 1, 3, padding=1)
        self.head = nn.Linear(2 * Trunk.SUMMARY, 16 * 16 + 3 * TRAITS)
        self.head.weight.data *= 0.02
        self.head.bias.data *= 0
        self.register_buffer("components", components)
        self.register_buffer("enlarge", functional.interpolate(torch.eye(16)[None], 64, mode="linear")[0])
        # Adam moves every weight about equally, so these scales set how fast the two matrices learn.
        self.discriminants, self.shapes = nn.Parameter(4 * discriminants), nn.Parameter(3 * shapes)

    def raw(self, image: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor]:
        """Templates, and the guess at the neutral face that stands in wherever a pixel is not kept."""
        near, summary = self.trunk(image, conditions)
        coarse, correction, trust, slack = self.head(summary).split([16 * 16, TRAITS, TRAITS, TRAITS], dim=1)
        heights, guess = image[:, 0].flatten(1), self._enlarged(2 * coarse)
        keep = (self._enlarged(self.keep(near)) + 2).sigmoid() * (image[:, 1].flatten(1) * 4).clamp(max=1)
        with half_precision(self):
            projection = self._projection() if self.training else self.folded
            guess = guess + (keep * (heights - guess)) @ projection / 3 @ self.shapes  # what was kept implies the rest
            traits = (guess + keep * (heights - guess)) @ projection + correction
        trust, slack = 0.5 * (0.5 * trust - 0.7).sigmoid(), 1.4 + 0.3 * slack
        return torch.cat([trust, 2**0.5 * trust * traits, trust * (slack - traits * traits)], dim=1), guess

    def _enlarged(self, coarse: Tensor) -> Tensor:
        return (self.enlarge.T @ coarse.reshape(-1, 16, 16) @ self.enlarge).flatten(1)

    def _projection(self) -> Tensor:
        return self.components @ (self.discriminants / 4)

    def fold(self) -> None:
        self.register_buffer("folded", self._projection().detach())

    def forward(self, image: Tensor, conditions: Tensor) -> Tensor:
        return self.raw(image, conditions)[0]


def _linear_start(people: Tensor, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Principal components of the papers' features at unit error, discriminants among them, and each one's shape."""
    features = torch.from_numpy(paper_features())
    people, seen = people.flatten(1), seen.flatten(1)
    components = features.T @ torch.pca_lowrank((people + 0.3 * (seen - people)) @ features.T, COMPONENTS, niter=3)[2]
    error = (seen - people) @ components
    components = components @ torch.linalg.inv(torch.linalg.cholesky(error.T.cov().double())).T.float()
    between = (people @ components).T.cov().numpy()
    discriminants = torch.from_numpy(scipy.linalg.eigh(between)[1][:, ::-1][:, :TRAITS].copy())
    traits = seen @ components @ discriminants
    shapes = torch.linalg.lstsq(traits - traits.mean(dim=0), people - people.mean(dim=0)).solution
    return components, discriminants, shapes.contiguous()


def train_embedder(surfaces: Table, identities: Identities, folder: Path, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    rng, donors = np.random.default_rng([seed, 16]), Donors(surfaces)

    def batch(groups: int) -> tuple[Tensor, Tensor, Tensor]:
        people = torch.cat([identities.kin(rng, GROUP_SIZE) for _ in range(groups)]).repeat_interleave(2, dim=0)
        rows = np.concatenate([donors.at_one_kiosk(rng, 2 * GROUP_SIZE) for _ in range(groups)])
        return people, identities.captures(people, surfaces, rows, rng), torch.from_numpy(surfaces["conditions"][rows])

    people, image, _ = batch(200)
    face = image[:, 1].mean(dim=0) > 0.1
    seen = torch.where(image[:, 1] > 0.2, people + (image[:, 0] - people).clamp(-6, 6), people * 0.6)
    network = EmbedderNet(*_linear_start(people * face, seen * face))
    person = torch.arange(2 * GROUP_SIZE) // 2
    genuine, impostor = (person[:, None] == person).triu(1), (person[:, None] != person).triu(1)

    def losses(progress: float) -> dict[str, Tensor]:
        people, image, conditions = batch(GROUPS)
        templates, guess = network.raw(image, conditions)
        templates, prior = templates.reshape(GROUPS, 2 * GROUP_SIZE, -1), np.interp(progress, (0, 1), PRIOR_NATS)
        margins = templates @ templates[..., default.counterpart(3 * TRAITS)].mT - prior
        # Cross-entropy at those prior odds makes the score a likelihood ratio. Hopeless pairs count for less.
        missed = 8 * torch.log1p(functional.softplus(-margins[:, genuine]) / 8).mean()
        admitted = np.exp(prior) * functional.softplus(margins[:, impostor]).mean()
        astray = ((guess.reshape(people.shape) - people).abs() * face).mean()
        return {"missed": missed, "admitted": admitted, "guess": 0.5 * astray}

    descend(network, losses, steps, 2.5e-3)
    network.fold()
    export(network, folder, default.GRAPH, surface_inputs(), {})
