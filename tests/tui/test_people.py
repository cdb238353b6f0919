"""Finding, changing, erasing and importing people in the console."""

from datetime import date

from kiosk.config.paths import Socket
from kiosk.daemon.protocol.doors import PresentCard
from kiosk.daemon.protocol.people import FindPeople, GetPerson, Group, ImportRoster, SetGroup
from kiosk.tui.admin.parts.table import Table
from tests.tui.terminal import console

ROSTER = "id,name\n1,José Núñez\n2,[red]Mal[/] \x1b[2J\n3,Zoë Müller\n4,李雷\n"


async def open_person(terminal, typed):
    await terminal.press(*typed, "enter")
    await terminal.sees("Consent", "Close")


async def test_search_ignores_case_and_accents_and_names_stay_text(appliance, owner):
    owner.call(ImportRoster(ROSTER.encode(), apply=True))
    async with console(appliance) as terminal:
        await terminal.sees(r"[red]Mal[/] \x1b[2J", "李雷", "4 people")
        await terminal.matches("people")
        await terminal.press(*"NUNEZ")
        await terminal.sees("José Núñez", "1 person")
        await terminal.press("x")
        await terminal.sees("Nobody matches.")


async def test_a_wide_terminal_shows_the_chosen_person_beside_the_list(appliance, owner):
    owner.call(ImportRoster(b"id,name,card\n1,Ana,70011\n2,Bo,70022", apply=True))
    async with console(appliance, size=(120, 36)) as terminal:
        await terminal.sees("70011")
        await terminal.press("down")
        await terminal.matches("people-wide")


async def test_a_long_list_loads_as_it_is_scrolled(appliance, owner):
    owner.call(ImportRoster("\n".join(["id,name", *(f"{n},Person {n:03}" for n in range(80))]).encode(), apply=True))
    async with console(appliance) as terminal:
        table = terminal.app.screen.query_one(Table)
        await terminal.sees("80 people")
        assert len(table.records) < 80
        for _ in range(200):
            if "Person 079" not in terminal.text:
                await terminal.press("pagedown")
                await terminal.pilot.pause()
        assert [person.name for person in table.records] == [f"Person {n:03}" for n in range(80)]


async def test_editing_checks_as_typed_and_reads_a_card(appliance, owner):
    owner.call(SetGroup(Group("Staff")))
    appliance.enrol("7", name="Grace Hopper", card="555", pin="2468")
    async with console(appliance) as terminal:
        await open_person(terminal, "grace")
        await terminal.matches("person")
        await terminal.choose("edit")
        await terminal.fill(groups="Stuff", expires="31.2.")
        await terminal.matches("person-edit-wrong")
        await terminal.choose("submit")
        await terminal.until(lambda: terminal.focus == "groups")
        await terminal.fill(name="Grace Murray", groups="staff", expires="2090-01-31", pin="-")
        await terminal.touch("Read card")
        await terminal.sees("Present the card")
        appliance.client(Socket.CARDS).call(PresentCard("98765"))
        await terminal.sees("98765")
        await terminal.choose("submit")
        await terminal.sees("Grace Murray", "Close")
    person = owner.call(GetPerson("7"))
    assert (person.groups, person.card, person.has_pin, person.expires) == (
        ["Staff"],
        "98765",
        False,
        date(2090, 1, 31),
    )


async def test_suspend_and_resume(appliance, owner):
    appliance.enrol("7", card="555", pin="2468")
    async with console(appliance) as terminal:
        await open_person(terminal, "7")
        await terminal.choose("suspend")
        await terminal.sees("Suspended", "Resume")
        assert owner.call(GetPerson("7")).suspended
        await terminal.choose("suspend")
        await terminal.misses("Suspended")
        assert not owner.call(GetPerson("7")).suspended


async def test_erasing_needs_a_confirmation_that_enter_does_not_give(appliance, owner):
    appliance.enrol("7", name="Grace Hopper", card="555", pin="2468")
    async with console(appliance) as terminal:
        await open_person(terminal, "7")
        await terminal.choose("erase")
        await terminal.sees("Erase Grace Hopper (7)?", "This cannot be undone.")
        await terminal.until(lambda: terminal.focus == "no")
        await terminal.press("enter")
        await terminal.misses("This cannot be undone.")
        assert owner.call(FindPeople()).total == 1
        await terminal.choose("erase")
        await terminal.choose("yes")
        await terminal.sees("0 people")
    assert owner.call(FindPeople()).total == 0


async def test_a_roster_is_previewed_before_it_is_imported(appliance, owner, tmp_path):
    roster = tmp_path / "staff list.csv"
    roster.write_text("ID;Name;Expires\n1;Ana;25.3.2090\n2;;\n3;Bo;\n", encoding="utf-8-sig")
    async with console(appliance) as terminal:
        await terminal.press("ctrl+o")
        await terminal.fill(path="/no/such.csv")
        await terminal.choose("preview")
        await terminal.sees("/no/such.csv: no such file")
        await terminal.fill(path=f"'{roster}'")
        await terminal.choose("preview")
        await terminal.sees("2 new, 0 changed, 0 unchanged, 1 left out.", "Line 3:", "New, until 2090-03-25")
        assert owner.call(FindPeople()).total == 0
        await terminal.choose("apply")
        await terminal.sees("2 people")
    assert [person.name for person in owner.call(FindPeople()).people] == ["Ana", "Bo"]
