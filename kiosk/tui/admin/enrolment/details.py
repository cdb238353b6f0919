"""The first step: who is being enrolled."""

from typing import Literal, NamedTuple

from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.public import Notice
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.errors import KioskError
from kiosk.gallery.fields import clean_pin
from kiosk.tui.admin.parts.fields import CardField, date_field, day, groups_field, listed
from kiosk.tui.admin.parts.form import Field, Form, Values
from kiosk.tui.admin.parts.frame import button
from kiosk.tui.admin.parts.link import Link

Purpose = Literal["new", "replace", "add_look"]


class Begun(NamedTuple):
    name: str
    notice: Notice
    has_card_and_pin: bool


async def details_form(link: Link, person: people.Person | None, purpose: Purpose, offered: Values) -> Form:
    """For a new person or a stored one. Its result is a `Begun`."""

    async def unused(id: str) -> None:
        try:
            holder = await link.client.call(people.GetPerson(id))
        except Refusal as refusal:
            if refusal.code is not Code.INVALID:
                raise
        else:
            if holder.consent:
                raise KioskError(f"{holder.name} has this ID; open them to re-enrol")

    async def begin(values: Values) -> Begun:
        card, pin = values["card"] or None, values["pin"] or None
        groups = listed(values["groups"]) if person or values["groups"] else None  # None keeps a roster's groups
        id, name, expires = person.id if person else values["id"], values["name"], day(values["expires"])
        notice = await link.client.call(people.BeginEnrolment(id, name, purpose, groups, card, pin, expires))
        return Begun(name, notice, bool(card and (pin or (person and person.has_pin))))

    id_field = Field("id", "ID", offered.get("id", ""), hint="What they type at the kiosk", required=True, check=unused)
    pin_hint = (
        "Empty: keep it" if person and person.has_pin else "4 to 12 digits. With a card and a PIN, the face is optional"
    )
    fields = [
        *([] if person else [id_field]),
        Field("name", "Name", person.name if person else offered.get("name", ""), required=True),
        groups_field(await link.client.call(people.ListGroups()), person.groups if person else []),
        CardField(link, person.card if person else None),
        Field("pin", "PIN", hint=pin_hint, check=clean_pin, secret=True),
        date_field("expires", "Expires", person.expires if person else None, "Empty: no set date"),
    ]
    return Form(fields, begin, "Next", button("Cancel", name="dismiss"))
