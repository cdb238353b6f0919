"""`kiosk evaluate` and `kiosk train`, on the stage's people."""

import csv
import gzip
import json
import re
import shutil

import numpy as np
import pytest

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.native import write_frame
from kiosk.cli.main import main
from kiosk.graphs import ModelFolder
from kiosk.simulation import stage

VISITS = 4
WALL = RangeImage(np.full((120, 160), 900, np.float32), Camera(140, 140, 80, 60))


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Seven people, one of whom once left before the capture."""
    root = tmp_path_factory.mktemp("<people>")
    for who in stage.PEOPLE[:7]:
        (root / who).mkdir()
        for visit in range(VISITS):
            write_frame(root / who / f"{visit}.png", stage.capture(who, visit, frames=1).frames[0])
    write_frame(root / "ada" / "3.png", WALL)
    return root


@pytest.fixture
def pair(people, tmp_path):
    for who in "ben", "chidi":
        shutil.copytree(people / who, tmp_path / "pair" / who)
    return tmp_path / "pair"


@pytest.fixture
def kiosk(capsys):
    def run(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("matcher", ["default", "dct", "lgt"])
def test_the_csv_has_every_pair_and_says_what_compare_says(kiosk, people, tmp_path, matcher):
    status, out, err = kiosk(
        "evaluate", people, "--matcher", matcher, "--jobs", 1, "--scores", tmp_path / "s.csv", "--json"
    )
    figures, rows = json.loads(out), list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert (status, figures["captures"], figures["people"], len(rows)) == (0, 28, 7, 28 * 27 // 2)
    assert "28 of 28" in err
    assert figures["failure_reasons"]["no face"] == 1
    assert figures["verification"]["fmr"]["count"] == 0
    assert figures["closed_set"]["rank_1"]["value"] > 0.5
    assert {(row["score"], row["accepted"]) for row in rows if "ada/3.png" in row.values()} == {("", "0")}
    for genuine in "01":
        row = next(row for row in rows if row["genuine"] == genuine and row["score"])
        said = json.loads(kiosk("compare", people / row["a"], people / row["b"], "--matcher", matcher, "--json")[1])
        assert said["score"] == pytest.approx(float(row["score"]), abs=1e-2)
        assert said["accepted"] == (row["accepted"] == "1")


def test_the_report_stands_alone_and_keeps_names_as_text(kiosk, people, tmp_path):
    status, out, _ = kiosk("evaluate", people, "--jobs", 1, "--report", tmp_path / "r.html", "--gallery-size", 5)
    page = (tmp_path / "r.html").read_text()
    assert status == 0
    assert "gallery of 5" in out
    assert page.count("<svg") == 3
    assert "&lt;people&gt;" in page
    assert "ada/3.png" in page
    assert not re.search(r"<people>|<script|https?:|src=|href=|\bnan\b", page)


def test_two_processes_give_the_figures_of_one(kiosk, pair):
    assert kiosk("evaluate", pair, "--json", "--jobs", 2)[:2] == kiosk("evaluate", pair, "--json", "--jobs", 1)[:2]


def test_frgcs_own_layout_gives_cross_semester_pairs(kiosk, tmp_path):
    for subject, who in enumerate(stage.PEOPLE[:2], 4201):
        for session, semester in enumerate(["Fall2003", "Spring2004"]):
            frame = stage.capture(who, session, frames=1).frames[0]
            points = frame.points()[60:320, 190:450] * [1, -1, -1]
            valid = (points[..., 2] < 0) & (points[..., 2] > -1000)
            planes = [valid.astype(int), *np.where(valid, np.moveaxis(points, -1, 0), -999999).round(2)]
            lines = [
                "260 rows",
                "260 columns",
                "pixels (flag X Y Z):",
                *(" ".join(map(str, p.ravel().tolist())) for p in planes),
            ]
            path = tmp_path / "nd1" / f"{semester}range" / f"{subject:05}d{session}.abs.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress("\n".join(lines).encode(), 1))
    figures = json.loads(kiosk("evaluate", tmp_path, "--matcher", "lgt", "--cross-semester", "--json")[1])
    assert (figures["verification"]["genuine_pairs"], figures["verification"]["impostor_pairs"]) == (2, 2)
    assert figures["closed_set"]["rank_1"]["value"] == 1


def test_an_unreadable_file_stops_the_run_unless_told_to_skip_it(kiosk, pair):
    (pair / "ben" / "0.png").write_bytes(b"junk")
    status, _, err = kiosk("evaluate", pair)
    assert (status, err.count("\n")) == (2, 1)
    assert "0.png" in err
    status, out, _ = kiosk("evaluate", pair, "--skip-unreadable")
    assert status == 0
    assert "Not acquired (1): unreadable" in out


def test_a_set_with_no_face_is_reported_and_exits_1(kiosk, tmp_path):
    for name in "a/1.png", "a/2.png", "b/1.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_frame(tmp_path / name, WALL)
    status, out, _ = kiosk("evaluate", tmp_path, "--report", tmp_path / "r.html")
    assert status == 1
    assert "Not acquired (3): no face" in out


def test_train_makes_a_folder_that_the_commands_accept(kiosk, people, pair, tmp_path):
    status, out, _ = kiosk("train", people, "--into", tmp_path / "own", "--jobs", 1, "--json")
    assert (status, json.loads(out)["failures"]["ada/3.png"]) == (0, "no face")
    own, shipped = ModelFolder(tmp_path / "own"), ModelFolder()
    changed = {name for name in shipped.hashes if own.read(name) != shipped.read(name)}
    assert changed - {"papers-thresholds.json", "dct.onnx"} == {"dct-base.npz", "lgt.onnx"}
    before, after = (json.loads(folder.read("papers-thresholds.json")) for folder in (shipped, own))
    assert all(after[name] >= before[name] for name in before)  # seven people cannot justify a lower one

    assert kiosk("inspect", pair / "ben" / "0.png", "--models", own.path)[0] == 0
    assert (
        kiosk("compare", pair / "ben" / "0.png", pair / "chidi" / "0.png", "--matcher", "lgt", "--models", own.path)[0]
        == 1
    )
    figures = json.loads(kiosk("evaluate", pair, "--matcher", "lgt", "--models", own.path, "--json")[1])
    assert figures["closed_set"]["rank_1"]["value"] == 1


def test_train_overwrites_nothing_and_leaves_nothing_when_it_fails(kiosk, people, pair, tmp_path):
    broken = shutil.copytree(people, tmp_path / "broken")
    (broken / "ada" / "0.png").write_bytes(b"junk")
    for dataset, into, cause in (
        (people, pair, "not an empty folder"),
        (pair, "new", "at least 24"),
        (broken, "new", "0.png"),
    ):
        status, _, err = kiosk("train", dataset, "--into", tmp_path / into, "--jobs", 1)
        assert status == 2
        assert cause in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "pair"]
