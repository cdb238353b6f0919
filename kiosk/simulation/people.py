"""Neutral heads, drawn from several populations."""

import numpy as np

from kiosk.face.pose import Pose
from kiosk.simulation.head_model import HeadModel

POPULATIONS = {
    "ict": "the head model's own people",
    "wide": "those, stretched and smoothly deformed: what face finding trains on",
    "unfamiliar": "people who share an offset, and vary by kinds of deformation that training never sees",
    "lookalike": "people of one sex, age and origin, who differ less than the head model's do",
    "kindred": "wide people who lie close together, about a centre far from the mean: what the matcher trains on",
}
_HEAD_CENTRE_MM = np.array([0, 0, 60], np.float32)
# A shared sex, age and origin fix most of the first few components, and a little of the rest.
LOOKALIKE_SPREAD = np.where(np.arange(100) < 6, 0.5, 0.8)


def draw_head(model: HeadModel, rng: np.random.Generator, population: str, kin: int = 0) -> np.ndarray:
    """(vertices, 3) in face space. People of one `kin` share their population's offset."""
    shared = np.random.default_rng([kin, list(POPULATIONS).index(population)])
    weights = rng.standard_normal(len(model.identity))
    if population == "wide":
        weights *= rng.uniform(0.7, 1.3)
    elif population == "unfamiliar":
        weights = 0.8 * weights + 0.7 * shared.standard_normal(len(weights))
    elif population == "lookalike":
        weights = LOOKALIKE_SPREAD * weights + 0.8 * shared.standard_normal(len(weights))
    elif population == "kindred":
        coarse, fine, remoteness = shared.uniform([0.25, 0.66, 0.3], [0.6, 0.86, 1.4])
        spread = fine + (coarse - fine) * np.exp(-np.arange(len(weights)) / 6)
        weights = spread * weights + remoteness * shared.standard_normal(len(weights))
    head = model.mean + np.tensordot(weights.astype(np.float32), model.identity, 1)
    if population == "wide":
        head = _widened(model, head, rng)
    elif population == "kindred":
        head = _widened(model, _widened(model, head, shared), rng, 0.7 * shared.random() ** 1.5)
    elif population == "unfamiliar":
        head = head + _sculpting(model, shared, 1.2) + _sculpting(model, rng, 0.6)
    return Pose.between(model.mean[model.face], head[model.face]).to_face(head).astype(np.float32)


def _widened(model: HeadModel, head: np.ndarray, rng: np.random.Generator, share: float = 1) -> np.ndarray:
    strength = share * rng.uniform(0, 1.6)
    head = head + strength * model.field(rng, {6: 0.35, 12: 0.7, 25: 1.5}, symmetry=0.7)
    stretch = (rng.lognormal(0, 0.035) * rng.lognormal(0, [0.03, 0.03, 0.07])) ** share
    return (head - _HEAD_CENTRE_MM) * stretch + _HEAD_CENTRE_MM


def _sculpting(model: HeadModel, rng: np.random.Generator, strength: float) -> np.ndarray:
    """Features that swell and slide as wholes, and a quadratic bend of the head."""
    points = model.mean
    side = np.stack([np.tanh(points[:, 0] / 8), *np.ones((2, len(points)))], axis=-1)
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
    nose, bridge, brow, eye = (0, 2, 8, 16), (0, -28, 22, 12), (32, -56, 30, 18), (32, -30, 40, 14)
    cheek, lips, chin, jaw = (50, -2, 45, 22), (0, 38, 16, 18), (0, 76, 28, 22), (54, 50, 75, 28)
    moves = np.zeros_like(points)
    for *centre, radius in nose, bridge, brow, eye, cheek, lips, chin, jaw:
        offset = folded - centre
        reach = np.exp(-(offset**2).sum(axis=1, keepdims=True) / (2 * radius**2))
        moves += reach * side * (rng.normal(0, 1.8, 3) + rng.normal(0, 0.1) * offset)
    x, y, _ = points.T / 80
    moves += np.column_stack([x * y, y * y, x * x]) * rng.normal(0, 3, 3)
    return strength * moves
