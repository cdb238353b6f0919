"""Each file reader, at a usual size and at ten times that.

    python -m benchmarks.readers [WORD]

The files hold a simulated person, and are in the page cache. Times are the best of a few reads, in processor time
with child processes, so imports are left out, except for the one that each recording pays for. WORD picks rows.
"""

import argparse
import gzip
import os
import resource
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import cv2
import numpy as np
from pypcd4 import Encoding, PointCloud

from kiosk.capture.frame import RangeImage
from kiosk.capture.native import write_frame
from kiosk.capture.read import read_capture
from kiosk.simulation import stage
from tests.capture import scenes

BURST = 30


def enlarged(frame: RangeImage, zoom: float) -> RangeImage:
    depth_mm = cv2.resize(frame.depth_mm, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    depth_mm += (depth_mm > 0) * np.random.default_rng(0).normal(0, 0.1, depth_mm.shape).astype(np.float32)
    return RangeImage(depth_mm, frame.camera.window(0, 0, 1 / zoom, 1 / zoom))


@cache
def room(times: int) -> RangeImage:
    """640 × 480 with a return at nearly every pixel, which is the most work for a reader."""
    frame = stage.capture("ada", seed=1, frames=1).frames[0]
    return enlarged(RangeImage(frame.depth_mm[:, 80:560], frame.camera.window(80, 0)), 4 / 3 * times**0.5)


@cache
def head(times: int) -> tuple[np.ndarray, np.ndarray]:
    """50,000 vertices about their own middle, so that the facing must be found and the scan drawn."""
    points, quads = scenes.mesh(enlarged(scenes.head(), (times * 50_000 / scenes.head().valid.sum()) ** 0.5))
    return (points - points.mean(0)) * [1, -1, -1], scenes.triangles(quads)


def parallel_scan(times: int) -> np.ndarray:
    grid = scenes.orthographic(scenes.head(), 0.75 / times**0.5)
    rows, columns = room(times).depth_mm.shape
    return np.pad(grid, ((0, rows), (0, columns), (0, 0)), constant_values=np.nan)[:rows, :columns]


def snapshot(path: Path, times: int) -> bytes:
    path.with_name(f"{path.stem}_metadata.csv").write_text(scenes.viewer_csv(room(times)))
    return room(times).depth_mm.astype("<u2").tobytes()


def packed_pcd(path: Path, times: int) -> None:
    PointCloud.from_xyz_points(scenes.cloud(room(times))).save(path, Encoding.BINARY_COMPRESSED)


def burst(folder: Path, times: int) -> None:
    folder.mkdir()
    write_frame(folder / "0.png", room(1))
    (folder / "0.json").rename(folder / "camera.json")
    for number in range(1, BURST * times):
        (folder / f"{number}.png").hardlink_to(folder / "0.png")


def recording(path: Path, times: int) -> None:
    from tests.capture.software_camera import camera_of

    camera_of(room(1)).record(path, [room(1).depth_mm] * BURST * times)


# What is read, its usual size, the file's ending, and a function that writes the file or gives its bytes.
CASES: list[tuple[str, str, str, Callable[[Path, int], bytes | None]]] = [
    ("native PNG", "640×480", ".png", lambda path, times: write_frame(path, room(times))),
    ("Viewer `.raw`", "640×480", ".raw", snapshot),
    ("`.abs`", "640×480", ".abs", lambda _, times: scenes.frgc(scenes.grid(room(times)))),
    ("`.abs.gz`", "640×480", ".abs.gz", lambda _, times: gzip.compress(scenes.frgc(scenes.grid(room(times))), 1)),
    ("`.abs` that fits no pinhole", "640×480", ".abs", lambda _, times: scenes.frgc(parallel_scan(times))),
    ("`.pcd` frame, binary", "640×480", ".pcd", lambda _, times: scenes.pcd(scenes.grid(room(times)))),
    ("`.pcd` frame, text", "640×480", ".pcd", lambda _, times: scenes.pcd(scenes.grid(room(times)), "ascii")),
    ("`.pcd` cloud of a frame, compressed", "640×480", ".pcd", packed_pcd),
    ("`.ply` cloud, binary", "50,000 points", ".ply", lambda _, times: scenes.ply(head(times)[0])),
    ("`.ply` mesh, binary", "50,000 points", ".ply", lambda _, times: scenes.ply(*head(times))),
    ("`.ply` mesh, text", "50,000 points", ".ply", lambda _, times: scenes.ply(*head(times), "ascii")),
    ("`.obj` mesh", "50,000 points", ".obj", lambda _, times: scenes.obj(*head(times))),
    ("folder of PNGs", f"{BURST} frames", "", burst),
    ("`.db3` recording", f"{BURST} frames", ".db3", recording),
]


def processor_s() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def read_ms(ending: str, write: Callable[[Path, int], bytes | None], times: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path, spent_s = Path(folder, f"capture{ending}"), []
        if data := write(path, times):
            path.write_bytes(data)
        for _ in range(5 if times == 1 else 2):
            started = processor_s()
            read_capture(path)
            spent_s.append(processor_s() - started)
    return 1000 * min(spent_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("word", nargs="?", default="", metavar="WORD")
    word = parser.parse_args().word
    print("| File | Usual size | Time | At ten times the size |\n|---|---|---|---|")
    for name, size, ending, write in CASES:
        if word in name:
            usual_ms, large_ms = (read_ms(ending, write, times) for times in (1, 10))
            print(f"| {name} | {size} | {usual_ms:,.1f} ms | {large_ms:,.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
