import pytest

from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet, find_captures


def lay_out(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def test_files_and_bursts_are_captures_and_clutter_is_not(tmp_path):
    captures = ["ada/9.png", "ada/10.PNG", "ada/burst/0.png", "ada/burst/1.png", "zoë/scan.ply"]
    clutter = ["ada/9.json", "ada/._9.png", "ada/notes/a.txt", ".trash/x/1.png", "picture.png", "truth.json"]
    found = find_captures(lay_out(tmp_path, *captures, *clutter))
    assert found.names == ["ada/9.png", "ada/10.PNG", "ada/burst", "zoë/scan.ply"]
    assert found.people == ["ada", "ada", "ada", "zoë"]


def test_frgc_takes_subject_and_session_from_the_names(tmp_path):
    names = ["nd1/Spring2003range/02463d99.abs.gz", "nd1/Fall2003range/02463d546.abs", "nd1/Fall2003range/04201D3.ABS"]
    found = find_captures(lay_out(tmp_path, *names, "nd1/Fall2003range/02463d547.ppm", names[1] + ".gz"))
    assert found.names == names
    assert found.people == ["02463", "02463", "04201"]


def test_linked_people_are_followed_and_a_loop_is_not(tmp_path):
    root = lay_out(tmp_path, "set/ada/1.png", "elsewhere/1.png") / "set"
    (root / "bo").symlink_to(tmp_path / "elsewhere")
    (root / "ada/loop").symlink_to(root)
    assert find_captures(root).names == ["ada/1.png", "bo/1.png"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["notes.txt"], "no depth file"),
        (["1.png", "2.png"], "at least two people"),
        (["ada/1.png", "ada/2.png"], "at least two people"),
        (["ada/1.png", "site/bo/monday/1.png"], "too deep"),
        (["a/02463d1.abs", "b/02463d1.abs", "a/04201d1.abs"], "same session"),
        (["a/02463d1.abs", "b/04201d1.abs", "a/plot.png"], "plot.png: is among FRGC"),
    ],
)
def test_a_folder_that_is_no_data_set_says_why(tmp_path, names, cause):
    with pytest.raises(KioskError, match=cause):
        find_captures(lay_out(tmp_path, *names))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("ADA\\1.PNG", 0),
        ("/mnt/set/ada/1", 0),
        ("./zoe\u0308/1.png", 2),
        ("only.png", 1),
        ("1.png", None),  # two people have one
        ("stranger/only.png", None),
        ("nd1/Fall2003range/02463d546.abs", 3),
        ("", None),
    ],
)
def test_lists_may_spell_a_name_in_any_way_that_means_one_capture(tmp_path, written, expected):
    names = ["ada/1.png", "ada/only.png", "zoë/1.png", "scans/02463d546.abs.gz"]
    assert DataSet(tmp_path, names, ["ada", "ada", "zoë", "02463"]).find(written) == expected
