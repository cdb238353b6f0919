"""Turns the key presses of a card reader or a keypad into whole entries."""

import logging
import math
import string

from evdev import InputEvent, ecodes

log = logging.getLogger(__name__)

LONGEST_ENTRY = 64
CARD_PAUSE_S = 0.3  # a reader types a key every 10 to 30 ms, and some send no Enter
KEYPAD_PAUSE_S = 10.0  # after this, half a PIN is not left for the next person

# Key codes are positions on a US keyboard, which is what these devices imitate.
_NAMED = {"MINUS": "-", "KPMINUS": "-", "DOT": ".", "KPDOT": ".", "SPACE": " ", "KPASTERISK": "*", "ESC": "*"}
_NAMED |= {"ENTER": "#", "KPENTER": "#", "TAB": "#", "NUMERIC_POUND": "#", "NUMERIC_STAR": "*", "BACKSPACE": "\b"}
_NAMED |= {pad + digit: digit for digit in string.digits for pad in ("", "KP", "NUMERIC_")}
_NAMED |= {letter.upper(): letter for letter in string.ascii_lowercase}
_PLAIN = {ecodes.ecodes[f"KEY_{name}"]: text for name, text in _NAMED.items()}
_SHIFTED = {code: text.upper() for code, text in _PLAIN.items() if text.isalpha()}
_SHIFTED |= {ecodes.KEY_3: "#", ecodes.KEY_8: "*", ecodes.KEY_MINUS: "_", ecodes.KEY_SEMICOLON: ":"}
_SHIFTED |= {ecodes.KEY_ENTER: "#", ecodes.KEY_KPENTER: "#"}
_SHIFTS = {ecodes.KEY_LEFTSHIFT, ecodes.KEY_RIGHTSHIFT}
_LOCKS = {ecodes.KEY_NUMLOCK, ecodes.KEY_CAPSLOCK}
_UP, _DOWN = 0, 1  # 2 is a held key repeating


class Entry:
    """What one device has typed so far. `#` stands for any key that ends an entry, and `*` for any that clears it."""

    def __init__(self, is_card: bool) -> None:
        self.is_card = is_card
        self.due_s = math.inf
        self._shifted = False
        self._text = self._fault = ""

    def feed(self, event: InputEvent, now_s: float) -> str | None:
        """The finished entry, if this event ends one."""
        if (event.type, event.code) == (ecodes.EV_SYN, ecodes.SYN_DROPPED):
            self._fault, self._shifted = "the kernel dropped some of its keys", False
        elif event.type == ecodes.EV_KEY and event.code in _SHIFTS:
            self._shifted = event.value != _UP
        elif event.type == ecodes.EV_KEY and event.value == _DOWN and event.code not in _LOCKS:
            self.due_s = now_s + (CARD_PAUSE_S if self.is_card else KEYPAD_PAUSE_S)
            return self._press((_SHIFTED if self._shifted else _PLAIN).get(event.code))
        return None

    def tick(self, now_s: float) -> str | None:
        """A pause ends a card's number, and abandons what was typed on a keypad."""
        if now_s < self.due_s:
            return None
        if self.is_card:
            return self._finish()
        self._clear()
        return None

    def _press(self, key: str | None) -> str | None:
        if key == "#":
            return self._finish()
        if key == "*":
            self._clear()
        elif key == "\b":
            self._text = self._text[:-1]
        elif key is None:  # leaving it out could make one person's number from another's
            self._fault = "it has a key that is no letter, digit or separator; set the device to a US layout"
        elif len(self._text) < LONGEST_ENTRY:
            self._text += key
        else:
            self._fault = f"it is longer than {LONGEST_ENTRY} characters"
        return None

    def _finish(self) -> str | None:
        text, fault = self._text.strip(), self._fault
        self._clear()
        if fault:
            log.warning("an entry was ignored: %s", fault)
        return text if text and not fault else None

    def _clear(self) -> None:
        self._text, self._fault, self.due_s = "", "", math.inf
