"""Trains the default matcher's graph."""

from pathlib import Path

import numpy as np
import scipy.linalg
import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.face import grid
from kiosk.matching import default
from kiosk.training.identities import Identities, matchable
from kiosk.training.layers import Trunk, descend, export, surface_inputs
from kiosk.training.papers.bases import block_dct_basis, log_gabor_bank
from kiosk.training.world import Table

TRAITS = 160
COMPONENTS = 360
GROUPS, GROUP_SIZE, VIEWS = 3, 32, 2
RATE = 2e-3
AUX = 0.0
ROUNDS = 0
RAMP = 0
PRIOR_NATS = 4.0  # the loss cares most about scores near this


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

    def __init__(self, components: Tensor, discriminants: Tensor, back: Tensor) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.keep = nn.Conv2d(Trunk.WIDTH, 1, 3, padding=1)
        self.head = nn.Linear(2 * Trunk.SUMMARY, 16 * 16 + 3 * TRAITS)
        self.head.weight.data *= 0.02
        self.head.bias.data *= 0
        self.register_buffer("components", components)
        self.back_ = nn.Parameter(back * 3)
        self.discriminants = nn.Parameter(discriminants)
        self.register_buffer("enlarge", functional.interpolate(torch.eye(16)[None], 64, mode="linear")[0])

    def raw(self, image: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor]:
        """Templates, and the guess at the neutral face that stands in wherever a pixel is not kept."""
        near, summary = self.trunk(image, conditions)
        coarse, correction, trust, slack = self.head(summary).split([16 * 16, TRAITS, TRAITS, TRAITS], dim=1)
        guess = self.enlarge.T @ (2 * coarse.reshape(-1, 16, 16)) @ self.enlarge
        keep = (self.enlarge.T @ self.keep(near)[:, 0] @ self.enlarge + 2).sigmoid() * (image[:, 1] * 4).clamp(max=1)
        heights, keep, guess = image[:, 0].flatten(1), keep.flatten(1), guess.flatten(1)
        with torch.autocast("cpu", enabled=self.training):
            folded = self.components @ self.discriminants if self.training else self.folded
            projected = ((guess + keep * (heights - guess)) @ folded).float()
            for _ in range(ROUNDS):
                guess = guess + ((keep * (heights - guess)) @ folded @ self.back_ / 3).float()
                projected = ((guess + keep * (heights - guess)) @ folded).float()
        guess = guess.reshape(-1, 64, 64)
        traits, trust, slack = projected + correction, 0.5 * (0.5 * trust - 0.7).sigmoid(), 1.4 + 0.3 * slack
        return torch.cat([trust, 2**0.5 * trust * traits, trust * (slack - traits * traits)], dim=1), guess

    def fold(self) -> None:
        self.register_buffer("folded", (self.components @ self.discriminants).detach())

    def forward(self, image: Tensor, conditions: Tensor) -> Tensor:
        return self.raw(image, conditions)[0]


def _linear_start(people: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """Principal components of the papers' features, scaled to unit error, and the discriminants among them."""
    features = torch.from_numpy(paper_features())
    people, seen = people.flatten(1), seen.flatten(1)
    torch.manual_seed(0)
    directions = torch.pca_lowrank((people + 0.3 * (seen - people)) @ features.T, COMPONENTS, niter=3)[2]
    components = features.T @ directions
    error = (seen - people) @ components
    whitening = torch.linalg.inv(torch.linalg.cholesky(error.T.cov().double())).T.float()
    between = (people @ components @ whitening).T.cov().numpy()
    discriminants = torch.from_numpy(scipy.linalg.eigh(between)[1][:, ::-1][:, :TRAITS].copy())
    # Adam moves every weight about equally, so this scale sets how fast the discriminants learn.
    traits = seen @ components @ whitening @ discriminants
    back = torch.linalg.lstsq(traits - traits.mean(dim=0), people - people.mean(dim=0)).solution
    return components @ whitening / 4, discriminants * 4, back.contiguous()


def train_embedder(surfaces: Table, identities: Identities, folder: Path, seed: int, steps: int) -> EmbedderNet:
    rng, usable = np.random.default_rng([seed, 16]), matchable(surfaces)
    # Bursts are what a kiosk matches, and they are the fewer rows.
    usable = np.concatenate([usable, usable[surfaces["conditions"][usable, 1] > 0]])

    def batch(groups: int) -> tuple[Tensor, Tensor, Tensor]:
        people = torch.cat([identities.kin(rng, GROUP_SIZE) for _ in range(groups)]).repeat_interleave(VIEWS, dim=0)
        rows = rng.choice(usable, len(people))
        return people, identities.captures(people, surfaces, rows, rng), torch.from_numpy(surfaces["conditions"][rows])

    people, image, _ = batch(8000 // (GROUP_SIZE * VIEWS))
    face = image[:, 1].mean(dim=0) > 0.1
    seen = torch.where(image[:, 1] > 0.2, people + (image[:, 0] - people).clamp(-6, 6), people * 0.6)
    start = _linear_start(people * face, seen * face)
    torch.manual_seed(seed)
    network = EmbedderNet(*start)
    person = torch.arange(VIEWS * GROUP_SIZE) // VIEWS
    genuine, impostor = (person[:, None] == person).triu(1), (person[:, None] != person).triu(1)

    counter = iter(range(steps))

    def losses() -> dict[str, Tensor]:
        people, image, conditions = batch(GROUPS)
        templates, guess = network.raw(image, conditions)
        prior = PRIOR_NATS + RAMP * next(counter) / steps
        templates = templates.reshape(GROUPS, VIEWS * GROUP_SIZE, -1)
        margins = templates @ templates[..., default.counterpart(3 * TRAITS)].mT - prior
        # Cross-entropy at those prior odds makes the score a likelihood ratio. Hopeless pairs count for less.
        missed = 8 * torch.log1p(functional.softplus(-margins[:, genuine]) / 8).mean()
        admitted = np.exp(prior) * functional.softplus(margins[:, impostor]).mean()
        return {"missed": missed, "admitted": admitted, "guess": 0.5 * ((guess - people).abs() * face).mean()}

    descend(network, losses, steps, RATE)
    network.fold()
    export(network, folder, default.GRAPH, surface_inputs(), {})
    return network
