"""Reads the small tables in which users name captures."""

import csv
from pathlib import Path

from kiosk.bounded import read_bounded
from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet

SEPARATORS = ",;\t| "
SAMPLE_ROWS = 200


def read_rows(path: Path, dataset: DataSet) -> list[list[str]]:
    """The cells of each line, split at the separator that leaves the most cells naming a capture."""
    try:
        lines = read_bounded(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise KioskError(f"{path}: is not UTF-8 text; save it as CSV in UTF-8") from None

    def split(text: list[str], separator: str) -> list[list[str]]:
        return [[cell.strip() for cell in row] for row in csv.reader(text, delimiter=separator, skipinitialspace=True)]

    def captures_named(separator: str) -> int:
        rows = split(lines[:: len(lines) // SAMPLE_ROWS + 1], separator)
        return sum(dataset.find(cell) is not None for row in rows if len(row) > 1 for cell in row)

    try:
        return split(lines, max(SEPARATORS, key=captures_named))
    except csv.Error as error:
        raise KioskError(f"{path}: is not a table: {error}") from None
