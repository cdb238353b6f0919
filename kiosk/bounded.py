"""Reads a user's file, or pipe, without taking in more than a limit."""

from pathlib import Path

from kiosk.errors import KioskError


def read_bounded(path: Path, most: int = 64 * 2**20) -> bytes:
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise KioskError(f"{path}: is larger than the limit of {most:,} bytes")
    return content
