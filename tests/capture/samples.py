"""One small, whole file of each kind that we parse."""

import gzip
import io
import json

import cv2
import numpy as np
from pypcd4 import Encoding, PointCloud

from kiosk.capture.frame import Camera, RangeImage
from tests.capture import scenes

FRAME = RangeImage(500 + np.indices((16, 16), np.float32).prod(axis=0) % 7, Camera(400, 400, 8, 8))
_points, _quads = scenes.mesh(FRAME)
_counts = FRAME.depth_mm.astype("<u2")


def _packed_pcd():
    file = io.BytesIO()
    PointCloud.from_xyz_points(_points).save(file, Encoding.BINARY_COMPRESSED)
    return file.getvalue()


FILES = {
    "a.png": cv2.imencode(".png", _counts)[1].tobytes(),
    "a.raw": _counts.tobytes(),
    "a.abs": scenes.frgc(scenes.grid(FRAME)),
    "a.abs.gz": gzip.compress(scenes.frgc(scenes.grid(FRAME)), mtime=0),
    "a.ply": scenes.ply(_points - _points.mean(0), [*_quads[1:], *scenes.triangles(_quads[:1])]),
    "text.ply": scenes.ply(_points, _quads, "ascii"),
    "a.obj": scenes.obj(_points, _quads),
    "cloud.obj": scenes.obj(_points),
    "a.pcd": scenes.pcd(scenes.grid(FRAME)),
    "text.pcd": scenes.pcd(_points, "ascii"),
    "packed.pcd": _packed_pcd(),
}
SIDECARS = {
    "a.json": json.dumps({"fx": 400, "fy": 400, "cx": 8, "cy": 8, "depth_unit_mm": 1}).encode(),
    "a_metadata.csv": scenes.viewer_csv(FRAME).encode(),
}


def write_sidecars(folder):
    for name, data in SIDECARS.items():
        (folder / name).write_bytes(data)
