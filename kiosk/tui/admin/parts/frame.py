"""What every screen of the console has: its keys, its footer and its buttons."""

import asyncio
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Button, Footer
from textual.widgets.button import ButtonVariant

from kiosk.tui.admin.parts.keyboard import Keyboard
from kiosk.tui.text import plain

Result = TypeVar("Result")


class Frame(Screen[Result]):
    AUTO_FOCUS = "Input, Select, DataTable, TextArea, Button"
    BINDINGS = [  # noqa: RUF012
        Binding("down,right", "app.focus_next", show=False),
        Binding("up,left", "app.focus_previous", show=False),
        Binding("f9", "toggle_keyboard", "Touch keys"),
    ]

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="body"):
            yield from self.body()
        yield Keyboard()
        yield Footer(show_command_palette=False)

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        """A button's name is an action of this screen. Textual's own `action` would give a double press to the next."""
        if event.button.name and self.is_active:
            await self.run_action(event.button.name)

    def action_toggle_keyboard(self) -> None:
        self.app.toggle_class("-touch")


class Dialog(Frame[Result | None]):
    """A box in the middle of the screen. Leaving it gives None."""

    BINDINGS = [Binding("escape", "dismiss", "Back")]  # noqa: RUF012

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = Content(plain(self.heading))
            yield from self.contents()


async def swap(holder: Widget, *widgets: Widget) -> None:
    with holder.app.batch_update():
        await asyncio.shield(holder.remove_children())  # cancelling a removal would stop the whole app
        await holder.mount_all(widgets)


class Buttons(Horizontal):
    pass


def button(label: str, variant: ButtonVariant = "default", **options: Any) -> Button:
    made = Button(Content(label), variant, compact=True, **options)
    made.active_effect_duration = 0
    return made
