from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kiosk.access.schedules import Barred, barred, is_open
from kiosk.gallery.errors import Invalid
from kiosk.gallery.hours import parse_hours
from kiosk.gallery.records import Consent, Group, Person

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 1, 9, tzinfo=UTC)
ADA = Person("ada", "Ada", ["g"], None, False, 1, False, False, None, None, Consent("1", MONDAY, "written", "olive"))


def admits(group, utc, person=ADA):
    return barred(person, {"g": group}.get, datetime.fromisoformat(f"{utc}Z"), BERLIN) is None


@pytest.mark.parametrize(
    ("utc", "expected"),
    [
        ("2027-03-27 06:59", False),
        ("2027-03-27 07:00", True),
        ("2027-03-28 05:59", False),
        ("2027-03-28 06:00", True),
        ("2027-03-28 16:00", False),
        ("2027-10-30 16:00", False),
        ("2027-10-31 06:59", False),
        ("2027-10-31 16:59", True),
    ],
)
def test_hours_follow_the_wall_clock_across_daylight_saving(utc, expected):
    assert admits(Group("g", "daily 08:00-18:00"), utc) == expected


@pytest.mark.parametrize(("saturday", "hours"), [("2027-03-20", 8), ("2027-03-27", 7), ("2027-10-30", 9)])
def test_a_night_shift_is_unbroken_when_the_clocks_change(saturday, hours):
    times = [datetime.fromisoformat(saturday) + timedelta(minutes=10 * step) for step in range(6 * 48)]
    opened = [time for time in times if admits(Group("g", "Sat 22:00-06:00"), time)]
    assert (len(opened), opened[-1] - opened[0]) == (6 * hours, timedelta(hours=hours, minutes=-10))


def test_holidays_and_validity_are_whole_local_days():
    group = Group("g", "", [date(2027, 5, 1)], date(2027, 4, 1), date(2027, 5, 31))
    edges = ["03-31 21:59", "03-31 22:00", "04-30 21:59", "04-30 22:00", "05-01 22:00", "05-31 21:59", "05-31 22:00"]
    assert [admits(group, f"2027-{edge}") for edge in edges] == [False, True, True, False, True, True, False]


def test_a_shift_that_starts_on_a_holiday_stays_shut():
    group = Group("g", "daily 22:00-06:00", [date(2027, 5, 1)])
    assert [admits(group, f"2027-05-0{day} 01:00") for day in (1, 2, 3)] == [False, False, True]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"groups": []}, None),
        ({"groups": ["lost"]}, Barred.OUTSIDE_HOURS),
        ({"groups": ["lost", "g"]}, None),
        ({"suspended": True}, Barred.SUSPENDED),
        ({"consent": None}, Barred.NOT_ENROLLED),
        ({"expires": date(2027, 3, 1)}, None),
        ({"expires": date(2027, 2, 28)}, Barred.EXPIRED),
    ],
)
def test_what_bars_a_person(changes, expected):
    assert barred(replace(ADA, **changes), {"g": Group("g")}.get, MONDAY, BERLIN) == expected


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("monday to FRIDAY 8am – 6pm", "Mon-Fri 08:00-18:00"),
        ("weekdays: 8.00-18.00", "Mon-Fri 08:00-18:00"),
        ("Mo,Tu, Wed & thurs, Fri 0800-1800;", "Mon-Fri 08:00-18:00"),
        ("Sat 9am-noon, 13:00-midnight", "Sat 09:00-12:00, Sat 13:00-24:00"),
        ("Sat-Mon", "Sat, Sun, Mon 00:00-24:00"),
        ("9-17", "daily 09:00-17:00"),
        ("Fri 10pm-6am", "Fri 22:00-06:00"),
    ],
)
def test_hours_as_people_write_them(written, meant):
    assert set(parse_hours(written)) == set(parse_hours(meant))


@pytest.mark.parametrize(
    "text", ["Mon 9-5", "Mon 9:00-5:30", "Mon 1-5pm", "Mon 9:00", "Mun 9-17", "Mon 9-25", "9:61-10", "9-17 Mon", ","]
)
def test_doubtful_hours_are_refused(text):
    with pytest.raises(Invalid, match="hours: "):
        parse_hours(text)


@given(st.text("MonFriSat0123456789:-, apm", max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        spans = parse_hours(text)
    except Invalid:
        return
    assert all(0 <= span.start_min < span.end_min <= span.start_min + 1440 for span in spans)
    start = datetime(2027, 3, 1) + timedelta(spans[0].weekday, minutes=spans[0].start_min)
    assert is_open(Group("g", text), start)
