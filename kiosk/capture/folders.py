"""Finding files whose names may have passed through Windows or macOS."""

import os
import re
import unicodedata
from pathlib import Path


def sibling(path: Path, name: str) -> Path | None:
    """The file of that name beside `path`, whatever its letter case and however its accents are composed."""
    exact = path.with_name(name)
    if exact.is_file():
        return exact
    wanted = _folded(name)
    names = os.listdir(path.parent)  # noqa: PTH208 (making a Path of each name would take ten times as long)
    found = min((other for other in names if _folded(other) == wanted), default=None)
    return path.with_name(found) if found else None


def name_order(path: Path) -> list[str]:
    """A sort key that puts 9.png before 10.png."""
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", _folded(path.name))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
