"""`kiosk demo`, with and without a terminal."""

import os
import signal
import subprocess

from kiosk.daemon.protocol.admin import ListEvents
from kiosk.daemon.protocol.public import Outcome
from kiosk.demo import appliance, cast, story
from kiosk.tui.demo.app import DemoApp
from tests.appliance import KIOSK, PATIENCE_S
from tests.tui.pty_process import PtyProcess
from tests.tui.terminal import running


def test_without_a_terminal_it_plays_the_story_and_leaves_nothing(tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path), "KIOSK_STATE": str(tmp_path / "not-the-demos")}
    result = subprocess.run([*KIOSK, "demo"], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert [line.partition(" (")[0] for line in result.stdout.splitlines()[1:]] == [
        "Ada, as 1001: accepted",
        "A stranger, as 1001: refused",
        "A printed photo, as 1001: refused",
    ]
    assert not list(tmp_path.iterdir())


def test_in_a_terminal_it_opens_the_screens_and_leaves_nothing_when_that_closes(tmp_path):
    with PtyProcess([*KIOSK, "demo"], os.environ | {"TMPDIR": str(tmp_path), "TERM": "xterm"}) as demo:
        demo.expect("Press Enter: enrol Ada")
        assert b"38;5;" in demo.output  # 256 colours, though "xterm" announces 16
        demo.send(b"\r")
        demo.hang_up()
        assert demo.process.wait(PATIENCE_S) == 128 + signal.SIGHUP
    assert not list(tmp_path.iterdir())


async def test_a_wrong_verdict_fails_the_story(monkeypatch):
    monkeypatch.setattr(cast, "visits", lambda enrolled: [cast.Visit(enrolled, (Outcome.REFUSED,))])
    lines = []
    with appliance.running() as demo:
        assert not await story.play(demo, lines.append)
    assert lines[-1].endswith("WRONG")


async def test_enter_alone_walks_through_the_whole_story():
    with appliance.running() as demo:
        async with running(DemoApp(demo)) as terminal:
            await terminal.sees("Press Enter: enrol Ada")
            await terminal.press("enter")
            for button in "name", "screen", "save":
                await terminal.until(lambda button=button: terminal.focus in ("id", button))
                await terminal.press("enter")
                await terminal.until(lambda: terminal.focus != "id")
            for phrases in (
                ("Ada is enrolled.",),
                ("Please go in.", "Accepted: the face matched. Press Enter: a stranger"),
                ("Try again, or ask", "Refused: the face did not match. Press Enter: someone holds up"),
                ("Refused: ", "Press Enter: open the admin console"),
            ):
                await terminal.sees(*phrases)
                await terminal.press("enter")
            await terminal.sees("Last seen", "Ada")
            events = await terminal.app.link.client.call(ListEvents(kinds=["granted", "refused"]))
            assert [event.kind for event in events] == ["refused", "refused", "granted"]
            await terminal.press("ctrl+l")
            await terminal.sees("Admin console")
            await terminal.press("q")
            await terminal.until(lambda: terminal.app.return_code == 0)
