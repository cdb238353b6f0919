"""The public screen as a program that nobody standing at it can leave."""

import signal
import sys
import termios
import time

from textual import events
from textual.screen import Screen

from kiosk.config.paths import Paths
from kiosk.daemon.journal import describe
from kiosk.tui.base import KioskApp
from kiosk.tui.public.screen import PublicScreen

RESTART_S = 0.5


class PublicApp(KioskApp, inherit_bindings=False):
    def __init__(self, paths: Paths, allow_quit: bool = False) -> None:
        super().__init__("public")
        self.paths, self.allow_quit = paths, allow_quit

    def get_default_screen(self) -> Screen[None]:
        return PublicScreen(self.paths)

    def on_key(self, event: events.Key) -> None:
        if self.allow_quit and event.key == "ctrl+q":
            self.exit()


def run_screen(paths: Paths, allow_quit: bool) -> None:
    """Starts the app again after each crash, until a signal from outside ends it."""
    # In the moment between two runs the terminal's own keys work again: take away those that send a signal.
    modes = termios.tcgetattr(sys.stdin)
    quiet = [*modes[:3], modes[3] & ~(termios.ISIG | termios.ECHO), *modes[4:]]
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        while True:
            try:
                PublicApp(paths, allow_quit).serve()
                return
            except Exception as error:
                print(f"The screen failed, and is starting again: {describe(error)}", file=sys.stderr, flush=True)
                time.sleep(RESTART_S)
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, modes)  # nothing typed at the kiosk reaches a shell
