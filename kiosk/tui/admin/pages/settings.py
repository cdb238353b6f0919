"""The daemon's settings, and the privacy notice."""

from collections.abc import Awaitable

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, TextArea

from kiosk.daemon.protocol.admin import GetNotice, ListSettings, SetNotice, SetSetting, Setting
from kiosk.daemon.protocol.public import Notice
from kiosk.tui.admin.parts.dialogs import FormDialog
from kiosk.tui.admin.parts.form import Field, Values
from kiosk.tui.admin.parts.frame import Buttons, Dialog, button
from kiosk.tui.admin.parts.link import Link, task
from kiosk.tui.admin.parts.page import Page
from kiosk.tui.admin.parts.table import Table
from kiosk.tui.text import Line, cell, plain, put
from kiosk.tui.widgets.canvas import ink_colour
from kiosk.tui.widgets.picture import Ink


class Settings(Page):
    TITLE = "Settings"
    BINDINGS = [Binding("delete", "reset", "Reset"), Binding("n", "notice", "Privacy notice")]  # noqa: RUF012

    def compose(self) -> ComposeResult:
        self.table = Table({"Setting": 23, "Value": -2, "Set by": 6, "Meaning": -5}, self._cells)
        yield self.table
        yield Line(classes="detail")

    @task
    async def on_mount(self) -> None:
        settings = await self.link.client.call(ListSettings())
        self.table.show(sorted(settings, key=lambda setting: not setting.editable))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.link.owns

    def on_data_table_row_highlighted(self) -> None:
        if setting := self.table.chosen:
            how = "Enter changes it." if self.link.owns else "An owner can change it."
            put(
                self,
                ".detail",
                f"{setting.help}.\n{how if setting.editable else 'Only the config file can change it.'}",
            )

    @on(DataTable.RowSelected)
    @task
    async def _edit(self) -> None:
        setting = self.table.chosen
        if not (setting and setting.editable and self.link.owns):
            return

        def check(value: str) -> Awaitable[Setting]:
            return self.link.client.call(SetSetting(setting.key, value, check_only=True))

        async def save(values: Values) -> None:
            await self.link.client.call(SetSetting(setting.key, values["value"]))

        hint = "" if setting.choices else setting.expects.capitalize()
        field = Field("value", "Value", setting.value, hint=hint, check=check, choices=setting.choices)
        if await self.app.push_screen_wait(FormDialog(setting.key, [field], save, intro=f"{setting.help}.")):
            self.on_mount()

    @task
    async def action_reset(self) -> None:
        if (setting := self.table.chosen) and setting.origin == "admin":
            await self.link.client.call(SetSetting(setting.key, None))
            self.on_mount()

    @task
    async def action_notice(self) -> None:
        self.app.push_screen(NoticeDialog(self.link, await self.link.client.call(GetNotice())))

    def _cells(self, setting: Setting) -> tuple[str | Text, ...]:
        quiet = ink_colour(Ink.QUIET, self.app)
        key = cell(setting.key, "" if setting.editable else quiet)
        return key, setting.value, setting.origin.removeprefix("default"), cell(setting.help, quiet)


class NoticeDialog(Dialog[None]):
    def __init__(self, link: Link, notice: Notice) -> None:
        super().__init__(f"Privacy notice, version {notice.version}")
        self.link = link
        self.editor = TextArea(plain(notice.text), compact=True, highlight_cursor_line=False)

    def contents(self) -> ComposeResult:
        yield Line("People agree to this when they enrol. Its beginning shows on the kiosk at rest.", classes="intro")
        yield self.editor
        yield Buttons(button("Save", "primary", id="save", name="save"), button("Cancel", name="dismiss"))

    @task
    async def action_save(self) -> None:
        notice = await self.link.client.call(SetNotice(self.editor.text))
        self.app.notify(f"The notice is now at version {notice.version}.")
        self.dismiss()
