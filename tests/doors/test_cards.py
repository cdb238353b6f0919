import logging

import pytest
from evdev import InputEvent, ecodes
from hypothesis import given
from hypothesis import strategies as st

from kiosk.doors import cards
from kiosk.doors.keys import Entry
from kiosk.doors.settings import CardSettings
from tests.appliance import wait_for
from tests.doors.hardware import Keyboard, key_events
from tests.doors.scripted import running


def typed(entry, events, now_s=0):
    return [text for event in events if (text := entry.feed(event, now_s))]


@given(st.text("0123456789abcdefABCDEF-", min_size=1, max_size=64))
def test_a_card_arrives_as_it_was_typed(card):
    assert typed(Entry(is_card=True), key_events(card + "\n")) == [card]


@pytest.mark.parametrize(
    ("keys", "entries"),
    [
        ("12\n\n34\n", ["12", "34"]),
        ("129\b3\n", ["123"]),
        ("99*12\n", ["12"]),
        ("12/34\n56\n", ["56"]),
        ("1" * 65 + "\n7\n", ["7"]),
    ],
)
def test_editing_keys_work_and_a_doubtful_entry_is_dropped_whole(keys, entries):
    assert typed(Entry(is_card=False), key_events(keys)) == entries


def test_an_entry_with_lost_keys_is_dropped():
    lost = InputEvent(0, 0, ecodes.EV_SYN, ecodes.SYN_DROPPED, 0)
    assert typed(Entry(is_card=True), [*key_events("12"), lost, *key_events("56\n78\n")]) == ["78"]


def test_a_held_key_counts_once():
    held = InputEvent(0, 0, ecodes.EV_KEY, ecodes.KEY_1, 2)
    assert typed(Entry(is_card=False), [*key_events("1"), held, held, *key_events("\n")]) == ["1"]


def test_half_a_pin_is_not_left_for_the_next_person():
    keypad = Entry(is_card=False)
    typed(keypad, key_events("12"))
    assert keypad.tick(11) is None
    assert typed(keypad, key_events("34\n"), 12) == ["34"]


@pytest.fixture
def plug(daemon, monkeypatch, stack):
    devices = {}

    def opened(path, readonly):
        if path not in devices:
            raise FileNotFoundError(2, "No such file or directory")
        return devices.pop(path)

    def plugged(path):
        device = devices[path] = Keyboard()
        wait_for(lambda: device.grabbed)
        return device

    monkeypatch.setattr(cards, "InputDevice", opened)
    stack.enter_context(running(cards.serve(CardSettings(readers=("reader",), keypads=("keypad",)))))
    return plugged


def test_a_reader_presents_cards_with_or_without_enter_and_a_keypad_cannot(plug, daemon):
    reader, keypad = plug("reader"), plug("keypad")
    reader.type("0012\n04A1")
    keypad.type("4321\n")
    wait_for(lambda: daemon.asked("PresentCard", "card") == ["0012", "04A1"])
    wait_for(lambda: daemon.asked("Keypad", "text") == ["4321"])


def test_a_reader_works_again_after_it_is_unplugged(plug, daemon):
    reader = plug("reader")
    reader.unplug()
    wait_for(lambda: not reader.grabbed)
    plug("reader").type("34\n")
    wait_for(lambda: daemon.asked("PresentCard", "card") == ["34"])


def test_an_entry_that_cannot_be_delivered_is_neither_kept_nor_logged(plug, daemon, caplog):
    caplog.set_level(logging.INFO)
    reader = plug("reader")
    daemon.refusing["PresentCard"] = "busy"
    reader.type("8675309\n")
    wait_for(lambda: "did not take" in caplog.text)
    daemon.close()
    daemon.refusing.clear()
    reader.type("8675309\n")
    wait_for(lambda: "was dropped" in caplog.text)
    daemon.start()
    reader.type("2\n")
    wait_for(lambda: daemon.asked("PresentCard", "card") == ["2"])
    assert "8675309" not in caplog.text


def test_the_real_library_waits_for_a_path_that_is_no_input_device(state, caplog):
    (file := state.state / "reader").touch()
    with running(cards.serve(CardSettings(readers=(str(file),)))) as task:
        wait_for(lambda: f"{file}: Inappropriate ioctl" in caplog.text)
        assert not task.done()
