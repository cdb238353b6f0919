"""Admins' accounts. Whoever is no owner can change only their own passphrase."""

from collections.abc import Awaitable
from typing import cast

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable

from kiosk.daemon.protocol.admin import Account, AddAdmin, ListAdmins, RemoveAdmin, Role, UpdateAdmin
from kiosk.errors import KioskError
from kiosk.gallery.fields import same
from kiosk.tui.admin.parts.dialogs import Confirm, FormDialog
from kiosk.tui.admin.parts.fields import passphrase_fields
from kiosk.tui.admin.parts.form import Field, Values
from kiosk.tui.admin.parts.link import task
from kiosk.tui.admin.parts.page import Page
from kiosk.tui.admin.parts.table import Table
from kiosk.tui.text import Line

ROLES = {"enroller": "Enrols, edits and erases people", "auditor": "Reads people and events", "owner": "Everything"}


class Admins(Page):
    TITLE = "Admins"
    BINDINGS = [Binding("ctrl+n", "add", "New admin"), Binding("delete", "remove", "Remove")]  # noqa: RUF012

    def compose(self) -> ComposeResult:
        self.table = Table({"Name": -2, "Role": 10, "May do": -3}, _cells)
        yield self.table
        what = "a role or a passphrase" if self.link.owns else "your own passphrase"
        yield Line(f"Enter changes {what}.", classes="detail")

    @task
    async def on_mount(self) -> None:
        me = Account(self.link.session.name, self.link.session.role)
        self.table.show(await self.link.client.call(ListAdmins()) if self.link.audits else [me])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.link.owns

    def _strong(self, passphrase: str) -> Awaitable[Account]:
        return self.link.client.call(UpdateAdmin(self.link.session.name, passphrase=passphrase, check_only=True))

    @task
    async def action_add(self) -> None:
        def unused(name: str) -> None:
            if same(name) in (same(account.name) for account in self.table.records):
                raise KioskError("there is an admin of that name already")

        async def save(values: Values) -> None:
            await self.link.client.call(AddAdmin(values["name"], cast(Role, values["role"]), values["passphrase"]))

        fields = [
            Field("name", "Name", required=True, check=unused),
            Field("role", "Role", choices=list(ROLES)),
            *passphrase_fields(self._strong),
        ]
        if await self.app.push_screen_wait(FormDialog("New admin", fields, save, "Add")):
            self.on_mount()

    @on(DataTable.RowSelected)
    @task
    async def _edit(self) -> None:
        account = self.table.chosen
        if not account or not (self.link.owns or account.name == self.link.session.name):
            return

        async def save(values: Values) -> None:
            if values["again"] != values["passphrase"]:
                raise KioskError("type the new passphrase twice")
            role = cast(Role, values.get("role", account.role))
            change = UpdateAdmin(account.name, role if role != account.role else None, values["passphrase"] or None)
            await self.link.client.call(change)

        fields = passphrase_fields(self._strong, required=not self.link.owns)
        if self.link.owns:
            fields.append(Field("role", "Role", account.role, choices=list(ROLES)))
        if await self.app.push_screen_wait(FormDialog(f"Admin {account.name}", fields, save)):
            self.on_mount()

    @task
    async def action_remove(self) -> None:
        if account := self.table.chosen:
            question = f"Remove the admin {account.name}? They can no longer sign in."
            if await self.app.push_screen_wait(Confirm("Remove", question, "Remove")):
                await self.link.client.call(RemoveAdmin(account.name))
                self.on_mount()


def _cells(account: Account) -> tuple[str, ...]:
    return account.name, account.role, ROLES[account.role]
