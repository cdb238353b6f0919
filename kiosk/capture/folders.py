"""Finding files whose names may have passed through Windows or macOS."""

import re
import unicodedata
from pathlib import Path


def sibling(path: Path, name: str) -> Path | None:
    """The file of that name beside `path`, whatever its letter case and however its accents are composed."""
    exact = path.with_name(name)
    if exact.is_file():
        return exact
    wanted = _folded(name)
    return next((other for other in sorted(path.parent.iterdir()) if _folded(other.name) == wanted), None)


def name_order(path: Path) -> list[str]:
    """A sort key that puts 9.png before 10.png."""
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", _folded(path.name))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
