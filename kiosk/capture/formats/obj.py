"""Wavefront .obj, through trimesh. Materials and textures are never opened."""

import io
import re
from pathlib import Path

import numpy as np
from trimesh.exchange.obj import load_obj

from kiosk.capture.formats.words import CUT_SHORT
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import Malformed, check_count, contents
from kiosk.capture.scans.convert import from_points

GEOMETRY = re.compile(r"^[ \t]*([vf][ \t][^#\n]*)", re.MULTILINE)
TEXTURE_AND_NORMAL = re.compile(r"/\S*")
DECLARED = re.compile(r"^# (vertices|faces): (\d{1,18})$", re.MULTILINE)  # MeshLab's comments
MAX_UNUSED = 0.1


def read(path: Path) -> RangeImage:
    text = io.TextIOWrapper(io.BytesIO(contents(path)), "utf-8-sig", "replace").read().lower().replace("\\\n", " ")
    # Given only positions and faces, trimesh makes one mesh and does not split it at the texture's seams.
    lines = GEOMETRY.findall(text)
    vertices = [line for line in lines if line[0] == "v"]
    _check_whole(text, lines, len(vertices))
    geometry = TEXTURE_AND_NORMAL.sub("", "\n".join(lines)).replace("\t", " ")
    try:
        loaded = load_obj(io.StringIO(geometry), skip_materials=True, maintain_order=True)
        (mesh,) = loaded["geometry"].values() if "geometry" in loaded else [loaded]
        points = np.asarray(mesh["vertices"], np.float64).reshape(len(vertices), 3)
        faces = np.asarray(mesh.get("faces", np.empty((0, 3))), np.intp)
        triangles = np.concatenate([faces[:, [0, corner, corner + 1]] for corner in range(1, faces.shape[1] - 1)])
    except Exception:  # trimesh has no error of its own
        raise Malformed("a vertex or a face is damaged, or the file is cut short") from None
    triangles = np.where(triangles < 0, triangles + len(points), triangles)
    if text.startswith(("v", "f"), text.rfind("\n") + 1) and _stops_early(lines, points, triangles):
        raise Malformed(f"{CUT_SHORT} (if it is whole, end its last line)")
    return from_points(points, triangles)


def _check_whole(text: str, lines: list[str], vertices: int) -> None:
    """The format declares no sizes, so a cut shows only in a broken last line or in the writer's comments."""
    if vertices == 0:
        raise Malformed("it holds no vertices, so it is not a Wavefront OBJ scan")
    check_count(vertices, "vertices")
    found = {"vertices": vertices, "faces": len(lines) - vertices}
    declared = DECLARED.findall(text[:4096])
    if len(lines[-1].split()) < 4 or any(int(count) > found[kind] for kind, count in declared):
        raise Malformed(CUT_SHORT)
    if (not found["faces"] and "\nvt " in text) or text.endswith(("\nv", "\nf")):
        raise Malformed(CUT_SHORT)


def _stops_early(lines: list[str], points: np.ndarray, triangles: np.ndarray) -> bool:
    """Some whole files end without a line end. A cut one has vertices that no face uses, or a shorter last number."""
    if len(triangles):
        unused = np.isin(np.arange(len(points)), triangles, invert=True) & points.any(axis=1)
        return bool(unused.mean() > MAX_UNUSED)
    *earlier, last = (len(line.rstrip().rpartition(".")[2]) for line in lines[-200:])
    return len(set(earlier)) == 1 and last not in earlier
