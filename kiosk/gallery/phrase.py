"""Twelve words that carry 128 random bits and a checksum (BIP 39), for keys that people write down."""

import re

from mnemonic import Mnemonic

from kiosk.gallery.crypto import derive
from kiosk.gallery.errors import WrongKey

WORDS = 12


def new_phrase() -> str:
    return str(Mnemonic("english").generate(strength=128))


def phrase_key(phrase: str) -> bytes:
    """Letter case, numbering and punctuation make no difference."""
    english = Mnemonic("english")
    words = [english.expand_word(word) for word in re.findall("[a-z]+", phrase.lower())]
    if len(words) != WORDS:
        raise WrongKey(f"the phrase has {WORDS} words, and {len(words)} were given")
    for number, word in enumerate(words, 1):
        if word not in english.wordlist:
            raise WrongKey(f"word {number} of the phrase is misspelt")
    if not english.check(" ".join(words)):
        raise WrongKey("a word of the phrase is wrong or out of order")
    return derive(bytes(english.to_entropy(words)), b"phrase")
