"""Weekly hours as people write them: "Mon-Fri 08:00-18:00, Sat 9am-noon"."""

import re
from functools import lru_cache
from typing import NamedTuple

from kiosk.gallery.errors import Invalid

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SETS = {"daily": range(7), "weekdays": range(5), "weekends": range(5, 7), "weekend": range(5, 7)}
DAY_MIN = 24 * 60
TIME = r"(\d{1,2})(?:[:.]?(\d\d))?\s*([ap]m)?"
PART = re.compile(rf"[\s,;:&]*(?:{TIME}\s*-\s*{TIME}|([a-z]+)\.?(?:\s*-\s*([a-z]+)\.?)?)[\s,;]*")
EXAMPLE = "write hours like Mon-Fri 08:00-18:00, Sat 09:00-12:00"


class Span(NamedTuple):
    weekday: int  # on which it starts; Monday is 0
    start_min: int
    end_min: int  # not included; past 24 hours for a night shift


@lru_cache(256)
def parse_hours(hours: str) -> tuple[Span, ...]:
    """No hours at all means always. Days with no times mean all day, and times with no days mean every day."""
    text = re.sub(r"[–—]|\bto\b", "-", hours.lower()).replace("noon", "12:00").replace("midnight", "0:00").strip()
    rules: list[tuple[list[int], list[tuple[int, int]]]] = [([], [])]
    position = 0
    while position < len(text):
        if not (part := PART.match(text, position)):
            raise Invalid(f"hours: cannot read '{text[position : position + 20]}'; {EXAMPLE}")
        position = part.end()
        if part[7] is None:
            rules[-1][1].append(_times(part))
            continue
        if rules[-1][1]:
            if not rules[-1][0]:
                raise Invalid(f"hours: put the days before their times; {EXAMPLE}")
            rules.append(([], []))
        rules[-1][0].extend(_days(part[7], part[8]))
    return tuple(
        Span(day, start, end)
        for days, times in rules
        for day in days or range(7)
        for start, end in times or [(0, DAY_MIN)]
    )


def _days(first: str, last: str | None) -> list[int]:
    if first in SETS and last is None:
        return list(SETS[first])
    start, end = _day(first), _day(last or first)
    return [(start + step) % 7 for step in range((end - start) % 7 + 1)]


def _day(word: str) -> int:
    for number, day in enumerate(DAYS):
        if len(word) >= 2 and day.startswith(word):
            return number
    raise Invalid(f"hours: '{word}' is not a day; {EXAMPLE}")


def _times(part: re.Match[str]) -> tuple[int, int]:
    start, end = _minutes(*part.group(1, 2, 3)), _minutes(*part.group(4, 5, 6))
    written = part[0].strip(" ,;")
    # "9-5" and "1-5pm" would otherwise open the door for most of the night.
    vague = (end <= start <= 13 * 60 and end and not part[6]) or (part[6] == "pm" and not part[3] and start + 720 < end)
    if vague and not (part[2] and part[1].startswith("0") and part[6]):
        raise Invalid(f"hours: '{written}' could mean two things; use the 24-hour clock, or am and pm on both times")
    if start == DAY_MIN or (start == end and start):
        raise Invalid(f"hours: '{written}' is no span of time; all day is 00:00-24:00")
    return start, end if end > start else end + DAY_MIN


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > DAY_MIN or (half and not 1 <= hours <= 12):
        raise Invalid(f"hours: {hours}:{minutes:02}{half or ''} is not a time of day")
    return (hours % 12 + 12 * (half == "pm") if half else hours) * 60 + minutes
