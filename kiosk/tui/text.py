"""Users' text, made safe to show."""

import unicodedata

from rich.text import Text
from textual.dom import DOMNode
from textual.widgets import Static

# Persian, Indic scripts and emoji need the joiners. Every other invisible code could move the cursor or reorder a line.
JOINERS = "\u200c\u200d"


def plain(text: object) -> str:
    """The text with each control code spelled out; line breaks stay."""
    return "".join(letter if _harmless(letter) else ascii(letter)[1:-1] for letter in str(text))


def cell(text: object, style: str = "") -> Text:
    """One line for a table, in which markup means nothing."""
    return Text(plain(text).replace("\n", " "), style, no_wrap=True, overflow="ellipsis", end="")


class Line(Static):
    """Text in which markup and control codes mean nothing."""

    def __init__(self, text: object = "", *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(plain(text), markup=False, id=id, classes=classes)


def put(parent: DOMNode, selector: str, text: object) -> None:
    """Changes the text of a `Line`. An unchanged one is not drawn again."""
    line, safe = parent.query_one(selector, Static), plain(text)
    if line.content != safe:
        line.update(safe, layout=line.styles.is_auto_width or line.styles.is_auto_height)


def _harmless(letter: str) -> bool:
    return letter.isprintable() or letter == "\n" or letter in JOINERS or unicodedata.category(letter) == "Zs"
