"""What to say in each state of the kiosk."""

from typing import NamedTuple

from kiosk.daemon.protocol.public import Display, Outcome, Phase, SensorState, Turn, Verdict
from kiosk.face.problems import Hint
from kiosk.tui.public.words import Words
from kiosk.tui.widgets.sign import Symbol

SYMBOLS = {
    Outcome.GRANTED: Symbol.TICK,
    Outcome.TIMED_OUT: Symbol.CLOCK,
    Outcome.LOCKED_OUT: Symbol.LOCK,
    Outcome.DISABLED: Symbol.LOCK,
    Outcome.CARD_NEEDED: Symbol.CARD,
    Outcome.NO_ANSWER: Symbol.FAULT,
    Outcome.FAULT: Symbol.FAULT,
}


class Message(NamedTuple):
    title: str
    advice: str
    symbol: Symbol = Symbol.HEAD
    detail: str = ""


def message(words: Words, key: str, symbol: Symbol, detail: str = "", seconds: int = 0) -> Message:
    return Message(words["titles"][key], words["advice"][key].format(seconds=seconds), symbol, detail)


def of_verdict(words: Words, verdict: Verdict) -> Message:
    if verdict.hint is Hint.NO_FACE:  # nobody came, or a photo did: it is flat, so a depth sensor sees no face in it
        return message(words, "no_face", Symbol.CROSS)
    detail = words["hints"][verdict.hint] if verdict.hint else ""
    if verdict.outcome is Outcome.GRANTED:
        detail = verdict.name or ""
    return message(words, verdict.outcome, SYMBOLS.get(verdict.outcome, Symbol.CROSS), detail, verdict.wait_s)


def at_rest(words: Words, display: Display) -> Message:
    """Typing stays possible whatever this says: people with a card and PIN need no sensor."""
    if display.phase is Phase.PIN:
        return message(words, "pin", Symbol.HEAD)
    if display.sensor is SensorState.STARTING:
        return message(words, "sensor_starting", Symbol.CLOCK)
    if display.sensor is not SensorState.OK:
        return message(words, "no_sensor", Symbol.FAULT)
    if display.face_only_wait_s and display.mode == "face":
        return message(words, "face_paused", Symbol.LOCK, seconds=display.face_only_wait_s)
    return Message(words["titles"]["hello"], words["advice"][display.mode])


def guidance(words: Words, hint: Hint | None, turn: Turn | None = None) -> str:
    return words["hints"][hint] if hint else words["turns"][turn] if turn else words["hints"]["good"]
