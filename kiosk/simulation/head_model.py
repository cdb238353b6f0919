"""The ICT Face Model Light, read from its packed form or from an ICT-FaceKit checkout, and put into face space."""

import json
import zipfile
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from kiosk.errors import KioskError
from kiosk.face.grid import AXIS_MM
from kiosk.face.landmarks import MULTI_PIE, NOSE_TIP
from kiosk.simulation.fields import smooth_noise

# Upstream's vertex ranges that a sensor can see, each with its part: 0 skin, 1 mouth, 2 teeth, 3 eyeballs.
_KEPT = [(0, 11248, 0), (11248, 13294, 1), (17607, 18679, 2), (19814, 20884, 2), (21451, 22221, 3), (23021, 23791, 3)]
_TO_FACE_SPACE = np.array([1, -1, -1], np.float32)

_CHART_MM, _CHART = 4, (96, 144)  # random fields are drawn on an unrolled cylinder about the head


def _read_checkout(folder: Path) -> dict[str, np.ndarray]:
    folder = folder / "FaceXModel" if (folder / "FaceXModel").is_dir() else folder
    kept = np.concatenate([np.arange(start, stop) for start, stop, _ in _KEPT])

    def lines(name: str, kind: str) -> list[str]:
        return [line[2:] for line in (folder / f"{name}.obj").read_text().splitlines() if line[:2] == kind]

    def shape_mm(name: str) -> np.ndarray:
        return 10 * np.loadtxt(lines(name, "v "), np.float32, usecols=(0, 1, 2))[kept]

    index = json.loads((folder / "vertex_indices.json").read_bytes())
    faces = [line.split() for line in lines("generic_neutral_mesh", "f ")]
    polygons = [[int(corner.split("/")[0]) - 1 for corner in face] for face in faces]
    fans = np.array([(face[0], *pair) for face in polygons for pair in pairwise(face[1:])])
    mean = shape_mm("generic_neutral_mesh")
    return {
        "mean": mean,
        "triangles": np.searchsorted(kept, fans[np.isin(fans, kept).all(axis=1)]),
        "identity": np.array([shape_mm(f"identity{number:03}") - mean for number in range(100)]),
        "expression": np.array([shape_mm(name) - mean for name in index["expressions"]]),
        "expression_names": np.array(index["expressions"]),
        "landmarks68": np.searchsorted(kept, index["idx_to_landmark_verts"]),
        "part": np.concatenate([np.full(stop - start, part) for start, stop, part in _KEPT]),
    }


class HeadModel:
    def __init__(self, path: Path) -> None:
        try:
            stored = _read_checkout(path) if path.is_dir() else dict(np.load(path))
            self._corners = stored["landmarks68"][np.array(list(MULTI_PIE.values()))]
            mean = stored["mean"].astype(np.float32) * _TO_FACE_SPACE
            self.identity = stored["identity"] * _TO_FACE_SPACE
            self.expressions = dict(zip(stored["expression_names"], stored["expression"] * _TO_FACE_SPACE, strict=True))
            self.triangles, self.part = stored["triangles"].astype(np.int32), stored["part"]
        except (ValueError, KeyError, IndexError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise KioskError(f"{path}: not the ICT head model; give its .npz or an ICT-FaceKit checkout") from error
        self.mean = mean - self.landmarks(mean)[NOSE_TIP]
        x, y, z = self.mean.T
        self.bearing_deg = np.degrees(np.arctan2(x, AXIS_MM - z))  # around the head, 0 at the nose
        self.normals = self._normals()
        self.face = (self.part == 0) & (np.abs(self.bearing_deg) < 60) & (np.abs(y) < 85) & (self.normals[:, 2] < -0.2)
        chart = np.stack([np.radians(self.bearing_deg) * 85, y - 20], axis=-1) / _CHART_MM
        self._chart = (chart + (np.array(_CHART[::-1]) - 1) / 2).astype(np.float32)[None]

    def landmarks(self, vertices: np.ndarray) -> np.ndarray:
        return vertices[self._corners].mean(axis=1)

    def field(self, rng: np.random.Generator, sigmas_mm: dict[float, float], symmetry: float = 0) -> np.ndarray:
        """A smooth random (vertices, 3) displacement: the sum of fields of each width in mm, each with its σ."""
        chart = sum(size * smooth_noise(rng, (*_CHART, 3), width / _CHART_MM) for width, size in sigmas_mm.items())
        mirrored = np.flip(chart, axis=1) * np.array([-1, 1, 1], np.float32)
        mixed = (chart + symmetry * mirrored) / (1 + symmetry**2) ** 0.5
        return cv2.remap(mixed, self._chart, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]

    def _normals(self) -> np.ndarray:
        a, b, c = self.mean[self.triangles].transpose(1, 0, 2)
        normals = np.zeros_like(self.mean)
        np.add.at(normals, self.triangles, np.cross(b - a, c - a)[:, None])
        return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-9)
