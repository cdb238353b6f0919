"""A picture of each stage that a capture passes through."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.errors import KioskError
from kiosk.evaluation.inspection import Inspection
from kiosk.face.reference import Reference

_HEIGHT, _CAPTION = 360, 28
_MARK = (80, 220, 60)


def write_stages(path: Path, inspection: Inspection, reference: Reference) -> None:
    if path.suffix.lower() != ".png":
        raise KioskError(f"{path}: the picture is a PNG; end its name with .png")
    if path.exists() and (there := cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) is not None and there.itemsize > 1:
        raise KioskError(f"{path}: holds depth, and would be overwritten; choose another name")
    panels = [_captioned(image, caption) for image, caption in _panels(inspection, reference)]
    path.write_bytes(cv2.imencode(".png", np.hstack(panels))[1].tobytes())


def _panels(inspection: Inspection, reference: Reference) -> Iterator[tuple[np.ndarray, str]]:
    frame, face = _lit(inspection.frame), inspection.face
    if face:
        box = (np.array(face.box) * _HEIGHT / len(inspection.frame.depth_mm)).astype(int).tolist()
        cv2.rectangle(frame, box[:2], box[2:], _MARK, 2)
    yield frame, f"1 Frame: {(inspection.reason or 'usable').split(';')[0]}"
    if not face:
        return
    patch = _lit(face.patch)
    yield patch.copy(), "2 Cut out, cleaned, filled"
    pixels = (np.array(face.patch.camera.project(face.landmarks_mm)).T + 0.5) * _HEIGHT / len(face.patch.depth_mm)
    for pixel in pixels.astype(int).tolist():
        cv2.circle(patch, pixel, 3, _MARK, -1, cv2.LINE_AA)
    yield patch, "3 Landmarks"
    heights, weights = face.surface.heights_mm, face.surface.weights
    registered = reference.points_mm + heights[..., None] * reference.normals
    yield _panel(_shade(registered) * (weights > 0)), "4 Registered and ray-cast"
    colours = cv2.applyColorMap((128 + 12.7 * heights).clip(0, 255).astype(np.uint8), cv2.COLORMAP_TURBO)
    yield _panel(colours * (weights[..., None] > 0)), "5 Above the mean face: -10 to 10 mm"
    yield _panel(255 * weights), "6 Weight of each ray"


def _shade(points_mm: np.ndarray) -> np.ndarray:
    normals = np.cross(*np.gradient(np.pad(points_mm, [(1, 1), (1, 1), (0, 0)], "edge"), axis=(0, 1)))[1:-1, 1:-1]
    return 255 * (normals @ [-0.3, -0.4, -0.866] / np.linalg.norm(normals, axis=-1).clip(1e-9)).clip(0, 1)


def _lit(image: RangeImage) -> np.ndarray:
    return _panel(_shade(image.points()) * image.valid)


def _panel(image: np.ndarray) -> np.ndarray:
    width = max(1, min(round(image.shape[1] * _HEIGHT / len(image)), 8 * _HEIGHT))
    scaled = cv2.resize(image.astype(np.uint8), (width, _HEIGHT), interpolation=cv2.INTER_AREA)
    return scaled if scaled.ndim == 3 else cv2.cvtColor(scaled, cv2.COLOR_GRAY2BGR)


def _captioned(image: np.ndarray, caption: str) -> np.ndarray:
    framed = cv2.copyMakeBorder(image, _CAPTION, 4, 4, 4, cv2.BORDER_CONSTANT, value=(30, 30, 30))
    return cv2.putText(framed, caption, (6, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
