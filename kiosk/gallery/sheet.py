"""A roster's cells, out of CSV as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from difflib import get_close_matches
from io import StringIO
from itertools import islice
from typing import NamedTuple

from charset_normalizer import from_bytes

from kiosk.gallery.errors import Invalid
from kiosk.gallery.fields import searchable
from kiosk.gallery.records import MAX_FILE_BYTES

MAX_ROWS = 100_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
HEADER_WITHIN = 30  # lines; titles and notes may come first
FAILED_FORMULA = re.compile(r"#(N/A|NV|[A-Z/0]+[!?]|##+)")
HEADINGS = {
    "id": "id personid userid employeeid staffid studentid memberid employeenumber employeeno staffnumber staffno"
    " personalnummer",
    "name": "name fullname displayname employeename nombre nombrecompleto",
    "first": "firstname givenname forename vorname",
    "last": "lastname surname familyname nachname apellido apellidos",
    "groups": "groups group accessgroup accessgroups gruppe gruppen grupo grupos",
    "card": "card cardnumber cardno cardid badge badgenumber badgeno badgeid karte kartennummer tarjeta",
    "pin": "pin",
    "expires": "expires expiry expirydate expiration expirationdate expireson enddate lastday validuntil validto"
    " gultigbis ablaufdatum caduca caducidad",
}
FIELDS = {heading: field for field, headings in HEADINGS.items() for heading in headings.split()}


class Line(NamedTuple):
    number: int
    cells: dict[str, str]  # by field; empty cells are left out
    problem: str = ""


def read_sheet(content: bytes) -> list[Line]:
    if len(content) > MAX_FILE_BYTES:
        raise Invalid(f"a roster is at most {MAX_FILE_BYTES // 10**6} MB; split it")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Invalid("the roster is a workbook; save it as CSV UTF-8")
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=10, enable_fallback=False)
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)  # nearly anything is cp1252
    if decoded is None:
        raise Invalid("the roster is not text; save it as CSV UTF-8")
    lines = StringIO(str(decoded), newline="").readlines()
    start, delimiter, header = _find_header(lines)
    fields = _fields(header)
    rows = (row for row in _rows(lines, start + 1, delimiter) if any(row[1]) and row[1] != header)
    read = [_line(number, cells, fields) for number, cells in islice(rows, MAX_ROWS + 1)]
    if len(read) > MAX_ROWS:
        raise Invalid(f"a roster has at most {MAX_ROWS:,} rows; split it")
    return read


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for start, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            named = {FIELDS.get(_heading(cell)) for cell in cells} - {None}
            if "id" in named and len(named) > 1:
                return start, delimiter, [_cell(cell) for cell in cells]
    raise Invalid("the roster has no header row; it needs the columns id and name, and may have groups, card, expires")


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", searchable(cell))


def _fields(header: list[str]) -> list[str | None]:
    fields = [FIELDS.get(_heading(cell)) for cell in header]
    for cell, field in zip(header, fields, strict=True):
        if field and fields.count(field) > 1:
            raise Invalid(f"the roster has two columns for '{field}'; remove or rename '{cell}'")
        # Passed over, a misspelt one of these would give people more access than was meant.
        near = get_close_matches(
            _heading(cell), [word for word in ("groups", "expires") if word not in fields], 1, 0.75
        )
        if not field and near:
            raise Invalid(f"the roster has a column '{cell}'; if it means '{near[0]}', call it that")
    return fields


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader([*lines[start:], ""], delimiter=delimiter, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            if cells and start + reader.line_num > len(lines):  # a cell has swallowed the empty line that was added
                raise csv.Error
            yield number, [_cell(cell) for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise Invalid(f"line {number} of the roster opens a quote that is never closed") from error


def _cell(text: str) -> str:
    """Without the wrapping that keeps a spreadsheet from reading text as a number or a formula."""
    return re.sub(r"""^="(.*)"$|^'([\d=+@-].*)$""", lambda found: found[1] or found[2] or "", text.strip())


def _line(number: int, cells: list[str], fields: list[str | None]) -> Line:
    named = {field: cell for field, cell in zip(fields, cells, strict=False) if field and cell}
    cells_used = list(named.values())
    if "last" in fields or "first" in fields:
        first, last, name = named.pop("first", ""), named.pop("last", ""), named.get("name", "")
        # Beside only one half, a column "name" is the other half.
        both = "first" in fields and "last" in fields
        if whole := (name if both and name else f"{first or name} {last or (name if first else '')}").strip():
            named["name"] = whole
    if any(cells[len(fields) :]):
        return Line(number, named, "it has more cells than the header; put quotes round a cell that holds a separator")
    if failed := next(filter(FAILED_FORMULA.fullmatch, cells_used), None):
        return Line(number, named, f"a cell holds the spreadsheet's error {failed}; correct it there")
    if any(re.search("[\r\n].*[,;\t|]", cell) for field, cell in named.items() if field != "groups"):
        return Line(number, named, "a cell runs on into the next rows; check its quotes")
    return Line(number, named)
