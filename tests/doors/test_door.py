"""The lock's rules, against a clock that the test turns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.doors.door import Door
from kiosk.doors.settings import RelaySettings


def shut_door(**settings):
    released, events = [], []
    door = Door(RelaySettings(0, False, **settings), released.append, events.append)
    door.contact(False, 0)
    events.clear()
    return door, released, events


def test_a_grant_releases_the_lock_for_one_pulse():
    door, released, events = shut_door(pulse_s=4)
    door.grant(10)
    door.tick(13.9)
    assert (released, door.due_s) == ([True], 14)
    door.tick(14)
    assert (released, events) == ([True, False], ["unlocked", "locked"])


def test_the_lock_engages_as_soon_as_someone_has_gone_through():
    door, released, events = shut_door()
    door.grant(10)
    door.contact(True, 11)
    door.contact(False, 12)
    assert (released, events) == ([True, False], ["unlocked", "opened", "closed", "locked"])


def test_a_door_swinging_shut_does_not_take_the_next_persons_pulse():
    door, _, _ = shut_door()
    door.grant(10)
    door.contact(True, 11)
    door.grant(12)
    door.contact(False, 13)
    assert door.unlocked


@pytest.mark.parametrize(("opened_s", "wanted", "forced"), [(15.5, True, False), (17, True, True), (17, False, False)])
def test_opening_a_locked_door_is_forcing_it(opened_s, wanted, forced):
    door, _, events = shut_door(report_forced=wanted)
    door.grant(10)
    door.tick(15)
    door.contact(True, opened_s)
    assert ("forced" in events) == forced


def test_a_door_held_open_is_reported_once():
    door, _, events = shut_door(held_open_s=20)
    door.exit_button(True, 0)
    door.contact(True, 1)
    door.tick(20.9)
    assert events == ["exit_button", "unlocked", "opened", "locked"]
    door.tick(21)
    door.tick(90)
    assert events[4:] == ["held_open"]


def test_an_open_case_stops_grants_but_lets_people_leave():
    door, released, _ = shut_door()
    door.grant(0)
    door.tamper(True, 1)
    assert not door.grant(2)
    assert released == [True, False]
    door.exit_button(True, 3)
    assert door.unlocked


@given(
    st.lists(st.tuples(st.sampled_from(["grant", "exit_button", "contact", "tamper"]), st.booleans(), st.floats(0, 9)))
)
def test_the_lock_is_released_only_within_a_pulse_of_a_grant_or_a_press(steps):
    door, released, _ = shut_door(pulse_s=5)
    now_s, asked_s = 0.0, -99.0
    for what, level, pause_s in steps:
        if (
            door.grant(now_s)
            if what == "grant"
            else getattr(door, what)(level, now_s) or (what == "exit_button" and level)
        ):
            asked_s = now_s
        now_s += pause_s
        door.tick(now_s)
        assert released[-1:] != [True] or now_s < asked_s + 5
