"""Things that are not live faces: rooms, objects, and what a fraudster might hold up."""

import numpy as np

from kiosk.face.pose import Pose, rotation
from kiosk.simulation.dress import body, hand
from kiosk.simulation.fields import smooth_noise
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh, ellipsoid, rod, sheet

SPOOFS = ("flat_print", "bent_print", "screen", "ball", "print_with_nose")
OBJECTS = ("hand", "back_of_head", "clutter", "wall")


def room(rng: np.random.Generator, nearest_mm: float) -> list[Mesh]:
    """A wall and furniture in camera space, all beyond that distance."""
    wall_mm = nearest_mm + rng.exponential(1000)
    across, down = np.meshgrid(*[np.linspace(-1.6, 1.6, 9) * wall_mm] * 2)
    depth = np.maximum(wall_mm + across * rng.normal(0, 0.2) + down * rng.normal(0, 0.1), nearest_mm)
    meshes = [sheet(np.stack([across, down, depth], axis=-1))] if rng.random() < 0.85 else []
    for _ in range(rng.integers(0, 7)):
        distance = rng.uniform(nearest_mm, wall_mm) + 200
        meshes += [mesh.placed(Pose(np.eye(3), distance * rng.normal([0, 0, 1], [0.4, 0.3, 0]))) for mesh in _junk(rng)]
    return meshes


def _junk(rng: np.random.Generator) -> list[Mesh]:
    """A heap of boxes, balls, poles and crumpled cloth about the origin."""
    meshes = []
    for kind in rng.integers(0, 4, rng.integers(1, 4)):
        if kind == 0:
            part = rod(rng.normal(0, 120, 3), rng.normal(0, 120, 3), rng.uniform(8, 70))
        elif kind == 1:
            across, down = np.meshgrid(*[np.linspace(-1, 1, 24) * rng.uniform(80, 200)] * 2)
            part = sheet(np.stack([across, down, rng.uniform(5, 30) * smooth_noise(rng, (24, 24), 2)], axis=-1))
        else:
            part = ellipsoid([0, 0, 0], rng.uniform(25, 150, 3), rng.uniform(0, 0.9), 12)
        meshes.append(part.placed(Pose(rotation(rng.normal(0, 0.5, 3)), rng.normal([0, 0, 70], 50))))
    return meshes


def prop(kind: str, model: HeadModel, head: list[Mesh], rng: np.random.Generator) -> list[Mesh]:
    """That spoof or object in face space, where a face would be. `head` is a dressed person to borrow from."""
    if kind == "hand":
        return hand(np.array([0, 0, 30]), rng)
    if kind == "clutter":
        return _junk(rng) + _junk(rng)
    if kind == "heap":  # bedding, coats, plants: lumps of every size
        across, down = np.meshgrid(*[np.linspace(-360, 360, 72)] * 2)
        lumps = sum(rng.uniform(0, 4) * size * smooth_noise(rng, across.shape, size) for size in (1, 2.5, 6, 12))
        return [sheet(np.stack([across, down, 40 + lumps], axis=-1)), *_junk(rng)]
    if kind == "wall":
        return [ellipsoid([0, 0, 40], [rng.uniform(200, 900), 900, 20], 0.9)]
    if kind == "back_of_head":
        turned = Pose(rotation(np.array([0, rng.uniform(2.2, 4.1), 0])), np.array([0, 0, 120]))
        return [mesh.placed(turned.moved(np.zeros(3), np.array([0, 0, -120]))) for mesh in head] + body(rng)
    if kind == "ball":
        radii = rng.uniform(65, 125) * rng.uniform([0.85, 1, 0.9], [1, 1.3, 1.1]) ** (rng.random() < 0.6)
        return [ellipsoid([0, 0, radii[2] + 10], radii, steps=36), *(body(rng) if rng.random() < 0.5 else [])]
    meshes = [_print(kind, rng)]
    if kind == "print_with_nose":
        meshes.append(_nose(model, head[0], rng))
    if rng.random() < 0.5:
        meshes += hand(np.array([rng.choice([-1, 1]) * rng.uniform(100, 140), rng.uniform(60, 140), 60]), rng)
    if rng.random() < 0.6:  # worn as a mask, or held out
        behind = Pose(np.eye(3), np.array([0, 0, 32 + rng.exponential(80) * (rng.random() < 0.5)]))
        meshes += [mesh.placed(behind) for mesh in head + body(rng)]
    return meshes


def _print(kind: str, rng: np.random.Generator) -> Mesh:
    half = rng.uniform([75, 100], [150, 170])
    if kind == "screen":
        return ellipsoid([0, 0, 28], [*(half * rng.uniform(0.8, 1.4)), 5], 0.92)
    u, v = np.meshgrid(*[np.linspace(-1, 1, 33)] * 2)
    if rng.random() < 0.4:  # cut out around the face
        u, v = u * np.sqrt(1 - v * v / 2), v * np.sqrt(1 - u * u / 2)
    bent = kind == "bent_print" or (kind == "print_with_nose" and rng.random() < 0.7)
    radius = rng.uniform(60, 130) * rng.choice([1, 1, 1, 2.5]) if bent else rng.uniform(800, 5000)
    angle = rng.normal(0, 0.15) + (rng.random() < 0.15) * rng.uniform(0, np.pi)  # of the line that stays straight
    turn = rotation(np.array([0, 0, angle]))
    x, y, _ = np.moveaxis(np.stack([u * half[0], v * half[1], 0 * u], axis=-1) @ turn, -1, 0)
    depth = 24 + radius * (1 - np.cos(x / radius)) + y * y * bent * rng.uniform(0, 1 / 900)
    depth += rng.uniform(0, 1.5) * smooth_noise(rng, u.shape, 3)
    return sheet(np.stack([radius * np.sin(x / radius), y, depth], axis=-1) @ turn.T)


def _nose(model: HeadModel, head: Mesh, rng: np.random.Generator) -> Mesh:
    """A lump of putty, a paper wedge or a cast of a real nose."""
    kind = rng.integers(3)
    if kind == 0:
        return ellipsoid([0, -6, 24], rng.uniform([12, 18, 16], [20, 32, 30]))
    if kind == 1:
        wide, high, tall = rng.uniform([14, 30, -6], [22, 45, 6])
        base = [[0, -high, 25], [wide, 14, 27], [-wide, 14, 27], [0, -high, 25]]
        return sheet(np.array([base, [[0, 0, tall]] * 4]))
    x, y, z = model.mean.T
    inside = (np.abs(x) < np.interp(y, [-36, 10], [10, 22])) & (y > -38) & (y < 18) & (z < 40)
    return Mesh(head.vertices, model.triangles[inside[model.triangles].all(axis=1)], head.materials)
