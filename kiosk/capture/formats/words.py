"""Millions of numbers written as text, with any white space between them."""

import msgspec
import numpy as np

from kiosk.capture.limits import Malformed

CHUNK = 50_000  # words at a time, so that their Python floats stay in the cache
CUT_SHORT = "the file is cut short; copy it again"
_FLOATS = msgspec.json.Decoder(list[float])


class Words:
    def __init__(self, text: bytes, most: int) -> None:
        self._letters = np.frombuffer(b" " + text + b" ", np.uint8)
        blank = self._letters <= ord(" ")
        begins = blank[:-1] > blank[1:]
        begins[-1] = True
        if np.count_nonzero(begins) - 1 > most:
            raise Malformed("it holds more numbers than its header declares")
        self._before = np.flatnonzero(begins)  # the blank before each word, then the end
        self._before[-1] += 1

    def __len__(self) -> int:
        return len(self._before) - 1

    def span(self, start: int, stop: int) -> np.ndarray:
        if stop > len(self):
            raise Malformed(CUT_SHORT)
        numbers = np.empty(stop - start)
        for first in range(start, stop, CHUNK):
            last = min(first + CHUNK, stop)
            before = self._before[first : last + 1]
            numbers[first - start : last - start] = _parse(
                self._letters[before[0] : before[-1] + 1], before - before[0]
            )
        return numbers

    def at(self, positions: np.ndarray) -> np.ndarray:
        """For a few scattered words."""
        bounds = zip(self._before[positions].tolist(), self._before[positions + 1].tolist(), strict=True)
        return _slowly(b"".join(self._letters.data[start:stop] for start, stop in bounds), len(positions))


def _parse(letters: np.ndarray, blanks: np.ndarray) -> np.ndarray:
    # As a JSON array, numbers are read three times faster than NumPy reads them.
    array = letters.copy()
    array[blanks] = ord(",")
    array[0], array[-1] = b"[]"
    try:
        numbers = _FLOATS.decode(array.data)
    except (msgspec.DecodeError, UnicodeDecodeError):  # "nan", ".5" or "+1", or not a number at all
        numbers = []
    count = len(blanks) - 1
    return np.fromiter(numbers, np.float64, count) if len(numbers) == count else _slowly(letters.tobytes(), count)


def _slowly(text: bytes, count: int) -> np.ndarray:
    try:
        return np.array(text.split(), np.float64).reshape(count)
    except ValueError as error:
        raise Malformed(f"it holds something other than a number ({str(error)[-40:].rpartition(': ')[2]})") from None
