"""A simulated face to write into files, writers for those files, and a measure of what comes back."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial import cKDTree

from kiosk.capture.frame import RangeImage
from kiosk.simulation import stage

HALF_TURNS = {"camera": (1, 1, 1), "opengl": (1, -1, -1), "y-up": (-1, -1, 1), "z-toward": (-1, 1, -1)}


@cache
def head(who="ada"):
    """A head crop, set off the camera's axis, without its background."""
    frame = stage.capture(who, seed=1, frames=1).frames[0]
    depth = frame.depth_mm[50:320, 235:425]
    return RangeImage(np.where(depth < 1200, depth, np.float32(0)), frame.camera.window(235, 50))


def cloud(frame):
    return frame.points()[frame.valid]


def mesh(frame):
    """Points, and quads that join neighbours on one surface."""
    index = np.cumsum(frame.valid).reshape(frame.valid.shape) - 1
    corners = [np.s_[:-1, :-1], np.s_[1:, :-1], np.s_[1:, 1:], np.s_[:-1, 1:]]
    depths = np.stack([frame.depth_mm[corner] for corner in corners])
    whole = (depths.min(0) > 0) & (np.ptp(depths, axis=0) < 30)
    return cloud(frame), np.stack([index[corner][whole] for corner in corners], axis=1)


def triangles(quads):
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def orthographic(frame, step_mm=1.2):
    """The grid (rows, columns, 3) that a parallel scanner would give; NaN where empty."""
    points = cloud(frame)
    x, y = np.meshgrid(*(np.arange(along.min(), along.max(), step_mm, np.float32) for along in points.T[:2]))
    z = np.full_like(x, np.median(points[:, 2]))
    depth = np.where(frame.valid, frame.depth_mm, np.float32(np.nan))
    for _ in range(8):
        z = cv2.remap(depth, *frame.camera.project(np.dstack([x, y, z])), cv2.INTER_LINEAR, borderValue=np.nan)
    return np.dstack([x, y, z])


def shape_error_mm(frame, truth):
    """How far the true face lies from the frame's surface after the best shift: large if turned, mirrored or scaled."""
    wanted, found = cloud(truth), cloud(frame)
    tip = wanted[np.argsort(wanted[:, 2])[:150]].mean(0)
    face = wanted[np.linalg.norm(wanted - tip, axis=1) < 75][::7]
    shift = np.median(found[np.argsort(found[:, 2])[: len(found) // 200]], axis=0) - tip
    tree = cKDTree(found)
    for _ in range(25):
        distances, nearest = tree.query(face + shift, distance_upper_bound=40)
        met = np.isfinite(distances)
        shift += 1.8 * (found[nearest[met]] - face[met] - shift).mean(0) if met.any() else 0
    return np.percentile(distances, 90)


def rows(table, pattern):
    return ((pattern + "\n") * len(table)) % tuple(np.ravel(table).tolist())


def ply(points, faces=(), encoding="binary_little_endian"):
    header = f"ply\nformat {encoding} 1.0\ncomment Zoë\nelement vertex {len(points)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if encoding == "ascii":
        polygons = "".join(f"{len(face)} {' '.join(map(str, face))}\n" for face in faces)
        return (header + rows(points, "%.6g %.6g %.6g") + polygons).encode()
    order = "<" if "little" in encoding else ">"
    polygons = b"".join(bytes([len(face)]) + np.asarray(face, f"{order}i4").tobytes() for face in faces)
    return header.encode() + np.asarray(points, f"{order}f4").tobytes() + polygons


def obj(points, faces=()):
    polygons = rows(np.asarray(faces) + 1, "f" + " %d/1" * len(faces[0])) if len(faces) else ""
    return (
        "mtllib gone.mtl\n" + rows(points, "v %.6f %.6f %.6f") + ("vt 0 0\n" + polygons if polygons else "")
    ).encode()


def pcd(points, encoding="binary"):
    height, width = points.shape[:2] if points.ndim == 3 else (1, len(points))
    header = "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
    header += f"WIDTH {width}\nHEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {width * height}\nDATA {encoding}\n"
    table = np.asarray(points, "<f4").reshape(-1, 3)
    return header.encode() + (rows(table, "%.7g %.7g %.7g").encode() if encoding == "ascii" else table.tobytes())


def frgc(grid):
    """`grid` is in camera space, and NaN where empty."""
    valid = np.isfinite(grid[..., 2]).ravel()
    lines = [f"{grid.shape[0]} rows", f"{grid.shape[1]} columns", "pixels (flag X Y Z):"]
    lines.append(" ".join(map(str, valid.astype(int).tolist())))
    for along in (grid * [1, -1, -1]).reshape(-1, 3).T:
        lines.append(rows(np.where(valid, along, -999999), "%.6f").replace("\n", " "))
    return "\n".join(lines).encode()


def grid(frame):
    return np.where(frame.valid[..., None], frame.points(), np.nan)


def viewer_csv(frame):
    height, width = frame.depth_mm.shape
    camera = frame.camera
    return (
        f"Frame Info: \nType,Depth\nFormat,Z16\nFrame Number,7\nTimestamp (ms),1.50\nResolution x,{width}\n"
        f"Resolution y,{height}\nBytes per pixel,2\n\nIntrinsic:,\nFx,{camera.fx:.6f}\nFy,{camera.fy:.6f}\n"
        f"PPx,{camera.cx:.6f}\nPPy,{camera.cy:.6f}\nDistorsion,Brown Conrady\n"
    )
