import json

import pytest

from kiosk.cli.main import main
from kiosk.doors.events import follow
from tests.appliance import wait_for
from tests.doors.services import command


def test_follow_prints_each_event_once_across_a_restart_of_the_daemon(daemon):
    def cursors():
        return [json.loads(line)["cursor"] for line in process.output().splitlines() if line.endswith("}")]

    daemon.happen("refused")
    daemon.happen("granted", person="1001")
    with command(daemon.paths, "events", "--follow", "--json", "--after", "1") as process:
        wait_for(lambda: cursors() == [2])
        daemon.close()
        daemon.happen("refused")
        daemon.start()
        daemon.happen("refused")
        wait_for(lambda: cursors() == [2, 3, 4])


def test_the_client_follows_from_the_moment_of_the_call(daemon):
    daemon.happen("refused")
    events = follow()
    daemon.happen("granted", person="1001")
    assert next(events) == daemon.events[1]
    events.close()


def test_a_listing_ends_and_keeps_control_codes_off_the_terminal(daemon, capsys):
    daemon.happen("granted", person="\x1b[2J")
    daemon.happen("door", reason="forced")
    assert main(["events"]) == 0
    first, second = capsys.readouterr().out.splitlines()
    assert first.endswith(r"granted  \x1b[2J") and second.endswith("door     forced")


@pytest.mark.parametrize("cursor", ["-1", "7"])
def test_a_cursor_from_elsewhere_is_refused(daemon, capsys, cursor):
    assert main(["events", "--follow", "--after", cursor]) == 2
    assert "cursors run from 0 to 0" in capsys.readouterr().err


def test_a_stopped_daemon_is_named(state, capsys):
    assert main(["events", "--follow"]) == 2
    assert "the daemon is not running" in capsys.readouterr().err
