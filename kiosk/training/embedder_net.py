"""The default matcher's network."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kiosk.training.layers import Trunk, half_precision
from kiosk.training.linear_start import Start, folded

EXPERTS = 4
QUALITIES = 40  # all that steers the projection and the trust; with more, the network learns people by heart


class Reading(NamedTuple):
    traits: Tensor
    trust: Tensor
    slack: Tensor

    def template(self) -> Tensor:
        """As `kiosk.matching.default` lays it out."""
        traits, trust, slack = self
        return torch.cat([trust, 2**0.5 * trust * traits, trust * (slack - traits * traits)], dim=1)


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


class _Projection(nn.Module):
    """From the part of a face that is symmetric, or the part that is not, to traits of that kind."""

    def __init__(self, start: Start) -> None:
        super().__init__()
        features, traits = start.discriminants.shape
        self.register_buffer("components", start.components)
        # Adam moves every weight about equally, so these scales set how fast the matrices learn.
        self.discriminants, self.shapes = nn.Parameter(4 * start.discriminants), nn.Parameter(3 * start.shapes)
        self.experts = nn.Parameter(torch.zeros(features, EXPERTS * traits))
        self.gains, self.blend = _quiet(QUALITIES, features, 0.2), _quiet(QUALITIES, EXPERTS, 1)

    def forward(self, half: Tensor, qualities: Tensor) -> Tensor:
        features = half @ self.components * (1 + 0.3 * self.gains(qualities)) / 4
        special = (features @ self.experts).reshape(-1, EXPERTS, len(self.shapes))
        return (features @ self.discriminants).float() + (special * self.blend(qualities).tanh()[..., None]).sum(dim=1)

    def implied(self, half: Tensor) -> Tensor:
        """The whole shape that goes with what was kept of it."""
        return half @ self.components @ self.discriminants / 12 @ self.shapes


class EmbedderNet(nn.Module):
    """Cleans the surface, projects its Log-Gabor and DCT features to traits, and says how far to trust each.

    It reads the surface twice. The second reading also sees what the first guess at the neutral face leaves over, in
    which hair and expression stand out. A blend of several projections suits the result to the sensor's noise.
    """

    def __init__(self, starts: list[Start]) -> None:
        super().__init__()
        self.first, self.second = _Reader(Trunk(summary=128)), _Reader(Trunk(maps=1, deep=64, blocks=1))
        self.projections = nn.ModuleList(_Projection(start) for start in starts)
        summary, traits = 2 * self.second.trunk.summary, sum(len(start.shapes) for start in starts)
        self.qualities, self.correction = _quiet(summary, QUALITIES, 0.5), _quiet(summary, traits, 0.02)
        self.belief = _quiet(QUALITIES, 2 * traits, 0.1)

    def read(self, image: Tensor, conditions: Tensor) -> tuple[Reading, list[Tensor]]:
        """Also gives both guesses at the neutral face. The last stands in wherever a pixel is not kept."""
        heights, measured = image[:, 0].flatten(1), (image[:, 1].flatten(1) * 4).clamp(max=1)
        keep, coarse, _ = self.first(image, conditions)
        rough = coarse + self._implied(keep * measured * (heights - coarse))
        left_over = ((heights - rough) * measured / 1.5).clamp(-5, 5)
        keep, coarse, summary = self.second(image, conditions, left_over.reshape(-1, 1, 64, 64))
        keep, guess = keep * measured, rough + coarse
        guess = guess + self._implied(keep * (heights - guess))
        qualities, halves = self.qualities(summary), folded(guess + keep * (heights - guess))
        with half_precision(self):
            traits = torch.cat([one(half, qualities) for one, half in zip(self.projections, halves, strict=True)], 1)
        traits = traits + self.correction(summary)
        trust, slack = self.belief(qualities).chunk(2, dim=1)
        return Reading(traits, 0.5 * (0.5 * trust - 0.7).sigmoid(), 1.4 + 0.3 * slack), [rough, guess]

    def _implied(self, kept: Tensor) -> Tensor:
        with half_precision(self):
            even, odd = (one.implied(half) for one, half in zip(self.projections, folded(kept), strict=True))
        left, right = (even + odd).reshape(-1, 64, 32), (even - odd).reshape(-1, 64, 32)
        return torch.cat([left, right.flip(-1)], dim=-1).flatten(1)

    def forward(self, image: Tensor, conditions: Tensor) -> Tensor:
        """The template of one surface, from the mean of its reading and its mirror image's."""
        traits, trust, slack = self.read(torch.cat([image, image.flip(-1)]), conditions.expand(2, -1))[0]
        even, odd = (len(one.shapes) for one in self.projections)
        unmirrored = traits * torch.tensor([[1.0] * (even + odd), [1.0] * even + [-1.0] * odd])
        return Reading(*(part.mean(dim=0, keepdim=True) for part in (unmirrored, trust, slack))).template()
