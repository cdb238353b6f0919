"""Enrolled people and their groups."""

from typing import Any, cast

from msgspec import UNSET
from msgspec.structs import asdict

from kiosk.access.lockout import Lockout
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import ADMINS, AUDITORS, ENROLLERS, OWNERS, serves
from kiosk.gallery import roster
from kiosk.gallery.people import Changes
from kiosk.gallery.records import Group, Person, RosterRow


@serves(roles=ADMINS)
async def find_people(kiosk: Kiosk, caller: Caller, request: people.FindPeople) -> people.People:
    return people.People(*await kiosk.office(kiosk.gallery.people.search, request.text, request.limit, request.offset))


@serves(roles=ADMINS)
async def get_person(kiosk: Kiosk, caller: Caller, request: people.GetPerson) -> Person:
    return await kiosk.office(kiosk.gallery.people.require, request.id)


@serves(roles=AUDITORS)
async def report_person(kiosk: Kiosk, caller: Caller, request: people.ReportPerson) -> dict[str, Any]:
    return await kiosk.write(kiosk.gallery.report, request.id, by=caller.admin)


@serves(roles=ENROLLERS)
async def update_person(kiosk: Kiosk, caller: Caller, request: people.UpdatePerson) -> Person:
    changes = {field: value for field, value in asdict(request).items() if field != "id" and value is not UNSET}
    return await kiosk.write(kiosk.gallery.people.update, request.id, by=caller.admin, **cast(Changes, changes))


@serves(roles=ENROLLERS)
async def unlock(kiosk: Kiosk, caller: Caller, request: people.Unlock) -> Person | None:
    await kiosk.write(Lockout(kiosk.gallery).restore, request.id, by=caller.admin)
    return None if request.id is None else await kiosk.office(kiosk.gallery.people.require, request.id)


@serves(roles=ENROLLERS, whole=True)
async def erase_person(kiosk: Kiosk, caller: Caller, request: people.ErasePerson) -> None:
    admin = caller.admin
    person = await kiosk.office(kiosk.gallery.people.get, request.id)
    await kiosk.write(kiosk.gallery.people.erase, request.id, by=admin)
    kiosk.search.changed(person.id if person else None)


@serves(roles=ENROLLERS)
async def read_card(kiosk: Kiosk, caller: Caller, request: people.ReadCard) -> str:
    if kiosk.desk.card.open:
        raise Refusal(Code.BUSY, "another admin is waiting for a card")
    try:
        return await kiosk.desk.card.ask(request.timeout_s)
    except TimeoutError as error:
        raise Refusal(Code.INVALID, "no card was presented in time; check that the reader's service runs") from error


@serves(roles=ENROLLERS)
async def import_roster(kiosk: Kiosk, caller: Caller, request: people.ImportRoster) -> list[RosterRow]:
    return await kiosk.write(roster.import_roster, kiosk.gallery, request.content, request.apply, by=caller.admin)


@serves(roles=ADMINS)
async def list_groups(kiosk: Kiosk, caller: Caller, request: people.ListGroups) -> list[Group]:
    return await kiosk.office(kiosk.gallery.groups.all)


@serves(roles=OWNERS)
async def set_group(kiosk: Kiosk, caller: Caller, request: people.SetGroup) -> Group:
    if request.check_only:
        return await kiosk.office(kiosk.gallery.groups.check, request.group)
    return await kiosk.write(kiosk.gallery.groups.set, request.group, by=caller.admin)


@serves(roles=OWNERS)
async def remove_group(kiosk: Kiosk, caller: Caller, request: people.RemoveGroup) -> None:
    await kiosk.write(kiosk.gallery.groups.remove, request.name, by=caller.admin)
