"""Expressions, as offsets of a head's vertices."""

import numpy as np

from kiosk.simulation.head_model import HeadModel

STRENGTHS = {"neutral": (0.0, 0.1), "mild": (0.25, 0.55), "severe": (0.6, 1.0)}
UNRULY = "unruly"  # for training: two expressions at once, stronger here and weaker there
EXPRESSIVE_SHARE = 0.4

_SMILE = {"mouthSmile": 1, "cheekSquint": 0.5, "eyeSquint": 0.4, "mouthDimple": 0.2}
_GRIN = {**_SMILE, "jawOpen": 0.2, "mouthUpperUp": 0.4, "mouthLowerDown": 0.4}
_RECIPES: list[dict[str, float]] = [
    _SMILE,
    _SMILE,
    _GRIN,
    {"jawOpen": 0.8, "mouthStretch": 0.2},
    {"jawOpen": 0.5, "mouthFunnel": 0.4, "mouthLowerDown": 0.3},
    {"jawOpen": 0.6, "browInnerUp": 1, "browOuterUp": 0.9, "eyeWide": 0.8},
    {"mouthPress": 1, "mouthRollLower": 0.6, "mouthRollUpper": 0.6, "mouthShrugLower": 0.3},
    {"mouthFrown": 0.9, "browDown": 0.9, "mouthShrugLower": 0.5},
    {"noseSneer": 0.8, "mouthUpperUp": 0.6, "browDown": 0.7, "eyeSquint": 0.6},
    {"cheekPuff": 0.9, "mouthPucker": 0.2},
    {"mouthPucker": 0.9, "mouthFunnel": 0.2},
    {"eyeBlink": 1, "eyeSquint": 0.4, "browDown": 0.3},
]


def draw_strength(rng: np.random.Generator) -> str:
    return str(rng.choice(["mild", "severe"])) if rng.random() < EXPRESSIVE_SHARE else "neutral"


def draw_expression(model: HeadModel, rng: np.random.Generator, strength: str) -> np.ndarray:
    if strength == UNRULY:
        second = str(rng.choice(["mild", "severe"]))
        mixture = draw_expression(model, rng, "mild") + draw_expression(model, rng, second)
        return mixture * (0.85 + model.field(rng, {12: 0.2, 30: 0.25}, symmetry=0.8))
    amount = rng.uniform(*STRENGTHS[strength])
    weights = {name: amount * weight * rng.uniform(0.6, 1.2) for name, weight in _RECIPES[rng.integers(12)].items()}
    if rng.random() < 0.12:
        weights["eyeBlink"] = rng.uniform(0.3, 1)
    offsets = np.zeros_like(model.mean)
    strays = rng.choice(len(model.expressions), 3)
    for number, (name, shape) in enumerate(model.expressions.items()):
        weight = weights.get(name.split("_")[0], 0) + (number in strays) * rng.uniform(0, 0.05 + 0.2 * amount)
        if weight:
            offsets += min(weight * rng.uniform(0.85, 1.15), 1) * shape
    # Nobody's smile is the blendshape's, and no face is quite the same on two days.
    motion = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))[:, None]
    return offsets + model.field(rng, {9: 0.5, 22: 0.85}, symmetry=0.6) * (0.2 + 0.2 * np.minimum(motion, 8))
