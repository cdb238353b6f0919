"""The native PNG, the Viewer's .raw, and folders of them."""

import json
import unicodedata

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.limits import MAX_BURST_FRAMES, CaptureError
from kiosk.capture.mounting import upright
from kiosk.capture.native import write_frame
from kiosk.capture.read import read_capture
from tests.capture import scenes

COUNTS = np.arange(500, 512, dtype=np.uint16).reshape(3, 4)
FRAME = RangeImage(COUNTS.astype(np.float32), Camera(425.5, 426.25, 1.5, 1.0))
FIELDS = {"fx": 425.5, "fy": 426.25, "cx": 1.5, "cy": 1, "depth_unit_mm": 1}
CSV = scenes.viewer_csv(FRAME)


def write_png(path, counts=COUNTS):
    path.write_bytes(cv2.imencode(".png", counts)[1].tobytes())
    return path


def assert_is_the_frame(path, unit_mm=1):
    (frame,) = read_capture(path).frames
    assert frame.camera == FRAME.camera
    assert frame.depth_mm.dtype == np.float32
    assert frame.depth_mm == pytest.approx(COUNTS * unit_mm)


@given(st.floats(100, 60_000), st.integers(1, 40), st.integers(1, 40))
def test_a_written_frame_reads_back_to_half_its_unit(tmp_path_factory, farthest_mm, rows, columns):
    rng, path = np.random.default_rng(rows), tmp_path_factory.mktemp("native") / "a.png"
    depth_mm = (rng.uniform(50, farthest_mm, (rows, columns)) * (rng.random((rows, columns)) > 0.2)).astype(np.float32)
    write_frame(path, RangeImage(depth_mm, FRAME.camera))
    (frame,) = read_capture(path).frames
    assert (frame.valid == (depth_mm > 0)).all()
    assert np.abs(frame.depth_mm - depth_mm).max() <= max(0.03, farthest_mm / 65535 * 1.05)


@pytest.mark.parametrize(
    "sidecar",
    [
        json.dumps(FIELDS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(FIELDS).encode("utf-16"),
        json.dumps({key.upper(): str(value) for key, value in FIELDS.items()} | {"note": "Zoë"}).encode(),
    ],
)
def test_a_sidecar_may_come_from_windows(tmp_path, sidecar):
    (tmp_path / unicodedata.normalize("NFD", "ZOË.JSON")).write_bytes(sidecar)
    assert_is_the_frame(write_png(tmp_path / "Zoë.Png"))


def test_a_frames_own_sidecar_outranks_the_folders(tmp_path):
    (tmp_path / "Camera.json").write_text(json.dumps(FIELDS | {"depth_unit_mm": 0.125}))
    assert_is_the_frame(write_png(tmp_path / "a.png"), 0.125)
    (tmp_path / "a.json").write_text(json.dumps(FIELDS))
    assert_is_the_frame(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("sidecar", "words"),
    [
        ("{'fx': 1}", "not JSON"),
        ("[]", "expected an object"),
        (json.dumps({"fx": 425, "fy": 425, "cx": 1, "cy": 1}), "missing.*depth_unit_mm"),
        (json.dumps(FIELDS | {"fx": 0}), "fx"),
        (json.dumps(FIELDS | {"fx": 42.55}), r"fx \(42.55\) and fy \(426.25\) differ"),
        (json.dumps(FIELDS | {"cy": float("nan")}), "cy"),
        (json.dumps(FIELDS | {"depth_unit_mm": 0.001}), "depth_unit_mm"),
    ],
)
def test_a_wrong_sidecar_is_named_with_its_fault(tmp_path, sidecar, words):
    (tmp_path / "a.json").write_text(sidecar)
    with pytest.raises(CaptureError, match=rf"a\.png: its sidecar a\.json .*{words}"):
        read_capture(write_png(tmp_path / "a.png"))


def test_a_burst_is_in_name_order_without_the_clutter(tmp_path):
    (tmp_path / "camera.json").write_text(json.dumps(FIELDS))
    for number in (10, 9, 100):
        write_png(tmp_path / f"frame {number}.PNG", COUNTS * 0 + number)
    for clutter in ("._frame 9.PNG", "Thumbs.db", "notes.txt"):
        (tmp_path / clutter).write_text("x")
    assert [frame.depth_mm[0, 0] for frame in read_capture(tmp_path).frames] == [9, 10, 100]


def test_a_long_burst_keeps_its_start(tmp_path):
    (tmp_path / "camera.json").write_text(json.dumps(FIELDS))
    for number in range(MAX_BURST_FRAMES + 1):
        write_png(tmp_path / f"{number}.png", COUNTS * 0 + number)
    assert [frame.depth_mm[0, 0] for frame in read_capture(tmp_path).frames] == list(range(MAX_BURST_FRAMES))


@pytest.fixture
def snapshot(tmp_path):
    def snapshot(csv):
        (tmp_path / "zoë_depth_METADATA.csv").write_bytes(csv if isinstance(csv, bytes) else csv.encode())
        (tmp_path / "Zoë_Depth.RAW").write_bytes(COUNTS.astype("<u2").tobytes())
        write_png(tmp_path / "Zoë_Depth.png", np.zeros((3, 4, 3), np.uint8))
        return tmp_path / "Zoë_Depth.RAW"

    return snapshot


@pytest.mark.parametrize(
    "csv",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").upper(),
        CSV.replace("\n", ",,a note\n"),
        "".join('"' + line.replace(",", '","').replace(".", ",") + '",,\n' for line in CSV.splitlines()),
    ],
)
def test_the_viewers_snapshot_reads_as_a_file_or_a_folder_even_after_a_spreadsheet(snapshot, csv):
    assert_is_the_frame(snapshot(csv))
    assert_is_the_frame(snapshot(csv).parent)


def test_a_row_may_give_the_unit_that_the_viewer_leaves_out(snapshot):
    assert_is_the_frame(snapshot(CSV + "Depth unit mm,0.1\n"), 0.1)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Z16", "Y16", "colour or infrared"),
        ("Fx,425.500000", "", "no row for Fx"),
        ("425.500000", "n/a", "Fx is 'n/a'"),
        ("x,4", "x,2", "belongs to another file"),
        ("x,4", "x,4000000000", "declared size"),
    ],
)
def test_a_wrong_snapshot_is_named_with_its_fault(snapshot, old, new, words):
    with pytest.raises(CaptureError, match=rf"Depth\.RAW: .*{words}"):
        read_capture(snapshot(CSV.replace(old, new)))


@pytest.mark.parametrize(("turn_deg", "x_from", "y_from"), [(90, "-y", "x"), (180, "-x", "-y"), (270, "y", "-x")])
def test_turning_a_frame_upright_turns_its_points_rigidly(turn_deg, x_from, y_from):
    x, y, z = np.moveaxis(np.rot90(FRAME.points(), -turn_deg // 90), -1, 0)
    axes = {"x": x, "-x": -x, "y": y, "-y": -y}
    assert upright(FRAME, turn_deg).points() == pytest.approx(np.dstack([axes[x_from], axes[y_from], z]), abs=1e-4)
