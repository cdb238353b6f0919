"""Works an app as a person does, and reads what it shows."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events

from kiosk.tui.admin.app import AdminApp
from kiosk.tui.public.app import PublicApp
from kiosk.tui.widgets.canvas import Canvas
from kiosk.tui.widgets.headline import Headline
from kiosk.tui.widgets.sign import Sign
from tests.appliance import ADMIN, PASSPHRASE, PATIENCE_S

SNAPSHOTS = Path(__file__).with_name("snapshots")
POLL_S, SETTLE_S = 0.05, 3


def meaning(picture):
    if isinstance(picture, Headline):
        return picture.words
    return picture.symbol.name.lower() if isinstance(picture, Sign) else type(picture).__name__.lower()


class Terminal:
    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    def strips(self):
        with self.app._context():
            return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        """Each picture gives way to what it means: a headline to its words, and a sign to its name."""
        lines = [strip.text for strip in self.strips()]
        for picture in self.app.screen._compositor.visible_widgets:
            if isinstance(picture, Canvas):
                x, y, width, height = picture.region
                for row in range(y, y + height):
                    label = f"«{meaning(picture)}»" * (row == y + (height - 1) // 2)
                    lines[row] = lines[row][:x] + label.center(width) + lines[row][x + width :]
        return "\n".join(lines)

    @property
    def focus(self):
        """The id of the focused button, or of the field whose entry has the focus."""
        focused = self.app.focused
        return focused and (focused.id or focused.parent.parent.id)

    async def press(self, *keys):
        """Pilot's own `press` waits for an idle processor, which a live preview never leaves."""
        for key in keys:
            self.app.post_message(events.Key("space" if key == " " else key, key if len(key) == 1 else None))
        await self.pilot._wait_for_screen()
        await self.app.typed.join()

    async def fill(self, **values):
        for key, value in values.items():
            field = await self.until(lambda key=key: self.app.screen.query(f"Field#{key}").nodes)
            field[0].entry.value = value

    async def choose(self, button):
        """Moves to a button with the Tab key, and presses it."""
        await self.until(lambda: self.app.screen.query(f"Button#{button}") and self.focus)
        for _ in range(20):
            if self.focus == button:
                return await self.press("enter")
            before = self.app.focused
            await self.press("tab")
            await self.until(lambda before=before: self.app.focused is not before)
        raise AssertionError(f"Tab never reaches {button}:\n{self.text}")

    async def touch(self, words):
        """Touches the last place where the screen says that."""
        await self.sees(words)
        y, line = [(y, line) for y, line in enumerate(self.text.splitlines()) if words in line][-1]
        x = line.rindex(words) + len(words) // 2
        for kind in events.MouseDown, events.MouseUp:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
        await self.press()

    async def until(self, condition):
        start_s = time.monotonic()
        while not (value := condition()):
            waited_s = time.monotonic() - start_s
            assert not self.app.crash and waited_s < PATIENCE_S, f"it never came true:\n{self.text}"
            await asyncio.sleep(min(POLL_S + waited_s / 4, 5 * POLL_S))  # each look costs a whole drawing
        return value

    async def sees(self, *phrases):
        await self.until(lambda: (text := self.text) and all(phrase in text for phrase in phrases))

    async def misses(self, phrase):
        await self.until(lambda: phrase not in self.text)

    async def matches(self, name):
        """Waits for the screen to equal its snapshot. `KIOSK_SNAPSHOTS=update` writes that instead."""
        file = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("KIOSK_SNAPSHOTS") == "update":
            before = None
            while before != (before := self._lasting()):
                await asyncio.sleep(SETTLE_S)
            file.write_text(before, encoding="utf-8")
        expected = file.read_text(encoding="utf-8")
        try:
            await self.until(lambda: self._lasting() == expected)
        except AssertionError:
            assert self._lasting() == expected

    def _lasting(self):
        """Without the times, which change from run to run."""
        text = "".join(f"{line.rstrip()}\n" for line in self.text.splitlines())
        return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "YYYY-MM-DD hh:mm", text)


@asynccontextmanager
async def running(app, size=(80, 24)):
    async with app.run_test(size=size, notifications=False) as pilot:
        yield Terminal(pilot)


@asynccontextmanager
async def public_screen(appliance, size=(80, 24)):
    async with running(PublicApp(appliance.paths), size) as terminal:
        await terminal.until(lambda: terminal.app.screen.state)
        yield terminal


@asynccontextmanager
async def console(appliance, name=ADMIN, size=(80, 24)):
    async with running(AdminApp(appliance.paths), size) as terminal:
        await terminal.fill(name=name, passphrase=PASSPHRASE)
        await terminal.choose("submit")
        await terminal.sees("Search by name", "Last seen")
        await terminal.until(lambda: terminal.app.focused)
        yield terminal
