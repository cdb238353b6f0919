"""The semester of each capture, from FRGC's folder names or a list of dates. Spring is January to June."""

import re
from datetime import datetime
from pathlib import Path

from dateutil import parser

from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.lists import read_rows

_SEMESTER = re.compile(r"(spring|fall)[ _-]?(\d{4})", re.IGNORECASE)
_EITHER_ORDER = re.compile(r"(\d{1,2})[./ -](\d{1,2})[./ -](\d+)\b")
_HALVES = ("Spring", "Fall")


def semester_in(text: str) -> str | None:
    """Such as "Fall2003", if the text names one."""
    named = _SEMESTER.findall(text)
    return named[-1][0].title() + named[-1][1] if named else None


def from_folders(dataset: DataSet) -> list[str]:
    semesters = []
    for name in dataset.names:
        if not (semester := semester_in(str(dataset.root.absolute() / name))):
            raise KioskError(f"{dataset.root / name}: no folder names its semester, as Fall2003range does; use --dates")
        semesters.append(semester)
    return semesters


def from_dates(dataset: DataSet, path: Path) -> list[str]:
    """Rows that name no capture (titles, headers, other people's files) are passed over, but each capture needs one."""
    entries = _entries(dataset, path)
    orders = {_day_first(written) for _, _, written in entries} - {None}
    found: dict[int, str] = {}
    for line, capture, written in entries:
        where = f"{path}, line {line}"
        readings = _readings(written, orders if len(orders) == 1 else {True, False}, where)
        if not readings:
            raise KioskError(f"{where}: '{written}' is not a date; write it as 2003-10-07")
        if len(readings) > 1:
            raise KioskError(f"{where}: '{written}' could be day or month first; write it as 2003-10-07")
        if found.setdefault(capture, *readings) not in readings:
            raise KioskError(f"{where}: {dataset.names[capture]} was already given a date in {found[capture]}")
    if missing := [name for at, name in enumerate(dataset.names) if at not in found]:
        raise KioskError(f"{path}: no date for {missing[0]} ({len(missing)} missing); each row needs capture,date")
    return [found[at] for at in range(len(dataset.names))]


def _entries(dataset: DataSet, path: Path) -> list[tuple[int, int, str]]:
    """Line number, capture and date as written: under the heading "date", else all the rest of the row."""
    entries: list[tuple[int, int, str]] = []
    column = None
    for line, row in enumerate(read_rows(path, dataset), 1):
        named = [(at, capture) for at, cell in enumerate(row) if (capture := dataset.find(cell)) is not None]
        if named:
            at, capture = named[0]
            cells = row[:at] + row[at + 1 :] if column in (None, at) else row[column:][:1]
            entries.append((line, capture, " ".join(cells).strip()))
        elif not entries and sum(map(bool, row)) > 1:
            headings = [at for at, cell in enumerate(row) if "date" in cell.lower()]
            column = headings[0] if len(headings) == 1 and sum(map(bool, row)) > 2 else None
    return entries


def _day_first(written: str) -> bool | None:
    """What one date proves of the list's order, as 25/10/2003 does."""
    numbers = _EITHER_ORDER.match(written)
    if not numbers or (int(numbers[1]) > 12) == (int(numbers[2]) > 12):
        return None
    return int(numbers[1]) > 12


def _readings(written: str, orders: set[bool | None], where: str) -> set[str]:
    """The semesters that it could mean."""
    if semester := semester_in(written):
        return {semester}
    numbers = _EITHER_ORDER.match(written)
    if (numbers and len(numbers[3]) != 4) or (written.isdigit() and len(written) != len("20031007")):
        raise KioskError(f"{where}: '{written}' does not show its year in full; write it as 2003-10-07")
    readings = set()
    for day_first in orders if numbers else {False}:
        try:  # the parser fills what is missing from its default, so two defaults show a missing year or month
            one, other = (
                parser.parse(written, default=default, ignoretz=True, dayfirst=bool(day_first))
                for default in (datetime(2000, 1, 1), datetime(2004, 12, 1))
            )
        except (ValueError, OverflowError):
            continue
        if one == other:
            readings.add(f"{_HALVES[one.month > 6]}{one.year}")
    return readings
