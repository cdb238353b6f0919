from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.gallery.dates import read_date
from kiosk.gallery.errors import Invalid
from kiosk.gallery.records import Group
from kiosk.gallery.roster import import_roster
from kiosk.gallery.sheet import read_sheet
from tests.gallery.site import OWNER, enrol, ids

CLEAN = "id,name,groups,card,expires\n1001,José Núñez,staff,4242,2027-12-31\n1002,Zoë O'Neil,,,2028-02-01\n"
EXPECTED = [
    ("1001", "José Núñez", ["staff"], "4242", date(2027, 12, 31)),
    ("1002", "Zoë O'Neil", [], None, date(2028, 2, 1)),
]


@pytest.fixture(autouse=True)
def staff(gallery):
    gallery.groups.set(Group("staff"), by=OWNER)


def load(gallery, content, apply=True):
    return import_roster(gallery, content.encode() if isinstance(content, str) else content, apply, by=OWNER)


def dates(first, second):
    return CLEAN.replace("2027-12-31", first).replace("2028-02-01", second)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r"),
        "Staff list, March\n,,\n" + CLEAN.replace("\n", ",,\n\n , ,\n"),
        CLEAN.replace("id,name,groups,card,expires", 'Employee ID, "Full Name",GROUP,Card No.,Valid until (date)'),
        CLEAN.replace("name", "First name,Surname").replace("é N", "é,N").replace("ë O", "ë,O"),
        CLEAN.replace("1001", "1001.0").replace("4242", '"4,242"').replace("1002", '="1002"').replace("staff", "STAFF"),
        CLEAN.replace("4242", "4.242E+03"),
        CLEAN.replace("4242", "４２４２"),
        dates("31/12/2027", "01/02/2028"),
        dates("12/31/27", "2/1/28"),
        dates("31-Dec-27", '"February 1, 2028"'),
        dates("46752", "01.02.2028"),
        dates("2027/12/31", "2028-02-01 00:00:00"),
    ],
    ids=range(17),
)
def test_a_roster_as_spreadsheets_save_it(gallery, content):
    assert [row.action for row in load(gallery, content)] == ["add", "add"]
    assert [(p.id, p.name, p.groups, p.card, p.expires) for p in gallery.people.search()[0]] == EXPECTED


def test_the_preview_is_what_then_happens(gallery):
    enrol(gallery, "1002", name="Old Name", groups=["staff"], card="9")
    preview = load(gallery, CLEAN, apply=False)
    assert ([row.action for row in preview], ids(gallery)) == (["add", "update"], ["1002"])
    assert load(gallery, CLEAN) == preview
    assert [row.action for row in load(gallery, CLEAN)] == ["unchanged"] * 2
    kept = gallery.people.get("1002")
    assert (kept.name, kept.groups, kept.card, kept.looks) == ("Zoë O'Neil", ["staff"], "9", 1)
    assert gallery.people.get("1001").consent is None
    assert enrol(gallery, "1001").card == "4242"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("007,Renamed,stuff,,", "no group 'stuff'"),
        ("007,Renamed,,,soon", "not a date"),
        ("007,Renamed,,,March 2028", "not a date"),
        ("007,Renamed,,,01/02/2028", "day first or month first"),
        ("007,Renamed,,1.23457E+11,", "rounded"),
        ("007,Bond, James,,,2028-01-01", "more cells"),
        ("007,Renamed,,was 1234,", "not a card number"),
        ("007,#N/A,,,", "spreadsheet's error"),
        ('007,"Bond\n8,Other,,\n9,"Last,,,', "check its quotes"),
        ("7,Renamed,,,", "zeros lost"),
        ("8,Other,,09,", "belongs to 007"),
        (",Nameless,,,", "ID is empty"),
        ("8,,,,", "needs a name"),
    ],
)
def test_a_bad_row_is_named_and_not_half_applied(gallery, row, cause):
    before = enrol(gallery, "007", card="9")
    *good, bad = load(gallery, f"{CLEAN}\n{row}\n")
    assert (bad.line, bad.action, [each.action for each in good]) == (5, "error", ["add", "add"])
    assert cause in bad.problem
    assert (gallery.people.get("007"), ids(gallery)) == (before, ["007", "1001", "1002"])


def test_rows_that_disagree_are_both_refused(gallery):
    rows = load(gallery, "id,name,card\na,A,\nA,B,\nc,C,5\nd,D,005\ne,E,\ne,E,\nf,F,1234\ng,G,1 234.00\n")
    assert [row.action for row in rows] == ["error"] * 4 + ["add", "unchanged"] + ["error"] * 2
    assert (rows[0].problem, ids(gallery)) == ("line 3 has the same ID; keep one of them", ["e"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"1,Ada\n2,Bob\n", "no header"),
        (b"PK\x03\x04....", "workbook"),
        (b"id,name,grups\n1,Ada,staff\n", "if it means 'groups'"),
        (b"id,name,card,badge\n", "two columns"),
        (b'id,name\n1,"Ada\n2,Bob\n3,Cy', "line 2 .* quote"),
        (b"id,name\n" + b"1,A\n" * 100_001, "at most 100,000"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_roster_says_why(gallery, content, cause):
    with pytest.raises(Invalid, match=cause):
        load(gallery, content)


class TestAnyInput:
    @pytest.fixture(autouse=True)
    def staff(self):
        """These need no gallery."""

    @given(st.text(st.characters(categories=["L"]), min_size=1, max_size=12))
    def test_utf8_is_never_misread(self, name):
        assert read_sheet(f"id,name\n1,{name}\n".encode())[0].cells["name"] == name

    @given(
        st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%Y%m%d"])
    )
    def test_a_date_that_can_mean_one_day_is_read(self, day, form):
        assert read_date(day.strftime(form)) == day

    @given(st.binary(max_size=60))
    def test_junk_after_a_header_is_read_or_refused(self, junk):
        try:
            assert all(line.number > 1 for line in read_sheet(b"id,name\n" + junk))
        except Invalid as error:
            assert "roster" in str(error)
