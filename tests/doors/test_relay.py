import time
from datetime import UTC, datetime

import gpiod
import pytest

from kiosk.cli.main import main
from kiosk.doors import relay
from kiosk.doors.settings import RelaySettings
from tests.appliance import wait_for
from tests.doors.scripted import running
from tests.doors.services import configure

LOCK, CONTACT, BUTTON, TAMPER = 17, 27, 22, 23


@pytest.fixture
def start(daemon, chip, stack):
    def started(lock_active_low=False, pulse_s=60, **settings):
        chip.switch(CONTACT, closed=True)
        chip.switch(TAMPER, closed=True)
        inputs = {"contact_line": CONTACT, "exit_button_line": BUTTON, "tamper_line": TAMPER}
        stack.enter_context(
            running(relay.serve(RelaySettings(LOCK, lock_active_low, pulse_s=pulse_s, **inputs, **settings)))
        )
        wait_for(lambda: chip.claimed and (daemon.refusing or len(reports(daemon)) == 3))

    return started


def reports(daemon):
    return daemon.asked("ReportDoor", "event")


@pytest.mark.parametrize("active_low", [False, True])
def test_a_grant_gives_one_pulse(start, daemon, chip, active_low):
    start(active_low, pulse_s=0.1)
    daemon.grant()
    wait_for(lambda: reports(daemon) == ["locked", "closed", "tamper_cleared", "unlocked", "locked"])
    assert chip.levels == [active_low, not active_low, active_low]


def test_a_replayed_late_or_postdated_grant_opens_nothing(start, daemon, chip, caplog):
    start(pulse_s=0.1)
    time.sleep(1.2)
    daemon.grant(age_s=1.1)
    daemon.grant(age_s=-60)
    used = daemon.grant()
    wait_for(lambda: chip.levels == [False, True, False])
    daemon.grant(again=used)
    wait_for(lambda: caplog.text.count("late or repeated") == 3)
    assert chip.levels == [False, True, False]


def test_a_grant_from_before_a_restart_opens_nothing(start, daemon, chip, caplog):
    before_s = time.monotonic()
    start()
    daemon.grant(age_s=time.monotonic() - before_s + 0.2)
    wait_for(lambda: "late or repeated" in caplog.text)
    assert chip.levels == [False]


@pytest.mark.parametrize("fault", ["stops", "hangs"])
def test_the_lock_engages_when_the_daemon_is_lost(start, daemon, chip, fault):
    start()
    daemon.grant()
    wait_for(lambda: chip.high[LOCK])
    if fault == "stops":
        daemon.close()
    else:
        daemon.frozen = True
    wait_for(lambda: not chip.high[LOCK], timeout_s=30)  # half the pulse
    assert chip.claimed


def test_the_lock_engages_when_the_service_stops(start, daemon, chip, stack):
    start()
    daemon.grant()
    wait_for(lambda: chip.high[LOCK])
    stack.close()
    assert not chip.high[LOCK] and not chip.claimed


def test_lock_engages_a_line_that_a_killed_service_left_released(state, chip):
    chip.high[LOCK] = True
    configure(state, "relay", {"lock_line": LOCK, "lock_active_low": False})
    assert main(["door", "relay", "--lock"]) == 0
    assert not chip.high[LOCK] and not chip.claimed


def test_people_can_leave_without_the_daemon_and_it_is_told_when(start, daemon, chip, caplog):
    start()
    daemon.close()
    wait_for(lambda: "not running" in caplog.text)
    chip.switch(BUTTON, closed=True)
    wait_for(lambda: chip.high[LOCK])
    back = datetime.now(UTC)
    daemon.start()
    wait_for(lambda: reports(daemon)[-2:] == ["exit_button", "unlocked"])
    assert datetime.fromisoformat(daemon.asked("ReportDoor", "time")[-2]) < back
    assert chip.high[LOCK]


def test_a_button_jammed_at_the_start_opens_nothing(start, chip):
    chip.switch(BUTTON, closed=True)
    start()
    assert chip.levels == [False]


def test_forced_held_open_and_tamper_are_reported(start, daemon, chip, caplog):
    start(held_open_s=0.1)
    chip.switch(CONTACT, closed=False)
    wait_for(lambda: reports(daemon)[3:] == ["opened", "forced", "held_open"])
    chip.switch(TAMPER, closed=False)
    wait_for(lambda: reports(daemon)[-1] == "tamper")
    daemon.grant()
    wait_for(lambda: "tamper switch is open" in caplog.text)
    assert chip.levels == [False]


def test_reports_that_the_daemon_is_too_busy_for_delay_no_grant_and_are_not_lost(start, daemon, chip):
    daemon.refusing["ReportDoor"] = "busy"
    start()
    daemon.grant()
    wait_for(lambda: chip.high[LOCK])
    daemon.refusing.clear()
    wait_for(lambda: reports(daemon) == ["locked", "closed", "tamper_cleared", "unlocked"])


def test_the_real_library_names_a_missing_chip(state, capsys):
    assert gpiod.request_lines.__module__ == "gpiod"
    configure(state, "relay", {"chip": str(state.state / "gpiochip9"), "lock_line": LOCK, "lock_active_low": False})
    assert main(["door", "relay"]) == 2
    assert "gpiochip9: cannot claim lines [17]" in capsys.readouterr().err
