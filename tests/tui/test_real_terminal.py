"""The commands themselves, on a pseudo-terminal."""

import re

import pytest

from tests.appliance import ADMIN, KIOSK, PASSPHRASE
from tests.tui.pty_process import CODES, PtyProcess

CONTROL_KEYS = bytes(code for code in range(32) if code not in b"\r\n\x1b")
FUNCTION_KEYS = b"".join(b"\x1b[%d~" % number for number in range(11, 25))
PASTE = b"\x1b[200~; sh\r!sh\r\x1b[201~"
# In every font of the Linux console.
CONSOLE_GLYPHS = set("─│┌┐└┘═║╔╗╚╝█░▒·•ñ")


def unusual_in(output):
    text = output.decode()
    colours = {code for codes in re.findall(r"\x1b\[([\d;]*)m", text) for code in codes.split(";")}
    return {glyph for glyph in CODES.sub("", text) if not glyph.isascii()} - CONSOLE_GLYPHS | colours & {"38", "48"}


def test_no_key_paste_or_crash_leaves_the_public_screen(appliance):
    with PtyProcess([*KIOSK, "screen"], appliance.env | {"TERM": "xterm-256color"}) as screen:
        screen.expect("Your ID")
        screen.send(CONTROL_KEYS + FUNCTION_KEYS + PASTE + b"42")
        screen.expect(" 42_")
        screen.send(b"\xff\xfe")  # not UTF-8: it crashes Textual's reader
        screen.expect("starting again")
        screen.send(b"\x03\x1a\x1c")
        screen.expect("Your ID")
        screen.send(b"\x03\x1a\x1c77")
        screen.expect(" 77_")
        assert b"Traceback" not in screen.output and b"sh" not in CODES.sub("", screen.output.decode()).encode().split()
        screen.process.terminate()
        assert screen.status() == 0


def test_the_console_form_keeps_to_sixteen_colours_and_common_glyphs(appliance):
    appliance.enrol("1001", "ada")
    appliance.place("ada")
    env = appliance.env | {"TERM": "linux"}
    with PtyProcess([*KIOSK, "screen", "--allow-quit"], env) as screen:
        screen.expect("Your ID")
        screen.send(b"1001\r")
        screen.expect("Please go in.")
        screen.send(b"\x11")
        assert screen.status() == 0
    assert b"\x07" in screen.output
    assert not unusual_in(screen.output)

    with PtyProcess([*KIOSK, "admin"], env) as console:
        console.expect("Passphrase")
        console.send(f"x\x7f{ADMIN}\r{PASSPHRASE}\r".encode())  # in one burst, as from a password manager
        console.expect("Enrolled")
        for key, words in (b"B", "Granted"), (b"C", "threshold"), (b"E", "access.mode"):
            console.send(b"\x1b[[" + key)  # the Linux console's own F2, F3 and F5
            console.expect(words)
        console.send(b"\x11")
        assert console.status() == 0
    assert not unusual_in(console.output)


@pytest.mark.parametrize("command", ["screen", "admin"])
def test_without_a_terminal_it_says_so(appliance, command):
    result = appliance.kiosk(command)
    assert result.returncode == 2 and "needs a terminal" in result.stderr and result.stderr.count("\n") == 1


def test_the_console_says_in_one_line_that_the_daemon_is_stopped(appliance, tmp_path):
    result = appliance.kiosk("admin", KIOSK_STATE=str(tmp_path))
    assert result.returncode == 2 and "not running" in result.stderr and result.stderr.count("\n") == 1
