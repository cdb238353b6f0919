"""The two dialogs that most actions need: fill in a form, and confirm."""

from collections.abc import Awaitable, Callable, Sequence

from textual.app import ComposeResult

from kiosk.tui.admin.parts.form import Field, Form, Values
from kiosk.tui.admin.parts.frame import Buttons, Dialog, button
from kiosk.tui.text import Line


class FormDialog(Dialog[bool]):
    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Awaitable[object]],
        label: str = "Save",
        intro: str = "",
    ) -> None:
        super().__init__(heading)
        self.intro = intro
        self.form = Form(fields, submit, label, button("Cancel", name="dismiss"))

    def contents(self) -> ComposeResult:
        if self.intro:
            yield Line(self.intro, classes="intro")
        yield self.form

    def on_form_done(self) -> None:
        self.dismiss(True)


class Confirm(Dialog[bool]):
    """Enter alone declines."""

    AUTO_FOCUS = "#no"

    def __init__(self, heading: str, question: str, label: str) -> None:
        super().__init__(heading)
        self.question, self.label = question, label

    def contents(self) -> ComposeResult:
        yield Line(self.question, classes="intro")
        yield Buttons(
            button(self.label, "error", id="yes", name="dismiss(True)"),
            button("Cancel", id="no", name="dismiss"),
        )
