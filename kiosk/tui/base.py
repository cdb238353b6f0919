"""What the apps share: their look, and a crash that shows nothing of what was in memory."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.color import ColorSystem
from rich.console import RenderableType
from textual import events
from textual.app import App
from textual.filter import LineFilter

from kiosk.errors import KioskError
from kiosk.tui import look, typeahead
from kiosk.tui.text import plain

STYLES = Path(__file__).with_name("styles")


class KioskApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT: ClassVar[bool] = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (32, "-tall")]  # noqa: RUF012

    def __init__(self, *styles: str) -> None:
        self.sixteen_colours = look.on_console()
        super().__init__(css_path=[STYLES / f"{name}.tcss" for name in ("shared", *styles)])
        if self.console.color_system == "standard" and not self.sixteen_colours:
            # Containers and tmux announce a plain "xterm" or "screen", on terminals that have 256 colours.
            self.console._color_system = ColorSystem.EIGHT_BIT
        self.animation_level = "none"
        theme = look.CONSOLE if self.sixteen_colours else look.FULL
        self.register_theme(theme)
        self.theme = theme.name
        self.set_class(self.sixteen_colours, "-console")
        self._console_glyphs = look.ConsoleGlyphs()
        self.typed: asyncio.Queue[events.Event] = asyncio.Queue()
        self.crash: Exception | None = None

    def on_load(self) -> None:
        self.run_worker(typeahead.deal(self, self.typed, super().on_event))

    def on_marker(self, marker: typeahead.Marker) -> None:
        marker.arrived.set()

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._console_glyphs] if self.sixteen_colours else filters

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste):  # an entry would draw pasted escape codes as they are
            event.text = plain("\n".join(event.text.expandtabs(1).splitlines()))
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.typed.put_nowait(event)
        else:
            await super().on_event(event)

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or getattr(error, "error", error)
        super()._handle_exception(error)
        self._exit_renderables.clear()

    def panic(self, *renderables: RenderableType) -> None:
        # Textual would print a traceback with every local variable in it: names, PINs and passphrases.
        self.crash = self.crash or KioskError("the terminal sent something unreadable; set it to UTF-8")
        super().panic()

    def serve(self) -> None:
        """Runs until the app ends, and raises what crashed it."""
        self.run()
        if self.crash:
            raise self.crash


def require_terminal(command: str) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):  # Textual draws on standard error
        raise KioskError(f"`kiosk {command}` needs a terminal; over SSH, use `ssh -t`")
