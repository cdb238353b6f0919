"""`inspect`, `compare` and `simulate`, which need no daemon."""

import json

import cv2
import numpy as np
import pytest

from kiosk.capture.native import write_frame
from kiosk.cli.main import main
from kiosk.face.landmarks import NAMES
from kiosk.simulation import stage


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, who in ("ada1", "ada"), ("ada2", "ada"), ("ben", "ben"), ("room", stage.NOBODY):
        write_frame(tmp_path / f"{name}.png", stage.capture(who, len(name) + ord(name[-1]), frames=1).frames[0])


@pytest.fixture
def run(capsys):
    def run(command):
        status, (out, err) = main(command.split()), capsys.readouterr()
        return status, [json.loads(line) if "--json" in command else line for line in out.splitlines()], err

    return run


def test_inspect_gives_a_record_for_each_capture(run):
    status, (face, room), _ = run("inspect ada1.png room.png --json")
    assert (status, face["face"], face["usable"], tuple(face["landmarks"])) == (0, True, True, NAMES)
    assert face["landmarks"]["right_eye_outer"][0] < face["landmarks"]["left_eye_outer"][0]
    assert face["landmarks"]["nose_tip"] == pytest.approx([0, 0, 520], abs=12)
    assert (room["path"], room["face"], room["usable"], room["reason"]) == ("room.png", False, False, "no face")


def test_inspect_names_an_unreadable_file_and_goes_on(run):
    status, lines, err = run("inspect missing.png ada1.png")
    assert (status, len(lines), err.count("\n")) == (2, 1, 1)
    assert "missing.png" in err


def test_the_picture_shows_the_stages_and_never_replaces_a_capture(run):
    assert run("inspect ada1.png --picture stages.png")[0] == 0
    assert cv2.imread("stages.png").shape[1] > 2000
    assert run("inspect ada1.png --picture ben.png")[0] == 2
    assert cv2.imread("ben.png", cv2.IMREAD_UNCHANGED).dtype == np.uint16


@pytest.mark.parametrize(("other", "status"), [("ada2", 0), ("ben", 1), ("room", 1)])
def test_compare_answers_in_its_exit_status(run, other, status):
    got, (record,), _ = run(f"compare ada1.png {other}.png --json")
    assert (got, record["accepted"], record["score"] is None) == (status, status == 0, other == "room")


def test_a_simulated_data_set_carries_its_true_landmarks(run, shared, tmp_path):
    command = f"simulate set --head-model {shared}/faces/ict_face_model.npz --people 2 --captures 1 --frames 2"
    assert run(command)[0] == 0
    truth = json.loads((tmp_path / "set" / "landmarks.json").read_text())["person-0001/00"]
    _, (found,), _ = run("inspect set/person-0001/00 --json")
    assert found["landmarks"]["nose_tip"] == pytest.approx(truth["nose_tip"], abs=5)
    assert "not empty" in run(command)[2]
