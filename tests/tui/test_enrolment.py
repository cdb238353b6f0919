"""The guided enrolment, against a real daemon."""

import pytest

from kiosk.daemon.protocol.people import CommitEnrolment, FindPeople, GetPerson
from kiosk.daemon.protocol.public import Watch
from kiosk.daemon.protocol.wire import Refusal
from kiosk.simulation import stage
from tests.tui.terminal import console, public_screen


async def give_details(terminal, **details):
    await terminal.press("ctrl+n")
    await terminal.fill(**{"id": "1001", "name": "Ada Lovelace"} | details)
    await terminal.choose("submit")
    await terminal.sees("please read this")


async def turn_head(terminal, appliance, who):
    appliance.place(who)
    await terminal.sees("✓ ahead")
    appliance.place(who, turning=True)
    await terminal.sees("✓ Scan")
    appliance.place(who)


async def test_from_details_to_a_person_whom_the_door_accepts(appliance, owner):
    async with console(appliance) as terminal:
        await terminal.press("ctrl+n")
        await terminal.matches("enrol-details")
        await terminal.press(*"1001", "enter")
        await terminal.until(lambda: terminal.focus == "name")
        await terminal.press(*"Ada Lovelace", "enter")
        await terminal.matches("enrol-consent")
        await terminal.choose("screen")
        await terminal.matches("enrol-scan")
        await turn_head(terminal, appliance, "ada")
        await terminal.matches("enrol-ready")
        assert owner.call(FindPeople()).total == 0
        await terminal.choose("save")
        await terminal.sees("Ada Lovelace", "Enrolled", "1 person")
    person = owner.call(GetPerson("1001"))
    assert (person.looks, person.consent.method) == (1, "screen")
    assert appliance.attempt("1001").name == "Ada Lovelace"


@pytest.mark.parametrize("step", ["consent", "scan", "ready"])
async def test_cancelling_stores_nothing_and_frees_the_kiosk(appliance, owner, step):
    async with console(appliance) as terminal:
        await give_details(terminal, **({"card": "555", "pin": "2468"} if step == "ready" else {}))
        if step != "consent":
            await terminal.choose("written")
        if step == "scan":
            await terminal.sees("Step in front")
        if step == "ready":
            await terminal.choose("no_face")
            await terminal.sees("is ready")
        enrolment = terminal.app.screen
        await terminal.press("escape")
        await terminal.until(lambda: not enrolment.is_attached)
        await terminal.sees("0 people")
        await terminal.until(lambda: next(owner.stream(Watch())).phase == "idle")
        with pytest.raises(Refusal, match="no enrolment"):
            await terminal.app.link.client.call(CommitEnrolment())
    assert owner.call(FindPeople()).total == 0


async def test_a_taken_id_and_a_known_face_are_pointed_out(appliance, owner):
    appliance.enrol("1001", "ada", "Ada Lovelace")
    async with console(appliance) as terminal:
        await terminal.press("ctrl+n")
        await terminal.fill(id="1001")
        await terminal.sees("Ada Lovelace has this ID")
        await terminal.fill(id="1002", name="Ada Again")
        await terminal.choose("submit")
        await terminal.choose("written")
        await turn_head(terminal, appliance, "ada")
        await terminal.matches("enrol-duplicate")
        await terminal.touch("Cancel")
        await terminal.sees("1 person")


async def test_consent_at_the_kiosk_can_be_refused_and_given(appliance, owner):
    async with console(appliance) as terminal, public_screen(appliance) as kiosk:
        await give_details(terminal, card="555", pin="2468")
        await terminal.choose("kiosk")
        await kiosk.matches("consent")
        await kiosk.press("enter", "0")
        await terminal.sees("They did not agree")
        await terminal.choose("back")
        await terminal.choose("kiosk")
        await kiosk.touch("I agree")
        await terminal.choose("no_face")
        await terminal.choose("save")
        await terminal.sees("Card and PIN", "1 person")
    assert owner.call(GetPerson("1001")).consent.method == "screen"


async def test_re_enrolling_replaces_the_face_and_a_broken_off_scan_can_be_repeated(appliance, owner):
    appliance.enrol("1001", "ben", "Ada Lovelace")
    async with console(appliance) as terminal, public_screen(appliance) as kiosk:
        await terminal.sees("1 person")
        await terminal.press("enter")
        await terminal.choose("enrol")
        await terminal.sees("Re-enrol: Ada Lovelace")
        await terminal.choose("submit")
        await terminal.choose("written")
        await kiosk.sees("Step in front")
        await kiosk.press("*")
        await terminal.sees("The scan did not finish")
        await terminal.choose("again")
        await turn_head(terminal, appliance, stage.PEOPLE[0])
        await terminal.choose("save")
        await terminal.sees("1 look", "Close")
    assert appliance.attempt("1001").outcome == "granted"
