"""What gets past the spoof checks: each attempt is four frames on one of the five sensors."""

from functools import partial

import numpy as np

from benchmarks.recognition.common import each, encode, heading, recognizer, row, share_of, visit
from kiosk.capture.frame import Capture
from kiosk.simulation.props import OBJECTS, SPOOFS
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting

ATTEMPTS = 1000


def _frames(kind: str | None, count: int, number: int) -> tuple:
    setting = Setting(count, prop=kind, turn_deg=25, sway_deg=2, bystanders=0, window_mm=150)
    return visit(list(PROFILES)[number % len(PROFILES)], setting, 40_000 + number).capture.frames


def spoof_passes(kind: str, number: int) -> list[bool]:
    return [encode(Capture(_frames(kind, 4, number))) is not None]


def person_passes(number: int) -> list[bool]:
    """Live, frozen, and looped."""
    frames = _frames(None, 4, number)
    return [encode(Capture(shown)) is not None for shown in (frames, frames[:1] * 4, frames[:2] * 2)]


def taken_for_a_face(kind: str, number: int) -> bool:
    return recognizer().look(_frames(kind, 1, number)[0]).face is not None


def main(share: float) -> None:
    heading("Simulated attempt", "Passed on to the matcher")
    outcomes = np.array(each(person_passes, ATTEMPTS * share)).T
    for name, passed in zip(("live person", "frozen stream", "looped stream"), outcomes, strict=True):
        row([name, share_of(passed)])
    for kind in SPOOFS:
        row([kind.replace("_", " "), share_of(np.ravel(each(partial(spoof_passes, kind), ATTEMPTS * share)))])
    heading("Simulated object", "Taken for a face")
    for kind in OBJECTS:
        row([kind.replace("_", " "), share_of(np.array(each(partial(taken_for_a_face, kind), 300 * share)))])
