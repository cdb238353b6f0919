from pathlib import Path

import numpy as np
import pytest

from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.protocols import choose_protocol
from kiosk.evaluation.semesters import from_dates

FRGC = DataSet(
    Path("/frgc"),
    [
        "Spring2003range/02463d1.abs",
        "Fall2003range/02463d2.abs",
        "Spring2004range/02463d3.abs",
        "Fall2003range/04201d1.abs",
        "Spring2004range/04201d2.abs",
    ],
    ["02463"] * 3 + ["04201"] * 2,
)
OWN = DataSet(Path("/set"), ["ada/1.png", "ada/2.png", "bo/1.png"], ["ada", "ada", "bo"])


def pairs_of(protocol):
    names = [Path(name).stem for name in protocol.dataset.names]
    return {(names[a], names[b]) for a, b in np.argwhere(np.triu(protocol.pairs))}


def written(tmp_path, text, name="list.csv"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / name


def test_all_against_all_has_every_pair_once():
    protocol = choose_protocol(FRGC)
    assert len(pairs_of(protocol)) == 10
    assert protocol.is_complete


def test_cooks_protocol_comes_from_frgc_folder_names():
    protocol = choose_protocol(FRGC, cross_semester=True, only=["fall 2003", "Spring2004"])
    assert pairs_of(protocol) == {
        ("02463d2", "02463d3"),
        ("02463d2", "04201d2"),
        ("02463d3", "04201d1"),
        ("04201d1", "04201d2"),
    }
    assert len(protocol.dataset.names) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dataset": OWN, "cross_semester": True}, "use --dates"),
        ({"dataset": FRGC, "only": ["Fall2004"]}, "there are Fall2003, Spring2003, Spring2004"),
        ({"dataset": FRGC, "only": ["Fall2003"], "cross_semester": True}, "leaves no pair"),
    ],
)
def test_an_impossible_protocol_says_why(options, cause):
    with pytest.raises(KioskError, match=cause):
        choose_protocol(**options)


@pytest.mark.parametrize(
    "text",
    [
        "capture,date\nada/1.png,2003-10-03\nada/2.png,2004-02-25\nbo/1.png,2003-11-02\n",
        "\ufeffMy scans\r\n\r\nDate;File\r\n03.10.2003;ADA\\1\r\n;\r\n25.02.2004;ada\\2\r\n02.11.2003;bo\\1\r\n",
        "ada/1.png\t10/3/2003 14:05\nada/2.png\t2/25/2004 09:00\nbo/1.png\t11/2/2003 10:00\nzed/1.png\tnever\n",
        'file,take,date\nada/1.png,1,"Oct 3, 2003"\nada/2.png,2,25 February 2004\nbo/1.png,1,20031102\n',
        "ada/1.png  3 Oct 2003\nada/2.png  2004-02-25T10:00:00Z\nbo/1.png   Fall2003\n",
    ],
)
def test_a_dates_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert from_dates(OWN, written(tmp_path, text)) == ["Fall2003", "Spring2004", "Fall2003"]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("bo/1.png,03/10/2003", "line 3: '03/10/2003' could be day or month first"),
        ("bo/1.png,03/10/07", "year in full"),
        ("bo/1.png,37900", "year in full"),
        ("bo/1.png,October 3", "is not a date"),
        ("bo/1.png,", "is not a date"),
        ("ada/1.png,2004-03-01", "already given a date in Fall2003"),
        ("", "no date for bo/1.png"),
    ],
)
def test_a_doubtful_date_is_never_guessed(tmp_path, last, cause):
    with pytest.raises(KioskError, match=cause):
        from_dates(OWN, written(tmp_path, f"ada/1.png,2003-10-03\nada/2.png,2004-02-25\n{last}\n"))


def bee_mask(tmp_path, body):
    def signature(scan):  # as for Experiment 3, which lists the texture beside the shape
        files = "".join(f'<data file-name="nd1/x/{scan}.{ending}"/>' for ending in ("ppm", "abs"))
        return f"<complex-biometric-signature>{files}</complex-biometric-signature>"

    for name, scans in {"t.xml": ["04201d1", "02463d2", "02463d1"], "q.xml": ["02463d3", "04201d2"]}.items():
        written(tmp_path, f'<set xmlns="urn:sigset">{"".join(map(signature, scans))}</set>', name)
    return written(tmp_path, b"M2\n/bee/t.xml\nC:\\bee\\q.xml\nMB 2 3 \x78\x56\x34\x12\n" + body, "roc.mtx")


def test_a_bee_mask_has_queries_down_and_targets_across(tmp_path):
    protocol = choose_protocol(FRGC, mask=bee_mask(tmp_path, b"\x7f\xff\x00\xff\x00\x00"))
    assert pairs_of(protocol) == {("02463d3", "04201d1"), ("02463d2", "02463d3"), ("04201d1", "04201d2")}


def test_a_cut_mask_and_a_missing_signature_set_are_named(tmp_path):
    mask = bee_mask(tmp_path, b"\x7f")
    with pytest.raises(KioskError, match=r"roc\.mtx: is cut"):
        choose_protocol(FRGC, mask=mask)
    (tmp_path / "q.xml").unlink()
    with pytest.raises(KioskError, match=r"q\.xml, in the same folder"):
        choose_protocol(FRGC, mask=mask)


def test_a_table_of_pairs_is_a_mask_and_a_misspelt_name_an_error(tmp_path):
    table = "Pairs\na;b\n02463d3;02463d1\n\n04201d1.abs;02463d1\n"
    protocol = choose_protocol(FRGC, mask=written(tmp_path, table))
    assert pairs_of(protocol) == {("02463d1", "02463d3"), ("02463d1", "04201d1")}
    with pytest.raises(KioskError, match="line 6: '02463d9, 02463d1'"):
        choose_protocol(FRGC, mask=written(tmp_path, table + "02463d9;02463d1\n"))
