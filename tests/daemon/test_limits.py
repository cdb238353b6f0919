"""Lockouts, expiry and the self-tightening threshold, through the daemon."""

import pytest

from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import GetHealth, ListEvents, ResetTightening
from tests.appliance import wait_for
from tests.daemon.standins import ADA, BEN, CAL


@pytest.fixture
def quick(rig):
    rig.sensor.single_shot = True  # one frame an attempt
    return rig


@pytest.mark.parametrize("claimed", ["1", "nobody"])
def test_five_failures_bring_a_wait_that_a_restart_does_not_end(quick, claimed):
    assert [quick.attempt(BEN, claimed).wait_s > 0 for _ in range(5)] == [False] * 4 + [True]
    quick.restart()
    verdict = quick.attempt(ADA, claimed)
    assert verdict.outcome == "locked_out" and 0 < verdict.wait_s <= 30
    assert quick.attempt(BEN, "2").outcome == "granted"
    quick.skipped_s += 31
    assert quick.attempt(ADA, claimed).outcome == ("granted" if claimed == "1" else "refused")


def test_fifty_failures_disable_the_face_in_every_mode_until_an_admin_restores_it(quick):
    for _ in range(50):
        quick.skipped_s += 31
        assert quick.attempt(BEN, "1").outcome == "refused"
    quick.skipped_s += 3600
    quick.set("access.mode", "face")
    assert {quick.attempt(ADA, **claim).outcome for claim in ({"id": "1"}, {"card": "111"}, {})} == {"disabled"}
    quick.call(people.Unlock("1"))
    assert quick.attempt(ADA, "1").outcome == "granted"


def test_face_only_has_a_limit_for_the_whole_kiosk(quick):
    quick.set("access.mode", "face")
    for stranger in range(20, 25):
        quick.attempt(stranger)
    assert quick.attempt(ADA).outcome == "locked_out"
    wait_for(lambda: quick.display.face_only_wait_s)
    assert quick.attempt(ADA, "1").outcome == "granted"
    quick.call(people.Unlock())
    assert quick.attempt(ADA).outcome == "granted"


def test_tests_from_files_are_logged_but_neither_count_nor_clear_failures(quick):
    assert not any(quick.test(BEN, "1").accepted for _ in range(6))
    assert [event.admin for event in quick.call(ListEvents(kinds=["test"]))] == ["olive"] * 6
    assert quick.attempt(BEN, "1").wait_s == 0
    assert quick.test(ADA, "1").accepted
    assert quick.call(people.ReportPerson("1"))["failures_in_a_row"] == 1


def test_the_unseen_are_erased_but_a_wrong_clock_erases_nobody(rig):
    rig.set("privacy.unseen_days", 1)
    rig.skipped_s = 20 * 365 * 86400
    rig.restart()
    assert rig.attempt(ADA, "1").outcome == "granted"
    assert rig.call(people.FindPeople()).total == 2
    rig.skipped_s += 3 * 86400
    rig.restart()
    wait_for(lambda: rig.call(people.FindPeople()).total == 0)


def test_the_threshold_tightens_by_itself_and_only_an_owner_loosens_it(rig):
    for face in range(20, 26):
        rig.enrol(str(face), face)
    scores = wait_for(lambda: (scores := rig.call(GetHealth()).scores).impostor_pairs == 28 and scores)
    assert scores.tightened_by == 0 and scores.estimated_fmr < 1e-3
    for face in range(20, 26):
        rig.recognizer.likeness[face + 10] = face, 4.2
        rig.enrol(str(face + 10), face + 10)
    wait_for(lambda: rig.call(GetHealth()).scores.tightened_by > 1)
    rig.recognizer.likeness[CAL] = ADA, 4.8
    assert not rig.test(CAL, "1").accepted and rig.test(ADA, "1").accepted

    for face in range(30, 36):
        rig.call(people.ErasePerson(str(face)))
    rig.restart()
    assert rig.call(GetHealth()).scores.tightened_by > 1
    assert rig.call(ResetTightening()).tightened_by == 0
    assert rig.test(CAL, "1").accepted
