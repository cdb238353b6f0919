"""The default matcher's network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.training.layers import Trunk, half_precision

TRAITS = 96
EXPERTS = 4


class _Reader(nn.Module):
    """Says which pixels show the neutral face, and roughly what that face is."""

    def __init__(self, trunk: Trunk) -> None:
        super().__init__()
        self.trunk, self.keep = trunk, nn.Conv2d(trunk.width, 1, 3, padding=1)
        self.coarse = _quiet(2 * trunk.summary, 16 * 16, 0.02)
        self.register_buffer("enlarge", functional.interpolate(torch.eye(16)[None], 64, mode="linear")[0])

    def forward(self, image: Tensor, conditions: Tensor, *maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        near, summary = self.trunk(image, conditions, *maps)
        with half_precision(self):
            keep, coarse = self._enlarged(self.keep(near)), self._enlarged(2 * self.coarse(summary))
        return (keep.float() + 2).sigmoid(), coarse.float(), summary

    def _enlarged(self, coarse: Tensor) -> Tensor:
        return (self.enlarge.T @ coarse.reshape(-1, 16, 16) @ self.enlarge).flatten(1)


def _quiet(inputs: int, outputs: int, share: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    layer.weight.data *= share
    layer.bias.data *= 0
    return layer


class EmbedderNet(nn.Module):
    """Cleans the surface, projects its Log-Gabor and DCT features to traits, and says how far to trust each.

    It reads the surface twice. The second reading also sees what the first guess at the neutral face leaves over, in
    which hair and expression stand out. A blend of several projections suits the result to the sensor's noise.
    """

    def __init__(self, components: Tensor, discriminants: Tensor, shapes: Tensor) -> None:
        super().__init__()
        self.first, self.second = _Reader(Trunk(summary=128)), _Reader(Trunk(maps=1, deep=64, blocks=1))
        self.head = _quiet(2 * self.second.trunk.summary, 3 * TRAITS, 0.02)
        self.gates = _quiet(2 * self.second.trunk.summary, len(components.T) + EXPERTS, 0.2)
        self.register_buffer("components", components)
        # Adam moves every weight about equally, so these scales set how fast the matrices learn.
        self.discriminants, self.shapes = nn.Parameter(4 * discriminants), nn.Parameter(3 * shapes)
        self.experts = nn.Parameter(torch.zeros(len(components.T), EXPERTS * TRAITS))

    def raw(self, image: Tensor, conditions: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Templates, and both guesses at the neutral face. The last stands in wherever a pixel is not kept."""
        heights, measured = image[:, 0].flatten(1), (image[:, 1].flatten(1) * 4).clamp(max=1)
        with half_precision(self):
            projection = self._projection() if self.training else self.folded

        def completed(guess: Tensor, keep: Tensor) -> Tensor:
            with half_precision(self):  # what was kept implies the rest
                return guess + (keep * (heights - guess)) @ projection / 3 @ self.shapes

        keep, coarse, _ = self.first(image, conditions)
        rough = completed(coarse, keep * measured)
        left_over = ((heights - rough) * measured / 1.5).clamp(-5, 5)
        keep, coarse, summary = self.second(image, conditions, left_over.reshape(-1, 1, 64, 64))
        keep = keep * measured
        guess = completed(rough + coarse, keep)
        correction, trust, slack = self.head(summary).chunk(3, dim=1)
        traits = self._traits(guess + keep * (heights - guess), summary) + correction
        trust, slack = 0.5 * (0.5 * trust - 0.7).sigmoid(), 1.4 + 0.3 * slack
        return torch.cat([trust, 2**0.5 * trust * traits, trust * (slack - traits * traits)], dim=1), [rough, guess]

    def _traits(self, cleaned: Tensor, summary: Tensor) -> Tensor:
        with half_precision(self):
            gains, blend = self.gates(summary).split([len(self.experts), EXPERTS], dim=1)
            features = cleaned @ self.components * (1 + 0.3 * gains) / 4
            special = (features @ self.experts).reshape(-1, EXPERTS, TRAITS) * blend.tanh()[..., None]
            return (features @ self.discriminants).float() + special.sum(dim=1)

    def _projection(self) -> Tensor:
        return self.components @ (self.discriminants / 4)

    def fold(self) -> None:
        self.register_buffer("folded", self._projection().detach())

    def forward(self, image: Tensor, conditions: Tensor) -> Tensor:
        return self.raw(image, conditions)[0]
