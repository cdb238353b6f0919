"""The same face, in every format, unit and facing, comes back with the same shape, upright and not mirrored."""

import gzip

import cv2
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from kiosk.capture.formats.frgc import write_abs
from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.mounting import flipped
from kiosk.capture.read import read_capture
from tests.capture import scenes

SAME_MM = 1.3  # the points are about 1 mm apart
every_turn = pytest.mark.parametrize("turn", scenes.HALF_TURNS.values(), ids=scenes.HALF_TURNS)


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data)
        return read_capture(tmp_path / name).frames[0]

    return read


def assert_exact(frame):
    assert scenes.cloud(frame).shape == scenes.cloud(scenes.head()).shape
    assert np.abs(scenes.cloud(frame) - scenes.cloud(scenes.head())).max() < 0.05


def assert_same(frame):
    assert scenes.shape_error_mm(frame, scenes.head()) < SAME_MM


def test_the_measure_sees_a_mirrored_turned_or_scaled_face():
    truth = scenes.head()
    larger = RangeImage(truth.depth_mm * 1.1, truth.camera)
    for wrong in (flipped(truth, True, False), flipped(truth, True, True), larger):
        assert scenes.shape_error_mm(wrong, truth) > SAME_MM


@every_turn
@pytest.mark.parametrize("unit_mm", [1, 1000])
def test_a_cloud_made_from_a_frame_gives_back_that_frame(read, turn, unit_mm):
    points = scenes.cloud(scenes.head()) * turn / unit_mm
    assert_exact(read("ordered.ply", scenes.ply(points)))
    assert_exact(read("shuffled.pcd", scenes.pcd(np.random.default_rng(0).permutation(points))))
    assert_exact(read("organised.pcd", scenes.pcd(scenes.grid(scenes.head()) * turn / unit_mm)))


@pytest.mark.parametrize("signs", [(1, 1, -1), (1, -1, 1)])
def test_left_handed_axes_are_undone_where_the_order_shows_them(read, signs):
    assert_exact(read("a.ply", scenes.ply(scenes.cloud(scenes.head()) * signs)))
    assert_exact(read("a.pcd", scenes.pcd(scenes.grid(scenes.head()) * signs)))


def test_rows_from_the_bottom_up_do_not_mirror_the_face(read):
    assert_exact(read("a.ply", scenes.ply(scenes.head().points()[::-1][scenes.head().valid[::-1]])))


@every_turn
@pytest.mark.parametrize(("unit_mm", "is_mesh"), [(1, True), (1000, False), (10, True)])
def test_a_scan_about_its_own_middle_gets_a_camera(read, turn, unit_mm, is_mesh):
    points, quads = scenes.mesh(scenes.head())
    points = (points - points.mean(0)) * turn / unit_mm
    frame = read("a.ply", scenes.ply(points, quads if is_mesh else ()))
    assert_same(frame)
    assert 600 < frame.depth_mm[frame.valid].min() < 720
    assert 1 <= 700 / frame.camera.fx <= 1.5


@pytest.mark.parametrize("offset", [(0, 0, 0), (0, 0, 1200), (300, 900, -2500)])
def test_a_thinned_cloud_with_strays_has_no_gaps(read, offset):
    rng = np.random.default_rng(0)
    points = scenes.cloud(RangeImage(cv2.medianBlur(scenes.head().depth_mm, 5), scenes.head().camera))  # no spikes
    points = np.vstack([points[rng.random(len(points)) < 0.3] + offset, rng.uniform(-30e3, 30e3, (20, 3))])
    frame = read("a.obj", scenes.obj(np.vstack([points, [[np.nan] * 3, [0] * 3]]) / 1000))
    assert scenes.shape_error_mm(frame, scenes.head()) < 1.7
    assert face_window(frame).min() > 0


@every_turn
def test_the_back_of_a_whole_head_does_not_show_through(read, turn):
    rng = np.random.default_rng(0)
    points = rng.permutation(scenes.cloud(scenes.head()))[:9000]
    skull = rng.normal(size=(20000, 3))
    skull = skull[skull[:, 2] > 0] / np.linalg.norm(skull[skull[:, 2] > 0], axis=1, keepdims=True) * [75, 110, 90]
    nose = points[points[:, 2].argmin()]
    frame = read("a.ply", scenes.ply(np.vstack([points - nose, skull + [0, -20, 120]]) * turn))  # noqa: RUF005
    assert scenes.shape_error_mm(frame, scenes.head()) < 2
    assert np.ptp(face_window(frame)) < 65


def face_window(frame):
    """The depths within 35 mm of the nearest place."""
    depth = np.where(frame.depth_mm > 300, frame.depth_mm, np.inf)
    row, column = (int(np.median(along)) for along in np.nonzero(depth <= np.sort(depth.ravel())[30]))
    reach = int(35 * frame.camera.fx / depth[row, column])
    return frame.depth_mm[row - reach : row + reach, column - reach : column + reach]


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_may_mix_triangles_and_quads(read, encoding):
    points, quads = scenes.mesh(scenes.head())
    faces = [*quads[::2].tolist(), *scenes.triangles(quads[1::2]).tolist()]
    assert_same(read("a.ply", scenes.ply(points - points.mean(0), faces, encoding)))


def test_obj_may_mix_polygons_and_count_from_the_end(read):
    points, quads = scenes.mesh(scenes.head())
    text = scenes.obj(points - points.mean(0), quads[::2]) + b"g rest\nusemtl \xe9\n"
    text += scenes.rows(scenes.triangles(quads[1::2]) - len(points), "  f\t%d//1 %d//1 %d//1 # note").encode()
    assert_same(read("a.obj", text))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("É.PLY", lambda frame: scenes.ply(scenes.cloud(frame), encoding="ascii")),
        ("É.OBJ", lambda frame: scenes.obj(scenes.cloud(frame))),
        ("É.PCD", lambda frame: scenes.pcd(scenes.grid(frame), "ascii")),
        ("É.ABS", lambda frame: scenes.frgc(scenes.grid(frame))),
    ],
)
def test_letter_case_and_line_ends_make_no_difference(read, name, write):
    assert_exact(read(name, b"\xef\xbb\xbf" + write(scenes.head()).upper().replace(b"\n", b" \r\n")))


def test_compressed_pcd_with_colour(tmp_path):
    points = scenes.cloud(scenes.head())
    coloured = np.hstack([points, np.ones((len(points), 1), np.float32)])
    PointCloud.from_xyzrgb_points(coloured).save(tmp_path / "a.pcd", Encoding.BINARY_COMPRESSED)
    assert_exact(read_capture(tmp_path / "a.pcd").frames[0])


@pytest.mark.parametrize(("step_mm", "y_sign", "back_mm"), [(1.2, 1, 900), (0.5, -1, 900), (1.2, 1, -700)])
def test_an_orthographic_abs_is_viewed_anew(read, step_mm, y_sign, back_mm):
    grid = scenes.orthographic(scenes.head(), step_mm) * [1, y_sign, 1] + [0, 0, back_mm]
    assert_same(read("a.abs.gz", gzip.compress(scenes.frgc(grid), 1)))


def test_an_abs_from_a_distorting_lens_is_viewed_anew(read):
    grid = scenes.grid(scenes.head())
    squeezed = grid[:, np.rint(np.linspace(0, 1, 400) ** 1.1 * 189).astype(int)]
    assert_same(read("a.abs", scenes.frgc(squeezed)))


@pytest.mark.parametrize("name", ["a.abs", "a.ABS.GZ"])
def test_a_written_abs_reads_back(tmp_path, name):
    write_abs(tmp_path / name, scenes.head())
    frame = read_capture(tmp_path / name).frames[0]
    assert frame.depth_mm.shape == (480, 640)
    assert_exact(frame)


def test_a_written_abs_keeps_the_middle_of_a_large_frame_in_frgcs_axes(tmp_path):
    write_abs(tmp_path / "a.abs", RangeImage(np.full((720, 1280), 900, np.float32), Camera(900, 900, 640, 360)))
    *header, flags, x, y, z = (tmp_path / "a.abs").read_text().splitlines()
    assert header == ["480 rows", "640 columns", "pixels (flag X Y Z):"]
    assert [float(line.split(maxsplit=1)[0]) for line in (flags, x, y, z)] == [1, -320, 240, -900]
