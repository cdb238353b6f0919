"""Forms whose fields are checked as they are typed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from inspect import isawaitable

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Button, Input, Select

from kiosk.errors import KioskError
from kiosk.tui.admin.parts.frame import Buttons, button
from kiosk.tui.admin.parts.link import Failed, ends_session, sentence, task
from kiosk.tui.text import Line, plain, put

Values = dict[str, str]
Check = Callable[[str], object]  # raises KioskError, at once or when awaited
PAUSE_S = 0.25  # in typing, before a check
LONGEST = 256


class Field(Vertical):
    def __init__(
        self,
        key: str,
        label: str,
        value: str = "",
        *,
        hint: str = "",
        check: Check | None = None,
        choices: Sequence[str] = (),
        required: bool = False,
        secret: bool = False,
        longest: int = LONGEST,
    ) -> None:
        super().__init__(id=key)
        self.label, self.hint, self.check, self.required, self.secret = label, hint, check, required, secret
        self._first, self._first_shown = value, plain(value)
        self._remark = ""
        self.entry: Input | Select[str]
        if choices:
            options = [(Content(plain(choice)), choice) for choice in choices]
            self.entry = Select(options, value=value or choices[0], allow_blank=False, compact=True)
        else:
            self.entry = Input(self._first_shown, password=secret, max_length=longest, compact=True)

    @property
    def value(self) -> str:
        typed = str(self.entry.value)
        return self._first if typed == self._first_shown else typed if self.secret else typed.strip()

    def compose(self) -> ComposeResult:
        with Horizontal(classes="row"):
            yield Line(self.label, classes="label")
            yield self.entry
            yield from self.extras()
        yield Line(classes="note")

    def extras(self) -> ComposeResult:
        return ()

    @on(Input.Changed)
    @on(Select.Changed)
    @task
    async def _check_soon(self) -> None:
        await asyncio.sleep(PAUSE_S)
        if self.value:
            await self.valid()
        else:
            self.remark()

    async def valid(self) -> bool:
        try:
            if self.required and not self.value:
                raise KioskError("this is needed")
            if self.value and self.check and isawaitable(answer := self.check(self.value)):
                await answer
        except KioskError as error:
            if ends_session(error):
                raise
            self.remark(f"✗ {sentence(error)}", wrong=True)
            return False
        self.remark()
        return True

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _moved(self) -> None:
        self.set_class(self.has_focus_within, "current")
        if not self.has_class("wrong"):
            self.remark(self._remark)

    def remark(self, text: str = "", wrong: bool = False) -> None:
        """With nothing to remark, the field that has the keyboard shows its hint."""
        self._remark = text
        put(self, ".note", text or self.hint * self.has_focus_within)
        self.set_class(wrong, "wrong")


class Form(Vertical):
    """Hands its values to `submit`, and shows the refusal if there is one."""

    class Done(Message):
        def __init__(self, result: object) -> None:
            super().__init__()
            self.result = result

    def __init__(
        self, fields: Sequence[Field], submit: Callable[[Values], Awaitable[object]], label: str, *others: Button
    ) -> None:
        super().__init__()
        self.fields, self.submit = fields, submit
        self.buttons = [button(label, "primary", id="submit"), *others]
        self._busy = False

    def compose(self) -> ComposeResult:
        yield VerticalScroll(*self.fields, can_focus=False)
        yield Line(classes="problem")
        yield Buttons(*self.buttons)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        entries = [field.entry for field in self.fields]
        for field in self.fields[entries.index(event.input) + 1 :]:
            if field.required and not field.value:
                field.entry.focus()
                return
        self._start()

    @on(Button.Pressed, "#submit")
    def _start(self) -> None:
        if not self._busy:  # a second Enter must not cut the first one short
            self._busy = True
            self._submit()

    @task
    async def _submit(self) -> None:
        try:
            put(self, ".problem", "")
            if wrong := [field for field in self.fields if not await field.valid()]:
                wrong[0].entry.focus()
            else:
                self.post_message(self.Done(await self.submit({str(field.id): field.value for field in self.fields})))
        finally:
            self._busy = False

    def on_failed(self, event: Failed) -> None:
        if not ends_session(event.error):
            event.stop()
            put(self, ".problem", f"✗ {sentence(event.error)}")
