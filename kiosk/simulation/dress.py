"""What comes with a head: hair, a beard, glasses, a body and hands. All are in face space."""

from dataclasses import dataclass

import numpy as np

from kiosk.face.grid import AXIS_MM
from kiosk.face.pose import Pose, rotation
from kiosk.simulation.fields import ramp, smooth_noise
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh, ellipsoid, rod, sheet
from kiosk.simulation.sensors import Material


@dataclass(frozen=True)
class Style:
    """A person's habits. The details are drawn again at each visit, so that they tell nobody apart."""

    hair_mm: float
    fringe: bool
    long_hair: bool
    beard_mm: float
    glasses: bool
    dark_mm: tuple[float, float] | None = None  # from above to below: a band across the face that returns no depth

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Style":
        hair_mm = rng.uniform(4, 30) * (rng.random() < 0.9)
        beard_mm = rng.uniform(1, 8) * (rng.random() < 0.12)
        return cls(hair_mm, rng.random() < 0.3, rng.random() < 0.3, beard_mm, rng.random() < 0.15)


MUFFLED = Style(20, fringe=True, long_hair=True, beard_mm=4, glasses=True)  # leaves little to tell people apart by
DARK_EYES, DARK_MOUTH = (Style(10, False, False, 0, False, band) for band in [(-50, -20), (25, 60)])


def dressed(model: HeadModel, head: np.ndarray, style: Style, rng: np.random.Generator) -> list[Mesh]:
    """The head first, then what it wears."""
    around, height = np.abs(model.bearing_deg), model.mean[:, 1]
    lumps = model.field(rng, {5: 0.6, 14: 0.8})
    brow_line = rng.uniform(-78, -42) if style.fringe else rng.uniform(-112, -88)
    hairline = np.interp(around, [0, 35, 62, 80, 110, 180], [brow_line, brow_line + 4, -50, -25, 10, 60])
    hairline += 5 * lumps[:, 0] + style.fringe * rng.normal(0, 0.25) * model.mean[:, 0]
    cover = ramp(hairline - height, 0, 8) * (model.part == 0) * (style.hair_mm > 0)
    hair = cover * (3 + style.hair_mm * rng.uniform(0.7, 1.3) * ramp(hairline - height, -10, 60))
    beard = ramp(height, np.interp(around, [0, 18, 35, 75], [52, 50, 25, 0]), 15) * ramp(-height, -115, 20)
    beard *= (around < 85) * (model.part == 0) * style.beard_mm * rng.uniform(0.7, 1.3)
    grown = head + model.normals * ((hair + beard) * (1 + 0.18 * lumps[:, 1]))[:, None]
    materials = np.select([cover > 0.5, model.part == 3], [Material.HAIR, Material.GLOSSY]).astype(np.uint8)
    if style.dark_mm:
        materials[(style.dark_mm[0] < height) & (height < style.dark_mm[1]) & (around < 45)] = Material.DARK
    meshes = [Mesh(grown.astype(np.float32), model.triangles, materials)]
    if style.long_hair:
        meshes.append(_long_hair(np.abs(head[model.face, 0]).max(), rng))
    if style.glasses and rng.random() < 0.7:
        meshes += _glasses(model.landmarks(head), rng)
    return meshes


def _long_hair(half_width_mm: float, rng: np.random.Generator) -> Mesh:
    """A curtain about the back and sides, open over the face."""
    opening = rng.uniform(48, 95) + rng.normal(0, 4, 2)
    bearing = np.radians(np.linspace(opening[0], 360 - opening[1], 40))
    height = np.linspace(-135, rng.uniform(50, 230), 24)[:, None]
    radius = np.interp(height, [-135, -110, -60, 60, 230], [0.35, 0.75, 1, 1, rng.uniform(0.8, 1.2)])
    radius = radius * (1 + 0.04 * smooth_noise(rng, (24, 40), 1.2))
    across = (half_width_mm + rng.uniform(14, 32)) * radius * np.sin(bearing)
    depth = AXIS_MM + 15 - 108 * radius * np.cos(bearing)
    return sheet(np.stack(np.broadcast_arrays(across, height, depth), axis=-1), Material.HAIR)


def _glasses(landmarks: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    width, height, thickness = rng.uniform(23, 28), rng.uniform(14, 22), rng.uniform(0.7, 2.8)
    bridge = landmarks[4] + [0, rng.uniform(2, 8), -rng.uniform(3, 7)]
    angle = np.linspace(0, 2 * np.pi, 11)
    outline = np.stack([width * np.cos(angle), height * np.sin(angle), 4 * np.cos(angle)], axis=-1)
    opaque = rng.random() < 0.15  # most lenses pass infrared
    meshes = [rod(bridge + np.array([-9, -3, 0]), bridge + np.array([9, -3, 0]), thickness)]
    for mirror in np.array([[1, 1, 1], [-1, 1, 1]]):
        centre = bridge + mirror * [width + 8, 2, 4]
        rim = centre + outline * mirror
        meshes += [rod(rim[step], rim[step + 1], thickness) for step in range(10)]
        meshes.append(rod(rim[0], rim[0] + mirror * [16, -4, 100], thickness))
        if opaque:
            meshes.append(sheet(np.stack([rim, np.broadcast_to(centre, rim.shape)]), Material.GLOSSY))
    return meshes


def body(rng: np.random.Generator) -> list[Mesh]:
    size = np.array([rng.uniform(180, 250), 300, rng.uniform(90, 135)])
    meshes = [ellipsoid([0, rng.uniform(420, 460), rng.uniform(125, 165)], size, rng.uniform(0.2, 0.5))]
    if rng.random() < 0.5:  # a collar, scarf or hood
        meshes.append(ellipsoid([0, rng.uniform(125, 155), 135], rng.uniform([70, 25, 70], [115, 50, 105]), 0.2))
    return meshes


def hand(centre_mm: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """A palm, a forearm and fingers that may spread or curl."""
    spread, curl = rng.uniform(0, 0.25), rng.uniform(-1, 1) * (rng.random() < 0.5)
    meshes = [ellipsoid([0, 0, 0], [44, 52, 15 + 12 * abs(curl)], 0.3, 10), rod([0, 55, 0], [0, 300, 0], 27)]
    for finger in range(-2, 3):
        root = np.array([19.0 * finger - 9, -42 if finger > -2 else 8, 0])
        along = np.array([spread * finger - 0.4 * (finger == -2), -1, 0]) * (42 - 4 * abs(finger))
        knuckle = root + rotation(np.array([curl, 0, 0])) @ along
        meshes += [rod(root, knuckle, 9.5), rod(knuckle, knuckle + rotation(np.array([2.4 * curl, 0, 0])) @ along, 8.5)]
    pose = Pose(rotation(rng.normal(0, [0.25, 0.3, 0.6])), centre_mm)
    return [mesh.placed(pose) for mesh in meshes]
