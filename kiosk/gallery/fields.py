"""What may be an ID, a name, a card or a PIN, and which spellings count as the same."""

import re
import unicodedata

from kiosk.gallery.errors import Invalid

MAX_ID, MAX_NAME = 64, 200
# Hexadecimal in groups, or one word with a digit in it. So a note such as "lost" or "was 1234" is no card.
CARD = re.compile(r"[0-9A-Fa-f][0-9A-Fa-f :-]*|(?=.*[0-9])[0-9A-Za-z][0-9A-Za-z:-]*")
# Letters that Unicode does not split into a base and an accent.
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def same(text: str) -> str:
    """Equal for IDs and names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def searchable(text: str) -> str:
    """As `same`, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", same(text).translate(PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def clean_text(text: str, what: str, longest: int = MAX_NAME) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not text:
        raise Invalid(f"the {what} is empty")
    if len(text) > longest:
        raise Invalid(f"the {what} is longer than {longest} characters")
    if re.search("[\ud800-\udfff]", text):
        raise Invalid(f"the {what} is not valid text; check the terminal's encoding")
    return text


def clean_id(text: str, what: str = "ID") -> str:
    text = clean_text(text, what, MAX_ID)
    if not text.isprintable():
        raise Invalid(f"the {what} holds an invisible character; type it again")
    return text


def same_card(card: str) -> str:
    """Readers pad a number with zeros, and spreadsheets drop them."""
    return "".join(same(card).split()).lstrip("0") or "0"


def clean_card(card: str) -> str:
    card = clean_id(unicodedata.normalize("NFKC", card), "card number")
    if not CARD.fullmatch(card):
        raise Invalid(f"'{card}' is not a card number; give its digits as the reader sends them")
    return "".join(card.split())


def clean_pin(pin: str) -> str:
    if not re.fullmatch("[0-9]{4,12}", pin := pin.strip()):
        raise Invalid("a PIN is 4 to 12 digits")
    return pin
