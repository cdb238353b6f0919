"""Through the shipped models: a face matches itself in every format, and real files are judged rightly."""

import gzip

import numpy as np
import pytest

from kiosk import Recognizer, read_capture
from kiosk.capture.frame import Capture
from kiosk.capture.native import write_frame
from tests.capture import scenes


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer()


@pytest.fixture(scope="module")
def references(recognizer):
    return [recognizer.encode(Capture((scenes.head(who),))) for who in ("ada", "dana")]


def centred(frame, signs, unit_mm):
    points, quads = scenes.mesh(frame)
    return (points - points.mean(0)) * signs / unit_mm, quads


def snapshot(path, frame):
    path.with_name(f"{path.stem}_metadata.csv").write_text(scenes.viewer_csv(frame))
    return np.rint(frame.depth_mm).astype("<u2").tobytes()


def recording(path, frame):
    pytest.importorskip("pyrealsense2", exc_type=ImportError)
    from tests.capture.software_camera import camera_of

    camera_of(frame).record(path, [np.rint(frame.depth_mm * 10)], unit_m=0.0001)


WRITERS = {
    "native.png": write_frame,
    "snapshot.raw": snapshot,
    "recording.db3": recording,
    "frame.abs": lambda _, frame: scenes.frgc(scenes.grid(frame)),
    "parallel.abs.gz": lambda _, frame: gzip.compress(scenes.frgc(scenes.orthographic(frame)), 1),
    "frame in metres.pcd": lambda _, frame: scenes.pcd(scenes.grid(frame) / 1000),
    "cloud in metres facing -z.pcd": lambda _, frame: scenes.pcd(centred(frame, (-1, -1, 1), 1000)[0]),
    "cloud facing +z.ply": lambda _, frame: scenes.ply(centred(frame, (1, -1, -1), 1)[0]),
    "mesh facing -z.ply": lambda _, frame: scenes.ply(*centred(frame, (1, 1, 1), 1)),
    "mesh in metres facing +z.obj": lambda _, frame: scenes.obj(*centred(frame, (1, -1, -1), 1000)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_face_matches_itself_and_nobody_else(recognizer, references, tmp_path, name):
    if data := WRITERS[name](tmp_path / name, scenes.head("ada")):
        (tmp_path / name).write_bytes(data)
    probe = recognizer.encode(read_capture(tmp_path / name))
    assert [recognizer.compare(reference, probe).accepted for reference in references] == [True, False]


@pytest.mark.parametrize(
    "name",
    [
        "no-face/d435-room.bag",
        "no-face/kinect-room.pcd",
        "no-face/kinect-table.pcd",
        "no-face/truedepth-flat-board.png",
        "single-faces/kinect-person-turned.pcd",
        "single-faces/scanned-head.obj",
    ],
)
def test_a_real_file_has_a_face_or_has_none(recognizer, shared, name):
    if name.endswith(".bag"):
        pytest.importorskip("pyrealsense2", exc_type=ImportError)
    frames = read_capture(shared / "real" / name).frames
    assert {recognizer.look(frame).face is not None for frame in frames} == {name.startswith("single-faces")}


def test_a_real_face_matches_itself_as_a_mesh_that_faces_the_other_way(recognizer, shared, tmp_path):
    captures = [read_capture(shared / "real/kinect2-people" / f"person-{number}/26.png") for number in (1, 2)]
    (tmp_path / "a.ply").write_bytes(scenes.ply(*centred(captures[0].frames[0], (1, -1, -1), 1000)))
    probe = recognizer.encode(read_capture(tmp_path / "a.ply"))
    assert [recognizer.compare(recognizer.encode(capture), probe).accepted for capture in captures] == [True, False]
