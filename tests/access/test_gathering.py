"""Bursts, enrolment turns and hints."""

import pytest

from kiosk.access.attempt import PAUSE_FRAMES, Attempt
from kiosk.access.burst import Burst
from kiosk.access.hints import SteadyHint
from kiosk.access.scan import HeadTurns
from kiosk.access.verdicts import Decision, Reason
from kiosk.face.problems import Hint, Spoof, Unusable
from tests.daemon.standins import ADA, BEN, Face, Recognizer, Sighting

same_face = Recognizer().same_face
ada, ben, nobody = Sighting(Face(ADA)), Sighting(Face(BEN)), Sighting(None, Hint.NO_FACE)


@pytest.mark.parametrize("interruption", [ben, nobody, Sighting(Face(ADA), Spoof.NOT_A_LIVE_SHAPE)])
def test_a_burst_starts_again_after_a_swap_a_loss_or_a_spoof(interruption):
    burst = Burst(same_face)
    results = [burst.add(sighting) for sighting in [ada, ada, ada, interruption, ada, ada, ada, ada]]
    assert results == [None] * 7 + [[ada.face] * 4]


def test_a_poor_frame_is_only_passed_over():
    burst = Burst(same_face)
    results = [burst.add(sighting) for sighting in [ada, ada, Sighting(Face(ADA, 40), Hint.FACE_CAMERA), ada, ada]]
    assert results[-1] == [ada.face] * 4


@pytest.mark.parametrize(
    ("frames", "problem", "limit", "reason"),
    [
        (4, Spoof.NOT_A_LIVE_SHAPE, 8, "spoof"),
        (4, Spoof.REPEATED_FRAMES, 3, "repeated_frames"),
        (1, Spoof.NOT_A_LIVE_SHAPE, 1, "spoof"),
    ],
)
def test_failed_spoof_checks_add_up_and_a_scanner_gets_no_second_chance(frames, problem, limit, reason):
    burst = Burst(same_face, frames)
    for _ in range(limit):
        assert burst.spoof is None
        burst.add(Sighting(Face(ADA), problem))
        burst.add(ada)
    assert burst.spoof == reason


class Counting(Recognizer):
    """Its surfaces and templates are the number of frames in them."""

    def __init__(self, clarity=float):
        self.clarity = clarity

    def fuse(self, faces):
        super().fuse(faces)
        return len(faces)

    def decisive_template(self, surface, headroom):
        return surface


def frames_judged(recognizer, sightings):
    judged = []
    attempt = Attempt(recognizer, lambda probe, _: judged.append(probe) or Decision(Reason.NO_MATCH))
    for sighting in sightings:
        if not attempt.decision and (faces := attempt.see(sighting)):
            attempt.match(faces)
    return judged


def test_later_tries_add_the_earlier_frames_when_that_is_clearer():
    assert frames_judged(Counting(), [ada] * 60) == [4, 8, 12]
    assert frames_judged(Counting(lambda frames: -frames), [ada] * 60) == [4, 4, 4]


@pytest.mark.parametrize(
    "interruption", [nobody, Sighting(Face(ADA), Spoof.NOT_A_LIVE_SHAPE), Sighting(Face(ADA, distance_mm=400))]
)
def test_earlier_frames_are_dropped_if_the_face_is_lost_faked_or_leaps_in_a_pause(interruption):
    assert frames_judged(Counting(), [ada] * (PAUSE_FRAMES + 2) + [interruption] + [ada] * 60) == [4, 4, 8]


def test_earlier_frames_of_someone_else_are_never_added():
    assert frames_judged(Counting(), [ada] * 6 + [ben] * 60) == [4, 4, 8]


def play(turns, sighting, start_s, seconds):
    for tick in range(int(30 * seconds)):
        turns.add(sighting, start_s + tick / 30)


@pytest.mark.parametrize(
    ("yaw_deg", "pitch_deg", "turn"), [(8, 0, "right"), (-8, 0, "left"), (0, 8, "down"), (0, -8, "up")]
)
def test_turns_are_the_persons_own_and_measured_from_how_they_first_stood(yaw_deg, pitch_deg, turn):
    turns = HeadTurns(same_face)
    play(turns, Sighting(Face(ADA, 0, 12)), 0, 1)
    assert turns.done == ["ahead"]
    play(turns, Sighting(Face(ADA, yaw_deg, 12 + pitch_deg)), 1, 1)
    assert turns.done == ["ahead", turn]


def test_someone_who_cannot_turn_is_still_enrolled():
    turns = HeadTurns(same_face)
    play(turns, ada, 0, 20)
    assert (turns.next, len(turns.faces)) == (None, 16)


def test_a_scan_keeps_nothing_of_a_face_that_was_replaced():
    turns = HeadTurns(same_face)
    play(turns, ada, 0, 5)
    play(turns, ben, 5, 25)
    assert turns.next is None and {face.who for face in turns.faces} == {BEN}


def test_a_scan_starts_again_after_an_absence_and_gives_up_on_a_spoof():
    turns = HeadTurns(same_face)
    play(turns, ada, 0, 5)
    play(turns, nobody, 5, 2)
    turns.add(ada, 7)
    assert len(turns.faces) == 1
    with pytest.raises(Unusable, match="frozen"):
        play(turns, Sighting(Face(ADA), Spoof.REPEATED_FRAMES), 7, 3)


def test_hints_do_not_flicker_and_never_coach_a_spoof():
    hint = SteadyHint()
    assert {hint.update([Hint.LEFT, Hint.UP][tick % 2], tick / 30) for tick in range(30)} == {None}
    assert [hint.update(Hint.CLOSER, now_s) for now_s in (1, 1.3)] == [None, Hint.CLOSER]
    assert [hint.update(Hint.BACK, now_s) for now_s in (1.4, 1.8, 2.2)] == [Hint.CLOSER, Hint.CLOSER, Hint.BACK]
    assert [hint.update(Spoof.NOT_A_LIVE_SHAPE, now_s) for now_s in (4, 5)] == [Hint.BACK, None]
