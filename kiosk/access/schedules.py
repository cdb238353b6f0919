"""Whether someone who has been recognised may enter now."""

from collections.abc import Callable
from datetime import datetime, timedelta, tzinfo
from enum import StrEnum

from kiosk.gallery.hours import DAY_MIN, parse_hours
from kiosk.gallery.records import Group, Person


class Barred(StrEnum):
    NOT_ENROLLED = "not_enrolled"
    SUSPENDED = "suspended"
    EXPIRED = "expired"
    OUTSIDE_HOURS = "outside_hours"


def barred(
    person: Person, group: Callable[[str], Group | None], now: datetime, zone: tzinfo | None = None
) -> Barred | None:
    """None if they may. Any one of their groups is enough, and with no group there are no hours.

    `group` finds one by name; one that cannot be found admits nobody. Without a `zone`, the system's applies.
    """
    local = now.astimezone(zone)
    if person.consent is None:
        return Barred.NOT_ENROLLED
    if person.suspended:
        return Barred.SUSPENDED
    if person.expires and local.date() > person.expires:
        return Barred.EXPIRED
    if person.groups and not any(found and is_open(found, local) for found in map(group, person.groups)):
        return Barred.OUTSIDE_HOURS
    return None


def is_open(group: Group, local: datetime) -> bool:
    """By the clock on the wall, so 08:00 stays 08:00 when the clocks change.

    A night shift needs both the day on which it starts and the present day to be valid, and no holiday.
    """
    today, minute = local.date(), local.hour * 60 + local.minute
    for days_ago in (0, 1):
        day = today - timedelta(days_ago)
        if day in group.holidays or not (group.valid_from or day) <= day <= (group.valid_until or day):
            return False
        spans = (span for span in parse_hours(group.hours) if span.weekday == day.weekday())
        if any(span.start_min <= minute + days_ago * DAY_MIN < span.end_min for span in spans):
            return True
    return False
