"""Whatever is done to a file or to the frame stream, it gives a sound frame or a one-line refusal, and says nothing.

`KIOSK_FUZZ_ROUNDS=1000 pytest tests/capture/test_fuzz.py` searches further. What it has found is kept below.
"""

import io
import os
import random
import re

import numpy as np
import pytest

from kiosk.capture.limits import MAX_DEPTH_MM, CaptureError, Malformed
from kiosk.capture.read import read_capture
from kiosk.capture.state import SensorState, Status
from kiosk.capture.stream import read_messages, write_message
from tests.capture import samples, scenes

pytestmark = pytest.mark.filterwarnings("error")

ROUNDS = int(os.environ.get("KIOSK_FUZZ_ROUNDS", 40))
NUMBERS = [b"0", b"1", b"-1", b"3", b"255", b"65536", b"99999999", b"9" * 30, b"1e-30", b"1e39", b"1e999", b"nan"]
WORDS = [b"", b"\n", b"x", b"list", b"double", b"uchar", b"ascii", b"binary", b"F", b"U", b"f", b"v", b"null", b"\xff"]
OWNERS = {"a.json": "a.png", "a_metadata.csv": "a.raw"}


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(min(len(data), rng.choice([200, len(data)])) + 1)  # headers get half of the changes
        word = re.compile(rb"[\w.-]+|$").search(data, at)
        start, end, new = rng.choice(
            [
                (at, at + 1, rng.randbytes(1)),
                (at, at + 4, rng.choice([b"\xff" * 4, b"\0" * 4, b"\xff\xff\x7f\x7f"])),
                (at, at + rng.choice([1, 30, len(data)]), b""),
                (at, at, data[at : at + rng.randrange(60)]),
                (*word.span(), rng.choice(NUMBERS)),
                (*word.span(), rng.choice(NUMBERS + WORDS)),
            ]
        )
        data = data[:start] + new + data[end:]
    return data


def assert_sound(frame):
    assert frame.depth_mm.dtype == np.float32
    assert frame.depth_mm.ndim == 2
    assert 0 <= frame.depth_mm.min() <= frame.depth_mm.max() < MAX_DEPTH_MM
    assert np.isfinite(list(vars(frame.camera).values())).all()
    assert min(frame.camera.fx, frame.camera.fy) > 0


def assert_read_or_refused(path):
    try:
        assert_sound(read_capture(path).frames[0])
    except CaptureError as error:
        assert str(error).isprintable()
        assert len(str(error)) < len(str(path)) + 250


@pytest.mark.parametrize("name", [*samples.FILES, *samples.SIDECARS])
def test_a_damaged_file(tmp_path, capfd, name):
    samples.write_sidecars(tmp_path)
    owner = OWNERS.get(name, name)
    (tmp_path / owner).write_bytes(samples.FILES[owner])
    assert read_capture(tmp_path / owner).frames[0].valid.any()
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(mutated((samples.FILES | samples.SIDECARS)[name], random.Random(seed)))
        assert_read_or_refused(tmp_path / owner)
    assert capfd.readouterr() == ("", "")


def odd_grid(rng):
    """Points as no scanner gives them: flat, in a line, all alike, tiny, vast, or with wild values among them."""
    shape = (*rng.choice([2, 3, 9, 70], 2), 3)
    grid = np.moveaxis(np.indices(shape[:2])[[1, 0, 0]], 0, -1) * rng.choice([0, 1, 1, -1], 3)
    grid = grid + rng.normal(size=shape) * rng.choice([0, 0, 1e-3, 1, 100], 3) + rng.choice([0, 0, 500, -500, 1e7], 3)
    grid *= rng.choice([1e-42, 1e-9, 1e-3, 1, 1, 1e3, 1e6], rng.choice([1, 1, 3]))
    grid[rng.random(shape) < rng.choice([0, 0.02, 0.9])] = rng.choice([0, np.nan, np.inf, 9e7, -1e-40])
    return grid


def test_a_whole_file_of_odd_geometry(tmp_path, capfd):
    for seed in range(2 * ROUNDS):
        rng = np.random.default_rng(seed)
        points = (grid := odd_grid(rng)).reshape(-1, 3)
        name, data = "a.pcd", scenes.pcd(grid)
        if seed % 3:
            name, data = "a.ply", scenes.ply(points, rng.integers(len(points), size=(9, 3)) if seed % 3 == 1 else ())
        (tmp_path / name).write_bytes(data)
        assert_read_or_refused(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def test_a_damaged_frame_stream():
    stream = io.BytesIO()
    for message in (samples.FRAME, Status(SensorState.OK, "a camera"), samples.FRAME):
        write_message(stream, message)
    whole = stream.getvalue().replace(b'"pixels"', b'"distortion":[0.1,0.2],"pixels"', 1)
    for seed in range(10 * ROUNDS):
        try:
            for message in read_messages(io.BytesIO(mutated(whole, random.Random(seed)))):
                if isinstance(message, Status):
                    assert message.detail.isprintable()
                else:
                    assert_sound(message[0].frame(message[1]))
        except Malformed as error:
            assert str(error).isprintable()


def test_a_grid_whose_steps_are_nearly_zero(tmp_path):
    (tmp_path / "a.pcd").write_bytes(scenes.pcd(scenes.grid(samples.FRAME) * [1e-42, 1, 1]))
    assert_read_or_refused(tmp_path / "a.pcd")
