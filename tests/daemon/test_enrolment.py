from concurrent.futures import ThreadPoolExecutor

import pytest

from kiosk.access import scan
from kiosk.capture.state import SensorState
from kiosk.config.paths import Socket
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import ListEvents, SignOut
from kiosk.daemon.protocol.doors import PresentCard
from kiosk.daemon.protocol.public import AnswerConsent, Cancel, Phase
from tests.appliance import wait_for
from tests.daemon.rig import refused
from tests.daemon.standins import ADA, BEN, CAL, FAR, capture


def look(face):
    return people.AddCapture(pack_capture(capture(face)))


@pytest.fixture
def begun(rig, monkeypatch):
    monkeypatch.setattr(scan, "SPACING_S", 0)
    monkeypatch.setattr(scan, "PATIENCE_S", 0)
    client = rig.admin()
    client.call(people.BeginEnrolment("3", "Cal"))
    client.call(people.RecordConsent("verbal"))
    return client


def test_the_guided_steps_store_the_person_only_at_the_end(rig, begun):
    rig.place(CAL)
    steps = list(begun.stream(people.Scan()))
    assert (steps[0].turn, steps[-1].turn, steps[-1].progress, len(steps[-1].done)) == ("ahead", None, 1, 5)
    assert begun.call(people.FindDuplicates()) == []
    assert begun.call(people.Trial()).accepted
    rig.place(BEN)
    assert not begun.call(people.Trial()).accepted
    assert rig.call(people.FindPeople()).total == 2
    consent = begun.call(people.CommitEnrolment()).consent
    assert (consent.method, consent.admin, consent.notice_version) == ("verbal", "olive", rig.display.notice.version)
    assert rig.attempt(CAL, "3").name == "Cal"


def test_nothing_is_captured_or_stored_without_consent(rig):
    rig.call(people.BeginEnrolment("3", "Cal", card="333", pin="1234"))
    for step in (look(CAL), people.CommitEnrolment()):
        with refused("invalid", "consent"):
            rig.call(step)
    client = rig.admin()
    client.call(people.BeginEnrolment("3", "Cal"))
    with refused("invalid", "consent"):
        list(client.stream(people.Scan()))


@pytest.mark.parametrize("answer", [AnswerConsent(True), AnswerConsent(False), Cancel()])
def test_the_person_can_answer_on_the_public_screen(rig, begun, answer):
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(begun.call, people.AskConsent())
        wait_for(lambda: rig.display.phase is Phase.CONSENT)
        rig.call(answer, Socket.PUBLIC)
        assert asking.result() is (answer == AnswerConsent(True))
    if asking.result():
        begun.call(look(CAL))
        assert begun.call(people.CommitEnrolment()).consent.method == "screen"
    else:
        with refused("invalid", "consent"):
            begun.call(look(CAL))


@pytest.mark.parametrize("leave", [lambda c: c.call(people.CancelEnrolment()), lambda c: c.call(SignOut()), None])
def test_leaving_stores_nothing(rig, begun, leave):
    begun.call(look(CAL))
    leave(begun) if leave else begun.close()
    wait_for(lambda: not any(caller.enrolment for caller in rig.kiosk.callers.copy()))
    assert rig.call(people.FindPeople("Cal")).total == 0


def test_a_dropped_scan_frees_the_kiosk(rig, begun):
    steps = begun.stream(people.Scan())
    next(steps)
    with refused("busy"):
        rig.begin("1")
    begun.close()
    wait_for(lambda: rig.display.phase is Phase.IDLE)
    assert rig.attempt(ADA, "1").outcome == "granted"


def test_a_scan_needs_a_sensor(rig, begun):
    rig.sensor.become(SensorState.MISSING)
    with refused("no_sensor", "missing"):
        list(begun.stream(people.Scan()))


def test_a_face_that_is_enrolled_already_draws_a_warning(rig, begun):
    begun.call(look(ADA))
    assert begun.call(people.FindDuplicates()) == [people.Duplicate("1", "Ada Lovelace")]
    begun.call(people.BeginEnrolment("1", purpose="replace"))
    begun.call(people.RecordConsent("written"))
    begun.call(look(ADA))
    assert begun.call(people.FindDuplicates()) == []


def test_files_that_are_poor_or_of_someone_else_are_left_out(rig, begun):
    begun.call(look(CAL))
    for face, words in [(FAR, "closer"), (BEN, "same person")]:
        with refused("unusable", words):
            begun.call(look(face))
    assert begun.call(people.CommitEnrolment()).looks == 1


def test_a_look_of_someone_else_cannot_be_added_to_a_mistyped_id(rig):
    with refused("unusable", "same person"):
        rig.enrol("1", CAL, purpose="add_look")
    assert not rig.test(CAL, "1").accepted


def test_an_id_in_use_is_not_overwritten_unasked(rig):
    with refused("invalid", "already enrolled"):
        rig.enrol("1", CAL)
    rig.enrol("1", CAL, purpose="replace")
    assert (rig.test(CAL).person, rig.test(ADA).accepted) == ("1", False)


def test_a_card_read_for_an_admin_starts_no_attempt(rig):
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(rig.admin().call, people.ReadCard())
        wait_for(lambda: rig.kiosk.desk.card.open)
        rig.call(PresentCard("555"), Socket.CARDS)
        assert (reading.result(), rig.display.attempt) == ("555", 0)


def test_a_recording_is_logged_and_announced_and_the_person_can_stop_it(rig):
    rig.sensor.gap_s = 0.05
    frames = rig.admin().stream(people.Record(300))
    next(frames)
    assert rig.display.phase is Phase.RECORDING
    assert rig.call(ListEvents(kinds=["recorded"]))[0].admin == "olive"
    rig.call(Cancel(), Socket.PUBLIC)
    with refused("stopped"):
        list(frames)
