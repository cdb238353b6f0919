"""What the person at the kiosk is asked for, and who is let in."""

import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import date, timedelta

import msgspec
import pytest

from kiosk.capture.state import SensorState
from kiosk.config.paths import Socket
from kiosk.daemon import feed
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.doors import Keypad
from kiosk.daemon.protocol.public import Cancel, EnterPin, Phase, Preview, Start, Verdict, Watch
from kiosk.gallery.errors import StorageFault
from kiosk.gallery.records import Group
from tests.appliance import wait_for
from tests.daemon.rig import refused
from tests.daemon.standins import ADA, BEN, BLURRED, CAL, CRASH, FAR, MASK, NOBODY, capture, frame

WELCOME, REFUSED = Verdict("granted", "Ada Lovelace"), Verdict("refused")


def test_the_right_face_is_let_in_by_id_or_card(rig):
    assert rig.attempt(ADA, "1") == WELCOME
    assert rig.attempt(ADA, card="00111") == WELCOME
    assert rig.call(people.GetPerson("1")).last_seen is not None


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"id": "1"}, "no_match"),
        ({"id": "99"}, "unknown_id"),
        ({"id": ""}, "unknown_id"),
        ({"card": "9"}, "unknown_card"),
    ],
)
def test_an_unknown_claim_takes_the_same_steps_as_a_wrong_face(rig, claim, reason):
    rig.recognizer.templates_made = 0
    assert rig.attempt(BEN, **claim) == REFUSED
    assert rig.recognizer.templates_made == 3
    assert rig.last_attempt().reason == reason


def test_the_public_side_sees_no_score_and_no_name_before_success(rig):
    shown = rig.client().stream(Watch(preview_size=16))
    items = [next(shown)]
    rig.attempt(BEN, "1")
    while isinstance(items[-1], Preview) or items[-1].phase is not Phase.VERDICT:
        items.append(next(shown))
    assert any(isinstance(item, Preview) and len(item.depth) == 256 for item in items)
    displays = msgspec.json.encode([item for item in items if not isinstance(item, Preview)])
    assert b"score" not in displays and b"Ada" not in displays


def test_nothing_is_looked_at_between_attempts(rig):
    rig.attempt(ADA, "1")
    wait_for(lambda: rig.sensor.rate == 1)
    assert rig.kiosk.desk.view.value is None and rig.kiosk.feed._newest.value is None


def test_a_score_that_one_comparison_would_pass_does_not_pass_a_live_attempt(rig):
    rig.recognizer.likeness[CAL] = ADA, 4.1
    assert rig.test(CAL, "1").accepted
    assert rig.attempt(CAL, "1") == REFUSED


def test_each_further_look_raises_the_threshold(rig):
    rig.enrol("1", ADA, purpose="add_look")
    assert rig.test(ADA, "1").threshold == pytest.approx(4 + math.log10(2))


@pytest.mark.parametrize("poor", [FAR, BLURRED])
def test_a_poor_capture_gives_a_hint_and_counts_as_no_failure(rig, poor):
    rig.set("access.attempt_s", 1)
    assert rig.attempt(poor, "1") == Verdict("timed_out", hint="closer")
    assert rig.call(people.ReportPerson("1"))["failures_in_a_row"] == 0


def test_faces_that_keep_swapping_are_never_matched(rig):
    rig.set("access.attempt_s", 1)
    rig.sensor.gap_s = 0.02
    rig.place(ADA, ADA, BEN, BEN, CAL, CAL)
    assert rig.verdict(rig.begin("1")).outcome == "timed_out"


def test_a_mask_is_refused_even_if_some_of_its_frames_pass(rig):
    rig.place(ADA, MASK, MASK, MASK, MASK, MASK, MASK)
    assert rig.verdict(rig.begin("1")) == REFUSED
    assert rig.last_attempt().reason == "spoof"


def test_a_frozen_stream_of_the_right_face_is_refused(rig):
    rig.sensor.frozen = True
    assert rig.attempt(ADA, "1") == REFUSED
    assert rig.last_attempt().reason == "repeated_frames"


def test_a_loop_that_ran_while_nobody_was_there_is_refused_on_its_first_attempt(rig, monkeypatch):
    monkeypatch.setattr(feed, "RESTING_RATE", 1000)
    loop, shown = [frame(ADA) for _ in range(30)], []

    def take(*_):
        time.sleep(0.002)
        shown.append(replace(loop[len(shown) % len(loop)]))
        return shown[-1]

    rig.sensor.take = take
    wait_for(lambda: len(shown) > len(loop))
    assert rig.verdict(rig.begin("1")) == REFUSED
    assert rig.last_attempt().reason == "repeated_frames"


def test_an_admins_test_waits_for_the_person_at_the_kiosk(rig):
    rig.set("access.attempt_s", 60)
    number, tester = rig.begin("1"), rig.admin()
    with ThreadPoolExecutor() as pool:
        wait_for(lambda: rig.kiosk.eye.deciding.value)
        testing = pool.submit(tester.call, people.TryCapture(pack_capture(capture(BEN)), "2"))
        assert not wait([testing], timeout=0.2).done
        rig.place(ADA)
        assert rig.verdict(number) == WELCOME and testing.result().accepted


def test_a_scanner_is_judged_on_its_one_frame(rig):
    rig.sensor.single_shot, rig.recognizer.templates_made = True, 0
    assert (rig.attempt(ADA, "1"), rig.attempt(BEN, "1")) == (WELCOME, REFUSED)
    assert rig.recognizer.templates_made == 2


def test_face_only_is_off_until_it_is_set(rig):
    with refused("forbidden", "access.mode"):
        rig.begin()
    rig.set("access.mode", "face")
    assert (rig.attempt(ADA), rig.attempt(CAL)) == (WELCOME, REFUSED)
    rig.call(people.ErasePerson("1"))
    assert rig.attempt(ADA) == REFUSED


def test_a_search_does_not_choose_between_look_alikes(rig):
    rig.recognizer.likeness[CAL] = ADA, 9.5
    rig.enrol("3", CAL)
    assert (rig.test(ADA).reason, rig.test(BEN).person) == ("ambiguous", "2")


def test_all_three_factors_are_needed_when_so_set(rig):
    rig.set("access.mode", "card+pin+face")
    assert rig.attempt(ADA, "1").outcome == "card_needed"
    assert rig.attempt(ADA, card="111", pin="1234") == WELCOME
    for face, card, pin in [(ADA, "111", "4321"), (BEN, "111", "1234"), (ADA, "999", "1234")]:
        assert rig.attempt(face, card=card, pin=pin) == REFUSED


def test_someone_with_no_face_needs_their_card_and_pin_but_no_sensor(rig):
    rig.enrol("3", name="Cal", card="333", pin="9876")
    assert rig.attempt(CAL, "3") == REFUSED
    rig.sensor.become(SensorState.OFF)
    assert rig.attempt(NOBODY, card="333", pin="0000") == REFUSED
    number = rig.begin(card="333")
    rig.call(Keypad("9876"), Socket.CARDS)
    assert rig.verdict(number) == Verdict("granted", "Cal")
    with refused("invalid"):
        rig.call(EnterPin("9876"), Socket.PUBLIC)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"suspended": True}, "suspended"),
        ({"expires": date.today() - timedelta(2)}, "expired"),
        ({"groups": ["past"]}, "out_of_hours"),
    ],
)
def test_a_bar_is_told_only_to_the_right_face(rig, change, reason):
    rig.call(people.SetGroup(Group("past", valid_until=date(2020, 1, 1))))
    rig.call(people.UpdatePerson("1", **change))
    assert rig.attempt(BEN, "1") == REFUSED
    assert rig.attempt(ADA, "1") == Verdict("not_allowed")
    assert rig.last_attempt().reason == rig.test(ADA, "1").reason == reason


@pytest.mark.parametrize("change", [people.ErasePerson("1"), people.UpdatePerson("1", card=None)])
def test_a_change_in_mid_attempt_takes_effect(rig, change):
    rig.set("access.attempt_s", 60)
    number = rig.begin(card="111")
    rig.call(change)
    rig.place(ADA)
    assert rig.verdict(number) == REFUSED


def test_one_attempt_at_a_time_and_it_can_be_cancelled(rig):
    rig.set("screen.verdict_s", 0.1)
    number = rig.begin("1")
    with refused("busy"):
        rig.client().call(Start("2"))
    rig.call(Cancel(), Socket.PUBLIC)
    assert rig.verdict(number).outcome == "cancelled"
    wait_for(lambda: rig.display.phase is Phase.IDLE)


def test_cancelling_after_a_miss_is_still_a_failure(rig):
    rig.recognizer.templates_made = 0
    rig.sensor.faces = (NOBODY if rig.recognizer.templates_made else BEN for _ in itertools.count())
    number = rig.begin("1")
    wait_for(lambda: rig.recognizer.templates_made)
    rig.call(Cancel(), Socket.PUBLIC)
    assert rig.verdict(number) == REFUSED


def test_losing_the_sensor_ends_the_attempt_and_service_resumes(rig):
    number = rig.begin("1")
    rig.sensor.become(SensorState.MISSING)
    assert rig.verdict(number).outcome == "fault"
    wait_for(lambda: rig.display.sensor == "missing")
    rig.sensor.become(SensorState.OK)
    assert rig.attempt(ADA, "1") == WELCOME


def test_a_crash_refuses_that_attempt_alone_and_logs_nothing_personal(rig, caplog):
    assert rig.attempt(CRASH, "1").outcome == "fault"
    assert "ValueError" in caplog.text and "Ada" not in caplog.text
    assert rig.attempt(ADA, "1") == WELCOME


def test_what_cannot_be_logged_opens_nothing(rig, monkeypatch):
    def full(*_, **__):
        raise StorageFault("the disk is full")

    monkeypatch.setattr(rig.kiosk.gallery.audit, "append", full)
    assert rig.attempt(ADA, "1") == rig.attempt(BEN, "1") == Verdict("fault")
