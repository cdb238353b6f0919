"""The embedder's projections before training: linear discriminants among the papers' features."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kiosk.face import grid
from kiosk.training.papers.bases import block_dct_basis, log_gabor_bank

SIZES = (352, 96), (160, 32)  # components and traits: of the symmetric part of a face, and of the rest


class Start(NamedTuple):
    components: Tensor  # principal components of the features, at unit error
    discriminants: Tensor
    shapes: Tensor  # the face that goes with each discriminant


def folded(maps: Tensor) -> tuple[Tensor, Tensor]:
    """The symmetric part of each map and the rest, on the left half of the grid.

    A face is nearly symmetric and noise is not, so a projection that mixed the two would only pick up noise.
    """
    left, right = (maps.reshape(-1, *grid.SHAPE) / 2).chunk(2, dim=-1)
    right = right.flip(-1)
    return (left + right).flatten(1), (left - right).flatten(1)


def paper_features() -> np.ndarray:
    """(features, pixels): Log-Gabor responses on a 7×7 lattice and block DCT coefficients, both linear in the image."""
    kernels = np.fft.ifft2(log_gabor_bank(grid.SHAPE, (0.03, 0.07, 0.16))).reshape(-1, *grid.SHAPE)
    lattice = [(row, column) for row in range(8, 64, 8) for column in range(8, 64, 8)]
    gabor = np.concatenate([np.roll(kernels, place, axis=(1, 2)) for place in lattice])
    dct = np.einsum("ab,cd,kij->ackbidj", np.eye(8), np.eye(8), block_dct_basis()[:15])
    features = np.concatenate([part.reshape(-1, 64 * 64) for part in (gabor.real, gabor.imag, dct)])
    return (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float32)


def _start(features: Tensor, people: Tensor, seen: Tensor, size: int, traits: int) -> Start:
    components = features.T @ torch.pca_lowrank((people + 0.3 * (seen - people)) @ features.T, size, niter=3)[2]
    error = (seen - people) @ components
    components = components @ torch.linalg.inv(torch.linalg.cholesky(error.T.cov().double())).T.float()
    discriminants = torch.linalg.eigh((people @ components).T.cov())[1].flip(1)[:, :traits].contiguous()
    values = seen @ components @ discriminants
    shapes = torch.linalg.lstsq(values - values.mean(dim=0), people - people.mean(dim=0)).solution
    return Start(components, discriminants, shapes.contiguous())


def linear_start(people: Tensor, seen: Tensor) -> list[Start]:
    """From true faces, and what a sensor made of each."""
    parts = zip(folded(torch.as_tensor(paper_features())), folded(people), folded(seen), SIZES, strict=True)
    return [_start(features, true, measured, *sizes) for features, true, measured, sizes in parts]
