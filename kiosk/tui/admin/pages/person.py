"""One person: what is held on them, and what can be done about it."""

from datetime import date

from msgspec import UNSET
from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Button

from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.people import Person
from kiosk.gallery.fields import clean_pin
from kiosk.tui.admin.enrolment.details import Purpose
from kiosk.tui.admin.enrolment.screen import Enrolment
from kiosk.tui.admin.parts.dialogs import Confirm, FormDialog
from kiosk.tui.admin.parts.facts import Facts
from kiosk.tui.admin.parts.fields import CardField, date_field, day, groups_field, listed, moment
from kiosk.tui.admin.parts.form import Field, Values
from kiosk.tui.admin.parts.frame import Dialog, button
from kiosk.tui.admin.parts.link import Link, task
from kiosk.tui.text import plain
from kiosk.tui.widgets.picture import Ink


def standing(person: Person, today: date) -> tuple[str, Ink]:
    if person.suspended:
        return "Suspended", Ink.ERROR
    if person.expires and person.expires < today:
        return "Expired", Ink.ERROR
    if person.face_disabled:
        return "Locked", Ink.WARNING
    if not person.consent:
        return "Not enrolled", Ink.QUIET
    return "Enrolled" if person.looks else "Card and PIN", Ink.SUCCESS


def facts_of(person: Person) -> dict[str, str]:
    consent = person.consent
    return {
        "Name": person.name,
        "ID": person.id,
        "Status": standing(person, date.today())[0],
        "Groups": ", ".join(person.groups) or "none: any time",
        "Card": person.card or "none",
        "PIN": "set" if person.has_pin else "none",
        "Face": f"{person.looks} look{'s' * (person.looks > 1)}" if person.looks else "none",
        "Expires": str(person.expires or "on no set date"),
        "Last seen": moment(person.last_seen),
        "Consent": f"{moment(consent.time)}, {consent.method}, taken by {consent.admin}" if consent else "none",
    }


class PersonDialog(Dialog[None]):
    def __init__(self, link: Link, person: Person) -> None:
        super().__init__("Person")
        self.link, self.person = link, person

    def contents(self) -> ComposeResult:
        yield Facts()
        with Grid(classes="actions"):
            if self.link.enrols:
                yield button("Edit", "primary", id="edit", name="edit")
                yield button("Suspend", id="suspend", name="suspend")
                yield button("Unlock", id="unlock", name="unlock")
                yield button("Erase", "error", id="erase", name="erase")
                yield button("Enrol", id="enrol", name="enrol")
                yield button("Add a look", id="look", name="enrol(True)")
            yield button("Close", id="close", name="dismiss")

    def on_mount(self) -> None:
        self._show(self.person)

    def _show(self, person: Person) -> None:
        self.person = person
        self.query_one(Facts).show(facts_of(person))
        if self.link.enrols:
            self.query_one("#suspend", Button).label = "Resume" if person.suspended else "Suspend"
            self.query_one("#enrol", Button).label = "Re-enrol" if person.consent else "Enrol"
            self.query_one("#look").disabled = not person.looks

    async def _redraw(self) -> None:
        self._show(await self.link.client.call(people.GetPerson(self.person.id)))

    @task
    async def action_edit(self) -> None:
        person = self.person

        async def save(values: Values) -> None:
            pin = {"": UNSET, "-": None}.get(values["pin"], values["pin"])
            groups, card, expires = listed(values["groups"]), values["card"] or None, day(values["expires"])
            await self.link.client.call(people.UpdatePerson(person.id, values["name"], groups, card, pin, expires))

        pin_hint = 'Empty: keep it. "-": remove it' if person.has_pin else "4 to 12 digits"
        fields = [
            Field("name", "Name", person.name, required=True),
            groups_field(await self.link.client.call(people.ListGroups()), person.groups),
            CardField(self.link, person.card),
            Field("pin", "New PIN", hint=pin_hint, check=lambda pin: pin == "-" or clean_pin(pin), secret=True),
            date_field("expires", "Expires", person.expires, "Empty: no set date"),
        ]
        if await self.app.push_screen_wait(FormDialog(f"Edit {person.id}", fields, save)):
            await self._redraw()

    @task
    async def action_suspend(self) -> None:
        await self.link.client.call(people.UpdatePerson(self.person.id, suspended=not self.person.suspended))
        await self._redraw()

    @task
    async def action_unlock(self) -> None:
        await self.link.client.call(people.Unlock(self.person.id))
        self.notify("Their failed tries are cleared.")
        await self._redraw()

    @task
    async def action_enrol(self, add_look: bool = False) -> None:
        purpose: Purpose = "add_look" if add_look else "replace" if self.person.consent else "new"
        if await self.app.push_screen_wait(Enrolment(self.link, self.person, purpose)):
            await self._redraw()

    @task
    async def action_erase(self) -> None:
        question = (
            f"Erase {self.person.name} ({self.person.id})?\n\n"
            "Their face, card, PIN and consent are destroyed, and their history no longer names them. "
            "This cannot be undone."
        )
        if await self.app.push_screen_wait(Confirm("Erase", question, "Erase for good")):
            await self.link.client.call(people.ErasePerson(self.person.id))
            self.app.notify(f"{plain(self.person.name)} is erased.", markup=False)
            self.dismiss()
