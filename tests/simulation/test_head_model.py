import json

import numpy as np
import pytest

from kiosk.errors import KioskError
from kiosk.simulation.head_model import HeadModel

UPSTREAM = np.r_[0:13294, 17607:18679, 19814:20884, 21451:22221, 23021:23791]


def test_a_checkout_gives_the_same_model_as_the_packed_form(shared, studio, tmp_path):
    packed, folder = np.load(shared / "faces" / "ict_face_model.npz"), tmp_path / "FaceXModel"
    folder.mkdir()

    def write(name, offsets_mm, faces=""):
        vertices = np.zeros((UPSTREAM[-1] + 9, 3))
        vertices[UPSTREAM] = (packed["mean"] + offsets_mm) / 10
        (folder / f"{name}.obj").write_text("".join(f"v {x:f} {y:f} {z:f}\n" for x, y, z in vertices) + faces)

    faces = "".join(f"f {a}/1 {b}/1 {c}/1\n" for a, b, c in UPSTREAM[packed["triangles"]] + 1)
    write("generic_neutral_mesh", 0, "vt 0 0\n" + faces + "f 14001/1 14002/1 14003/1 14004/1\n")
    write("identity000", packed["identity"][0])
    for number in range(1, 100):
        (folder / f"identity{number:03}.obj").symlink_to("identity000.obj")
    name = str(packed["expression_names"][0])
    write(name, packed["expression"][0])
    index = {"expressions": [name], "idx_to_landmark_verts": UPSTREAM[packed["landmarks68"]].tolist()}
    (folder / "vertex_indices.json").write_text(json.dumps(index))

    model, expected = HeadModel(tmp_path), studio.model
    assert np.array_equal(model.triangles, expected.triangles)
    assert np.array_equal(model.part, expected.part)
    for ours, theirs in [
        (model.mean, expected.mean),
        (model.identity[0], expected.identity[0]),
        (model.expressions[name], expected.expressions[name]),
    ]:
        assert np.abs(ours - theirs).max() < 0.001


def test_another_file_is_named_as_the_wrong_one(tmp_path):
    (path := tmp_path / "notes.npz").write_text("not a model")
    with pytest.raises(KioskError, match=r"notes\.npz: not the ICT head model"):
        HeadModel(path)
