"""What the three networks share: their layers, their training loop and their export."""

import io
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from kiosk.training.export import write_model

_HAS_BFLOAT = torch.cpu.get_capabilities().get("avx512_bf16", False)


def half_precision(network: nn.Module) -> torch.autocast:
    """In training, on processors where it is quicker."""
    return torch.autocast("cpu", enabled=network.training and _HAS_BFLOAT)


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        norm = nn.BatchNorm2d(width)
        norm.weight.data *= 0.3
        self.branch = nn.Sequential(convolution(width, width), nn.Conv2d(width, width, 3, 1, 1, bias=False), norm)

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.branch(features)).relu()


class Trunk(nn.Module):
    """From a registered surface and any further maps to a 16×16 map of features, and a summary of the whole."""

    def __init__(self, maps: int = 0, deep: int = 48, blocks: int = 0, summary: int = 256) -> None:
        super().__init__()
        self.width = width = 32
        self.summary = summary
        self.first = nn.Conv2d(3 + maps, width // 2, 4, 2, 1)
        self.place = nn.Parameter(torch.zeros(1, width // 2, 32, 32))  # a registered pixel always shows the same part
        self.near = nn.Sequential(nn.ReLU(inplace=True), convolution(width // 2, width, 2), convolution(width, width))
        body = [_Residual(deep) for _ in range(blocks)] or [convolution(deep, deep)]
        self.far = nn.Sequential(convolution(width, deep, 2), *body, nn.Conv2d(deep, 24, 1), nn.Flatten())
        self.told = nn.Linear(3, summary)
        self.gather = nn.Linear(24 * 64, summary)
        self.think = nn.Sequential(nn.BatchNorm1d(summary), nn.ReLU(), nn.Linear(summary, summary), nn.ReLU())

    def forward(self, image: Tensor, conditions: Tensor, *maps: Tensor) -> tuple[Tensor, Tensor]:
        heights, weights = image[:, :1], image[:, 1:]
        seen = (weights * 10).clamp(max=1)
        inputs = torch.cat([heights * seen / 3, weights * 2 - 1, seen, *maps], dim=1)
        with half_precision(self):
            first = self.first(inputs.contiguous(memory_format=torch.channels_last))
            near = self.near(first + self.place.to(first.dtype))
            gathered = self.gather(self.far(near))
        summary = gathered.float() + self.told(conditions)
        return near, torch.cat([self.think(summary), summary], dim=1)


def images(heights: np.ndarray | Tensor, weights: np.ndarray | Tensor) -> Tensor:
    """`Surface.image` for a batch of a table's rows."""
    return torch.stack([torch.as_tensor(heights).float(), torch.as_tensor(weights) / 255], dim=1)


def _matrix(weight: Tensor) -> Tensor:
    """A view of a linear or channels-last convolution weight with a row for each output."""
    return weight.movedim(1, -1).view(len(weight), -1)


def descend(
    network: nn.Module, losses: Callable[[float], dict[str, Tensor]], steps: int, rate: float, settled_from: float = 0.8
) -> None:
    """Minimise the sum of the named losses, each call of which is told the progress and draws a new batch.

    Muon moves the trunk's hidden layers, and AdamW the rest. Batch normalisation is fixed from that progress on.
    """
    network.to(memory_format=torch.channels_last).train()
    hidden = {
        weight: _matrix(weight.data)
        for name, weight in network.named_parameters()
        if "trunk" in name and name.endswith("weight") and weight.ndim > 1 and weight.shape[1] > 4
    }
    rest = [weight for weight in network.parameters() if weight not in hidden]
    optimisers = [torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)]
    if hidden:
        optimisers.append(torch.optim.Muon(hidden.values(), rate, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"))
    recent = []
    for step in range(steps):
        if step == round(settled_from * steps):  # a batch's statistics tell on its people; finish without them
            for layer in network.modules():
                layer.training = not isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)
        parts = losses(step / steps)
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        for weight, matrix in hidden.items():
            matrix.grad = _matrix(weight.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, 1.6 * (1 - step / steps))
            optimiser.step()
        recent.append([part.item() for part in parts.values()])
        if len(recent) == 250:
            means = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(parts, np.mean(recent, axis=0), strict=True))
            print(f"{type(network).__name__} {step + 1}/{steps}: {means}", file=sys.stderr, flush=True)
            recent.clear()
    network.eval()


def _halve(graph: onnx.GraphProto) -> None:
    """Store large weights in 16 bits. The runtime widens them once, as it loads."""
    for weight in graph.initializer:
        if len(weight.raw_data) > 2**18:
            name, stored = weight.name, f"{weight.name}.half"
            weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight).astype("f2"), stored))
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))


def export(network: nn.Module, folder: Path, name: str, inputs: dict[str, Tensor], free: dict[int, str]) -> None:
    """Write a graph, in whose inputs the axes in `free` may have any size."""
    packed = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of this exporter's age; the newer one needs further packages
        torch.onnx.export(
            network.to(memory_format=torch.contiguous_format).eval(),
            tuple(inputs.values()),
            packed,
            input_names=list(inputs),
            dynamic_axes=dict.fromkeys(inputs, free),
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(packed.getvalue())
    onnx.helper.strip_doc_string(model)
    _halve(model.graph)
    write_model(folder, name, model.SerializeToString())


def surface_inputs() -> dict[str, Tensor]:
    return {"image": torch.zeros(1, 2, 64, 64), "conditions": torch.zeros(1, 3)}
