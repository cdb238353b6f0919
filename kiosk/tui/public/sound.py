"""A verdict's sound: one high note to go in, three low ones otherwise."""

from functools import partial

from textual.app import App

from kiosk.tui import look

NOTE_MS, GAP_S = 130, 0.2
HIGH_HZ, LOW_HZ = 1320, 330


def sound(app: App[None], granted: bool) -> None:
    _note(app, HIGH_HZ if granted else LOW_HZ)
    if not granted:
        for count in 1, 2:
            app.set_timer(count * GAP_S, partial(_note, app, LOW_HZ))


def _note(app: App[None], pitch_hz: int) -> None:
    if look.on_console() and app._driver:  # only the Linux console's bell has a pitch: see console_codes(4)
        app._driver.write(f"\x1b[10;{pitch_hz}]\x1b[11;{NOTE_MS}]")
    app.bell()
