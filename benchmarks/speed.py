"""Times the face pipeline beside dlib and Open3D, on one core: `python -m benchmarks.speed`.

Each frame is timed for us and for the peer in turn, so that both meet the same load.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["OMP_NUM_THREADS"] = "1"

import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import cv2
import dlib
import numpy as np
import open3d as o3d
from skimage.data import astronaut

from benchmarks.recognition.common import encode, heading, recognizer, row, visit
from kiosk.capture.frame import Capture, RangeImage
from kiosk.face import grid
from kiosk.face.patch import cut_patch
from kiosk.face.pose import Pose
from kiosk.face.register import Fit
from kiosk.simulation.sessions import Setting, Visit

PEOPLE = 40


def howdy() -> Callable[[], object]:
    """dlib as Howdy calls it. It cannot read depth, so it gets a photograph of one face."""
    models = Path(find_spec("face_recognition_models").origin).parent / "models"
    detect = dlib.get_frontal_face_detector()
    place = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    network = dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat"))
    colour = cv2.resize(astronaut()[:288, 30:414], (427, 320))
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    return lambda: network.compute_face_descriptor(colour, place(colour, detect(grey, 1)[0]), 1)


def our_registration(frame: RangeImage, start: Pose) -> Pose:
    registrar, patch = recognizer().finder.registrar, cut_patch(frame, start)
    pose = registrar.fit(patch, Fit(start)).pose
    registrar.surface(patch, pose)
    return pose


def open3d_registration(image: RangeImage, start: Pose) -> Pose:
    """Point-to-plane ICP and the same rays. It is given the patch already cut out and cleaned, for free."""
    reference, pipeline = recognizer().finder.registrar.reference, o3d.pipelines.registration
    points, valid = image.points().reshape(-1, 3), image.valid.ravel()
    scan = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(start.to_face(points[valid][::8]).astype(float)))
    model = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(reference.points_mm[reference.inside].astype(float)))
    model.normals = o3d.utility.Vector3dVector(reference.normals[reference.inside].astype(float))
    motion = pipeline.registration_icp(scan, model, 10, np.eye(4), pipeline.TransformationEstimationPointToPlane())
    back = np.linalg.inv(motion.transformation)
    pose = Pose(start.rotation @ back[:3, :3], start.to_camera(back[:3, 3]))
    rows, columns = image.depth_mm.shape
    corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    triangles = np.concatenate([corners + np.array(steps) for steps in ([0, 1, columns], [1, columns + 1, columns])])
    scene = o3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(pose.to_face(points).astype("f4"), triangles[valid[triangles].all(axis=1)].astype("u4"))
    scene.cast_rays(np.concatenate(grid.rays(), axis=-1), nthreads=1)
    return pose


def timed(work: Callable, *arguments: object) -> tuple[float, object]:
    start = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - start) * 1000, result


def measure(seen: Visit, large: Visit, peer: Callable[[], object], rng: np.random.Generator) -> dict[str, float]:
    (first, second), truth, ours = seen.capture.frames, seen.poses[0], recognizer()
    times = {"dlib": timed(peer)[0], "cold": timed(encode, Capture((first,)))[0]}
    times["large"] = timed(encode, large.capture)[0]
    times["tracked"] = timed(ours.look, second, ours.look(first).face)[0]
    start, marks = truth.moved(rng.normal(0, 0.08, 3), rng.normal(0, 3, 3)), seen.landmarks_mm
    for name, work, image in [
        ("ours", our_registration, first),
        ("open3d", open3d_registration, cut_patch(first, start).image),
    ]:
        times[name], pose = timed(work, image, start)
        times[f"{name} error"] = np.linalg.norm(pose.to_camera(marks) - truth.to_camera(marks), axis=1).mean()
    return times


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peer, rng = howdy(), np.random.default_rng(0)
    visits = [
        (visit("d435", Setting(2, window_mm=None), person), visit("d415", Setting(window_mm=None), person))
        for person in range(50_000, 50_000 + PEOPLE)
    ]
    runs = [measure(*pair, peer, rng) for pair in visits * 3][PEOPLE:]
    ms = {name: np.median([run[name] for run in runs]) for name in runs[0]}
    heading("Work", "Ours", "Peer", "Ratio")
    for name, ours, theirs, ratio in [
        ("One 848×480 frame to a template, from cold", "cold", "dlib", f"{ms['dlib'] / ms['cold']:.1f}× faster"),
        ("The same at 1280×720", "large", None, f"{ms['large'] / ms['cold']:.2f}× the above"),
        ("A tracked frame", "tracked", None, f"{ms['tracked'] / ms['cold']:.2f}× a cold one"),
        ("Registration and ray casting", "ours", "open3d", f"{ms['open3d'] / ms['ours']:.1f}× faster"),
    ]:
        row([name, f"{ms[ours]:.1f} ms", f"{theirs}: {ms[theirs]:.1f} ms" if theirs else "", ratio])
    row(["Its alignment error", f"{ms['ours error']:.2f} mm", f"open3d: {ms['open3d error']:.2f} mm", ""])


if __name__ == "__main__":
    main()
