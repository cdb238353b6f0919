"""Dates as people and spreadsheets write them. One that could be two days is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil.parser import parse

from kiosk.gallery.errors import Invalid

NOTHING = {"none", "never", "n/a", "na", "null", "-"}
SPREADSHEET_EPOCH = date(1899, 12, 30)
NUMERIC = re.compile(r"(\d{1,2})([./ -]) ?(\d{1,2})[./ -] ?\d{2,4}\b")


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a column shows of itself, as by 25/03/2027. None if it shows nothing, or both."""
    pairs = [(int(found[1]), int(found[3])) for found in map(NUMERIC.match, texts) if found]
    orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


@lru_cache(4096)  # a roster repeats its dates, and dateutil is slow
def read_date(text: str, day_first: bool | None = None) -> date:
    text = text.strip()
    with suppress(ValueError):
        return date.fromisoformat(text)
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        return SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    numeric = NUMERIC.match(text)
    if numeric and day_first is None:
        first, second = int(numeric[1]), int(numeric[3])
        day_first = numeric[2] == "." or first > 12  # only places that put the day first write dots
        if not day_first and first != second and second <= 12:
            raise Invalid(f"the date '{text}' could be day first or month first; write it like 2027-03-25")
    with suppress(ValueError, OverflowError):
        # Two different defaults show up a part that was left out.
        one, other = (
            parse(text[:64], default=default, dayfirst=bool(numeric and day_first), ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if one == other:
            return one
    raise Invalid(f"'{text[:40]}' is not a date; write it like 2027-03-25")


def read_date_or_none(text: str, day_first: bool | None = None) -> date | None:
    return None if text.strip().lower() in NOTHING else read_date(text, day_first)


def read_days(texts: Iterable[str]) -> set[date]:
    """Each text is a day, or the first and last of several with two dots between."""
    days: set[date] = set()
    for text in texts:
        start, _, end = text.partition("..")
        first, last = read_date(start), read_date(end or start)
        if not 0 <= (last - first).days <= 366:
            raise Invalid(f"'{text[:40]}': the last day must follow the first, within a year")
        days.update(first + timedelta(step) for step in range((last - first).days + 1))
    return days


def read_moment(text: str, end_of_day: bool = False) -> datetime:
    """A time in ISO form, or a date for the midnight at its start or end. Local, unless it gives an offset."""
    try:
        if ":" in text:
            return datetime.fromisoformat(text.strip()).astimezone()
        return datetime.combine(read_date(text) + timedelta(end_of_day), time.min).astimezone()
    except (ValueError, OverflowError) as error:
        raise Invalid(f"'{text[:40]}' is not a time; write it like 2027-03-25T08:00") from error
