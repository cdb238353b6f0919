"""A file that cannot be depth gets one line with its name and the cause, before it costs memory."""

import gzip
import os
import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest

from kiosk.capture.limits import MAX_FILE_BYTES, CaptureError
from kiosk.capture.read import read_capture
from kiosk.cli.main import main
from tests.capture import samples, scenes

HUGE = b"2000000000"


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def huge_png():
    whole, header = samples.FILES["a.png"], b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 16, 0, 0, 0, 0)
    return whole[:12] + header + zlib.crc32(header).to_bytes(4) + whole[33:]


def changed(name, old, new):
    assert old in samples.FILES[name]
    return samples.FILES[name].replace(old, new)


BAD = [
    ("a.png", png(np.zeros((8, 8, 3), np.uint8)), "colour picture"),
    ("a.png", png(np.zeros((8, 8, 3), np.uint16)), "colour picture"),
    ("a.png", png(np.zeros((8, 8), np.uint8)), "grey picture of 8 bits"),
    ("a.png", cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1].tobytes(), "not a PNG"),
    ("a.png", huge_png(), "60000 × 60000"),
    ("alone.png", samples.FILES["a.png"], "sidecar is missing.*alone.json or camera.json"),
    ("alone.raw", samples.FILES["a.raw"], "alone_metadata.csv is missing"),
    ("a.abs", changed("a.abs", b"16 rows", HUGE + b" rows"), "declared size"),
    ("a.abs", changed("a.abs", b"16 rows", b"8000 rows"), "cut short"),
    ("a.abs", changed("a.abs", b"16 rows", b"15 rows"), "more numbers than its header"),
    ("a.abs", changed("a.abs", b".", b","), "other than a number"),
    ("a.abs.gz", gzip.compress(samples.FILES["a.abs"] + bytes(30_000_000), 1), "far more than its header"),
    ("a.ply", changed("a.ply", b"vertex 256", b"vertex " + HUGE), "2,000,000,000 'vertex'"),
    ("a.ply", changed("a.ply", b"vertex 256", b"vertex 8000000"), "cut short"),
    ("a.ply", changed("a.ply", b"vertex 256", b"vertex -1"), "-1 'vertex'"),
    ("a.ply", scenes.ply(np.ones((9, 4))).replace(b"float z", b"float z\nproperty uchar red"), "more than its header"),
    ("a.ply", changed("a.ply", b"float z", b"float w"), "no vertices with x, y and z"),
    ("a.ply", changed("text.ply", b"\n4 0 ", b"\n4 999 "), "a vertex that the file does not have"),
    ("a.pcd", changed("a.pcd", b"POINTS 256", b"POINTS " + HUGE), "2,000,000,000 points"),
    ("a.pcd", changed("a.pcd", b"WIDTH 16", b"WIDTH " + HUGE), "declared size"),
    ("a.pcd", changed("a.pcd", b"COUNT 1", b"COUNT " + HUGE), "values a point"),
    ("a.pcd", changed("packed.pcd", (256 * 12).to_bytes(4, "little"), b"\xff" * 4), "do not have the size"),
    ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 " + HUGE + b"\n", "a vertex"),
    ("a.obj", b"\x7fELF\x02\x01", "not a Wavefront OBJ"),
    ("a.obj", b"# Vertices: 256\n# Faces: 225\n" + samples.FILES["cloud.obj"], "cut short"),
    ("a.bag", b"not a recording", "not a RealSense recording"),
    ("a.jpg", b"x", r"not a known kind of depth file \(\.png, "),
    ("a.ply", b"", "empty"),
]


@pytest.fixture
def refusal(tmp_path, capfd):
    samples.write_sidecars(tmp_path)

    def refusal(name, data, words):
        if data is not None:
            (tmp_path / name).write_bytes(data)
        with pytest.raises(CaptureError, match=words) as raised:
            read_capture(tmp_path / name)
        assert str(raised.value).startswith(f"{tmp_path / name}: ")
        assert "\n" not in str(raised.value)
        assert capfd.readouterr() == ("", "")

    return refusal


@pytest.mark.parametrize(("name", "data", "words"), BAD, ids=[f"{name} {words}" for name, _, words in BAD])
def test_the_cause_is_named_and_nothing_large_is_allocated(refusal, name, data, words):
    refusal(name, data, words)  # this once, it may import the reader
    tracemalloc.start()
    try:
        refusal(name, None, words)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", [name for name in samples.FILES if not name.endswith(".obj")])
@pytest.mark.parametrize("share", [0.3, 0.5, 0.97])
def test_a_cut_file_is_refused(refusal, name, share):
    data = samples.FILES[name]
    refusal(name, data[: int(len(data) * share)], "cut short")


@pytest.mark.parametrize("name", ["a.obj", "cloud.obj"])
def test_an_obj_that_is_cut_within_a_line_is_refused_although_it_declares_no_size(refusal, tmp_path, name):
    data = samples.FILES[name]
    middle = len(data) * 3 // 4
    for end in range(middle, middle + 70):
        if b"\n" not in data[end - 1 : end + 1]:
            refusal(name, data[:end], "cut short")
    (tmp_path / name).write_bytes(data.rstrip())
    assert read_capture(tmp_path / name).frames[0].valid.any()


def test_what_is_not_a_plain_file_of_fair_size_is_refused_unread(refusal, tmp_path):
    os.mkfifo(tmp_path / "pipe.ply")
    (tmp_path / "empty").mkdir()
    (tmp_path / "large.ply").touch()
    os.truncate(tmp_path / "large.ply", MAX_FILE_BYTES + 1)
    refusal("pipe.ply", None, "neither a file nor a folder")
    refusal("empty", None, "holds no depth file")
    refusal("large.ply", None, "larger than the limit")
    refusal("gone.png", None, "No such file")


@pytest.mark.parametrize("command", [["inspect"], ["compare", "a.png"]])
def test_the_command_line_gives_one_line_and_status_2(tmp_path, monkeypatch, capfd, command):
    samples.write_sidecars(tmp_path)
    (tmp_path / "a.png").write_bytes(samples.FILES["a.png"])
    (tmp_path / "cut.abs.gz").write_bytes(samples.FILES["a.abs.gz"][:200])
    monkeypatch.chdir(tmp_path)
    assert main([*command, "cut.abs.gz"]) == 2
    assert capfd.readouterr() == ("", "kiosk: cut.abs.gz: the file is cut short; copy it again\n")
