"""Exit statuses, and printing that keeps users' text as text."""

import json
import sys
from typing import Any

SUCCESS, REFUSED, ERROR = 0, 1, 2


def printable(text: object) -> str:
    """One line with no control codes in it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def say(text: object) -> None:
    print(printable(text), flush=True)


def warn(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def report(as_json: bool, record: dict[str, Any], text: str) -> None:
    """One result: a JSON object on one line, or its plain wording."""
    say(json.dumps(record) if as_json else text)
