"""Grants and events: what the door integrations are promised."""

import pytest

from kiosk.config.paths import Socket
from kiosk.daemon.protocol.admin import ListEvents
from kiosk.daemon.protocol.doors import Answer, DoorEvent, Follow, Grants, ReportDoor
from kiosk.daemon.protocol.public import GetStatus, Verdict
from tests.appliance import wait_for
from tests.daemon.rig import refused
from tests.daemon.standins import ADA, BEN


def subscribe(rig, output):
    grants = rig.client(Socket.DOOR).stream(Grants(output))
    wait_for(lambda: rig.call(GetStatus()).door_output)
    return grants


def test_only_a_live_match_issues_a_grant_and_none_is_kept_for_later(rig):
    rig.attempt(ADA, "1")
    grants = subscribe(rig, "relay")
    assert rig.test(ADA, "1").accepted
    rig.attempt(BEN, "1")
    rig.attempt(BEN, "2")
    rig.attempt(ADA, "1")
    assert [next(grants).card, next(grants).card] == [None, "111"]


def test_there_is_one_subscriber_and_of_the_kind_that_is_set(rig):
    grants = subscribe(rig, "relay")
    with refused("busy"):
        next(rig.client(Socket.DOOR).stream(Grants("relay")))
    with refused("forbidden", "door.controller"):
        next(rig.client(Socket.DOOR).stream(Grants("controller")))
    rig.configure("[door]\ncontroller = true")
    with refused("forbidden", "door.controller"):
        next(grants)


@pytest.mark.parametrize(
    ("answer", "shown", "kind"),
    [
        ("granted", Verdict("granted", "Ada Lovelace"), "granted"),
        ("denied", Verdict("controller_denied"), "refused"),
        ("offline", Verdict("no_answer"), "refused"),
    ],
)
def test_the_screen_and_the_log_show_the_controllers_answer(rig, answer, shown, kind):
    rig.configure("[door]\ncontroller = true\nanswer_timeout_s = 30")
    grants = subscribe(rig, "controller")
    rig.place(ADA)
    number = rig.begin("1")
    grant = next(grants)
    rig.call(Answer("another grant", "granted"), Socket.DOOR)
    assert rig.display.phase == "waiting"
    rig.call(Answer(grant.id, answer), Socket.DOOR)
    assert rig.verdict(number) == shown
    assert [event.kind for event in rig.call(ListEvents(kinds=["granted", "refused"]))] == [kind]


def test_an_absent_or_silent_controller_lets_nobody_in(rig):
    rig.configure("[door]\ncontroller = true\nanswer_timeout_s = 0.1")
    assert rig.attempt(ADA, "1") == Verdict("no_answer")
    grants = subscribe(rig, "controller")
    assert rig.attempt(ADA, "1") == Verdict("no_answer")
    assert next(grants).card == "111"


def test_events_resume_from_a_cursor_and_hold_no_name_score_or_admin(rig):
    cursor = rig.call(GetStatus()).cursor
    rig.attempt(BEN, "1")
    rig.test(ADA, "1")
    rig.restart()
    events = (event for event in rig.client(Socket.EVENTS).stream(Follow(cursor)) if event.kind != "sensor")
    first = next(events)
    rig.attempt(ADA, "1")
    rig.call(ReportDoor(DoorEvent.OPENED), Socket.DOOR)
    seen = [first, next(events), next(events)]
    assert [(event.kind, event.person) for event in seen] == [("refused", None), ("granted", "1"), ("door", None)]
    assert {(event.name, event.score, event.admin) for event in seen} == {(None, None, None)}


def test_a_backlog_longer_than_a_page_arrives_whole_and_in_order(rig):
    with rig.kiosk.gallery.transaction():
        cursors = [rig.kiosk.gallery.audit.append("door", "opened").cursor for _ in range(250)]
    events = rig.client(Socket.EVENTS).stream(Follow(0, wait=False))
    assert [event.cursor for event in events if event.kind == "door"] == cursors
