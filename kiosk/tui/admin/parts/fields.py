"""Fields and wordings that several forms share."""

from datetime import date, datetime

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Input

from kiosk.daemon.protocol import people
from kiosk.errors import KioskError
from kiosk.gallery.dates import read_date_or_none
from kiosk.gallery.fields import clean_card, same
from kiosk.tui.admin.parts.form import Check, Field
from kiosk.tui.admin.parts.frame import button
from kiosk.tui.admin.parts.link import Link, task
from kiosk.tui.text import plain


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.replace(";", ",").split(",") if item.strip()]


def day(text: str) -> date | None:
    return read_date_or_none(text) if text else None


def moment(time: datetime | None, never: str = "never") -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}" if time else never


def date_field(key: str, label: str, value: date | None, hint: str) -> Field:
    return Field(key, label, str(value or ""), hint=f"As 2030-12-31. {hint}", check=day)


def groups_field(known: list[people.Group], chosen: list[str]) -> Field:
    names = [group.name for group in known]

    def check(text: str) -> None:
        for name in listed(text):
            if same(name) not in map(same, names):
                raise KioskError(f'there is no group "{name}"; add it under Schedules')

    hint = f"Any of: {', '.join(names)}. Empty: any time" if names else "None is defined under Schedules yet"
    return Field("groups", "Groups", ", ".join(chosen), hint=hint, check=check, longest=2000)


def passphrase_fields(check: Check | None, required: bool = True) -> list[Field]:
    def matches(text: str) -> None:
        if text != first.value:
            raise KioskError("the two passphrases differ")

    hint = "A few unrelated words" if required else "Empty: keep the old one"
    first = Field("passphrase", "Passphrase", hint=hint, check=check, secret=True, required=required, longest=1024)
    return [first, Field("again", "Once more", check=matches, secret=True, required=required, longest=1024)]


class CardField(Field):
    def __init__(self, link: Link, card: str | None) -> None:
        super().__init__("card", "Card", card or "", hint="Type its number, or read it at the reader", check=clean_card)
        self.link = link

    def extras(self) -> ComposeResult:
        yield button("Read card")

    @on(Button.Pressed)
    @task
    async def _read(self) -> None:
        assert isinstance(self.entry, Input)
        self.remark("Present the card at the reader…")
        try:
            self.entry.value = plain(await self.link.client.call(people.ReadCard()))
        finally:
            if self.is_attached:
                self.remark()
        self.entry.focus()
