"""Error rates for whole attempts, through the daemon's own logic, on simulated look-alikes.

    python -m benchmarks.attempts [--people N] [--sensors NAME ...]

Each person enrols two looks on separate visits, and then stays for all the tries of an attempt. That attempt is judged
under everyone's ID, and as a search. The people share a sex, an age, an origin and one sensor.
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.recognition.common import each, encode, heading, recognizer, row, share_of, visit
from kiosk.access import impostors
from kiosk.access.attempt import PAUSE_FRAMES, Attempt
from kiosk.access.burst import FRAMES
from kiosk.access.policy import TRY_SHARES, Policy
from kiosk.access.verdicts import Decision, Reason
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting

STANDING = Setting(FRAMES * (len(TRY_SHARES) + 1), "lookalike", kin=40, sway_deg=2, bystanders=0, window_mm=140)
ENROLLING = replace(STANDING, frames=8, expression="neutral", turn_deg=8, sway_deg=8)
Tries = list[tuple[np.ndarray, float]]  # each probe, and its share of the false-match rate


def person(sensor: str, number: int) -> tuple[list[np.ndarray | None], Tries]:
    """Their looks, and the tries of an attempt that is never let in. Until a try matches, every attempt runs so."""
    looks = [encode(visit(sensor, ENROLLING, 50_000 + number, look).capture) for look in (0, 1)]
    tries: Tries = []

    def refuse(probe: np.ndarray, share: float) -> Decision:
        tries.append((probe, share))
        return Decision(Reason.NO_MATCH)

    attempt, face = Attempt(recognizer(), refuse), None
    for frame in visit(sensor, STANDING, 50_000 + number, 2).capture.frames:
        face = (sighting := recognizer().look(frame, face)).face
        if faces := attempt.see(sighting):
            attempt.match(faces)
            for _ in range(PAUSE_FRAMES):  # nothing is taken from these, so they are not rendered
                attempt.see(sighting)
        if attempt.decision:
            break
    return looks, tries


def rates(sensor: str, count: int) -> list[str]:
    enrolled = [one for one in each(partial(person, sensor), count) if all(look is not None for look in one[0])]
    policy, scores = Policy(recognizer().threshold), recognizer().scores
    first, second = np.swapaxes([looks for looks, _ in enrolled], 0, 1)
    owners, everyone = np.arange(len(first)).astype(str), len(first)
    let_in = np.zeros((2, everyone, everyone), bool)  # with one look or two; who came; whose ID they gave
    found, mistaken = np.zeros((2, everyone), bool)
    for at, (_, tries) in enumerate(enrolled):
        for probe, share in tries:
            both = np.stack([scores(probe[None], looks)[0] for looks in (first, second)], axis=1)
            for looks in 1, 2:
                let_in[looks - 1, at] |= [policy.verify("", own[:looks], share).granted for own in both]
            found[at] |= policy.identify(owners, both[:, 0], share).person == owners[at]
            mistaken[at] |= policy.identify(np.delete(owners, at), np.delete(both[:, 0], at), share).granted
    warned = [policy.alike(owners, again) for again in scores(second, first)]
    others = ~np.eye(everyone, dtype=bool)
    return [
        f"{everyone} of {count}",
        share_of(let_in[0].diagonal()),
        *(f"{np.sum(table[others])} of {np.sum(others):,}" for table in let_in),
        share_of(found),
        f"{np.sum(mistaken)} of {everyone}",
        f"{sum(own in names for own, names in zip(owners, warned, strict=True))} of {everyone}",
        f"{sum(bool({*names} - {own}) for own, names in zip(owners, warned, strict=True))} of {everyone}",
        f"{impostors.survey(scores(first, first), policy.threshold).tightening:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--sensors", nargs="+", choices=PROFILES, default=["d415", "d435", "tof"])
    arguments = parser.parse_args()
    verifying = "Own ID: let in", "Another's ID: let in", "The same, with two looks"
    searching = "Search: found", "Search: stranger let in", "Duplicate: warned", "Duplicate: wrongly named"
    heading("Simulated sensor", "Enrolled", *verifying, *searching, "Tightening")
    for sensor in arguments.sensors:
        row([sensor, *rates(sensor, arguments.people)])


if __name__ == "__main__":
    main()
