"""Exit statuses, and printing that keeps users' text as text."""

import json
import sys
from typing import Any

SUCCESS, REFUSED, ERROR = 0, 1, 2
_IN_NAMES = "\u00a0\u3000\u200c\u200d"  # the no-break and ideographic spaces, and the joiners of Persian and Hindi


def printable(text: object) -> str:
    """One line with no control codes in it."""
    if (line := str(text)).isprintable():
        return line
    return "".join(letter if letter.isprintable() or letter in _IN_NAMES else ascii(letter)[1:-1] for letter in line)


def say(text: object) -> None:
    print(printable(text), flush=True)


def warn(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def report(as_json: bool, record: dict[str, Any], text: str) -> None:
    """One result: a JSON object on one line, or its plain wording."""
    say(json.dumps(record) if as_json else text)
