"""Events, health, schedules, settings and accounts."""

from datetime import date

from kiosk.access.verdicts import Reason
from kiosk.config.paths import Socket
from kiosk.daemon.protocol.admin import Account, AddAdmin, GetHealth, GetNotice, ListAdmins, ListSettings
from kiosk.daemon.protocol.doors import DoorEvent, ReportDoor
from kiosk.daemon.protocol.people import ListGroups
from kiosk.tui.admin.pages.plot import Plot
from kiosk.tui.admin.parts.table import Table
from tests.appliance import ADMIN, PASSPHRASE
from tests.tui.terminal import console


def setting(owner, key):
    return next(one for one in owner.call(ListSettings()) if one.key == key)


def records(terminal):
    return terminal.app.screen.query_one(Table).records


async def select_row(terminal, wanted):
    await terminal.until(lambda: isinstance(terminal.app.focused, Table) and any(map(wanted, records(terminal))))
    row = next(row for row, record in enumerate(records(terminal)) if wanted(record))
    await terminal.press("ctrl+home", *["down"] * row)
    await terminal.until(lambda: terminal.app.focused.cursor_row == row)


async def test_events_arrive_live_with_their_reasons_and_can_be_filtered(appliance):
    appliance.enrol("1001", "ada", "Ada Lovelace")
    appliance.place("hana")
    async with console(appliance) as terminal:
        await terminal.press("f2")
        await terminal.sees("Ada Lovelace", "Why")
        appliance.attempt("1001")
        appliance.attempt("4040")
        await terminal.sees("✗ Refused", Reason.NO_MATCH.words[1:], Reason.UNKNOWN_ID.words[1:])
        await terminal.touch("Everything")
        await terminal.touch("  Refused  ")
        await terminal.until(lambda: [event.reason for event in records(terminal)] == ["unknown_id", "no_match"])
        await terminal.touch("A person's ID")
        await terminal.press(*"lovel")
        await terminal.until(lambda: [event.reason for event in records(terminal)] == ["no_match"])


async def test_older_events_load_as_the_list_is_scrolled(appliance):
    door = appliance.client(Socket.DOOR)
    for _ in range(110):
        door.call(ReportDoor(DoorEvent.OPENED))
    async with console(appliance) as terminal:
        await terminal.press("f2")
        await terminal.sees("Opened")
        await terminal.press("ctrl+end")
        await terminal.until(lambda: len(records(terminal)) > 110)
        cursors = [event.cursor for event in records(terminal)]
        assert cursors == list(range(cursors[0], cursors[-1] - 1, -1))


async def test_health_shows_the_sensor_timings_key_backup_and_scores(appliance, owner):
    appliance.enrol("1001", "ada")
    appliance.enrol("1002", "ben")
    appliance.place("ada")
    appliance.attempt("1001")
    health = owner.call(GetHealth())
    async with console(appliance) as terminal:
        await terminal.press("f3")
        await terminal.sees("a second", " ms", health.key_protection[:20], "never", "genuine (1)")
        await terminal.sees(f"▲ threshold {health.scores.threshold:.1f}")
        await terminal.until(lambda: terminal.app.screen.query_one(Plot).scores.impostor)
        await terminal.press("s")
        await terminal.sees("A usable face", " cm")


async def test_a_schedule_is_checked_as_typed_then_changed_and_removed(appliance, owner):
    async with console(appliance) as terminal:
        await terminal.press("f4")
        await terminal.sees("No groups yet")
        await terminal.press("ctrl+n")
        await terminal.fill(name="Staff", hours="Mon-Fri 08:00-99:00")
        await terminal.until(lambda: terminal.app.screen.query_one("#hours").has_class("wrong"))
        await terminal.fill(hours="Mon-Fri 08:00-18:00", holidays="2090-12-25..2090-12-26")
        await terminal.choose("submit")
        await terminal.matches("schedules")
        await terminal.press("enter")
        await terminal.fill(until="2091-06-30")
        await terminal.choose("submit")
        await terminal.misses("Valid until")
        (group,) = owner.call(ListGroups())
        assert (group.holidays, group.valid_until) == ([date(2090, 12, 25), date(2090, 12, 26)], date(2091, 6, 30))
        await terminal.press("delete")
        await terminal.choose("yes")
        await terminal.sees("No groups yet")
    assert owner.call(ListGroups()) == []


async def test_a_setting_is_checked_as_typed_saved_and_reset(appliance, owner):
    async with console(appliance) as terminal:
        await terminal.press("f5")
        await select_row(terminal, lambda one: one.key == "access.pin_s")
        await terminal.press("enter")
        await terminal.fill(value="soon")
        await terminal.sees("✗ ")
        await terminal.fill(value="33")
        await terminal.choose("submit")
        await terminal.until(lambda: "33" in terminal.text and "Set by" in terminal.text)
        assert float(setting(owner, "access.pin_s").value) == 33
        await terminal.press("delete")
        await terminal.misses("33")
        assert setting(owner, "access.pin_s").origin == "default"


async def test_the_notice_can_be_edited(appliance, owner):
    before = owner.call(GetNotice())
    async with console(appliance) as terminal:
        await terminal.press("f5")
        await select_row(terminal, lambda _: True)
        await terminal.press("n")
        await terminal.sees("You may withdraw")
        await terminal.press(*"Hi. ")
        await terminal.choose("save")
        await terminal.misses("You may withdraw")
    after = owner.call(GetNotice())
    assert after.text == f"Hi. {before.text}" and after.version != before.version


async def test_an_admin_is_added_and_removed(appliance, owner):
    async with console(appliance) as terminal:
        await terminal.press("f6")
        await select_row(terminal, lambda _: True)
        await terminal.press("ctrl+n")
        await terminal.fill(name=ADMIN.upper(), passphrase="abc", again="abd")
        await terminal.until(lambda: len(terminal.app.screen.query("Field.wrong")) == 3)
        await terminal.fill(name="pat", role="auditor", passphrase=PASSPHRASE, again=PASSPHRASE)
        await terminal.choose("submit")
        await terminal.matches("admins")
        assert Account("pat", "auditor") in owner.call(ListAdmins())
        await select_row(terminal, lambda account: account.name == "pat")
        await terminal.press("delete")
        await terminal.choose("yes")
        await terminal.until(lambda: "May do" in terminal.text and "auditor" not in terminal.text)
    assert owner.call(ListAdmins()) == [Account(ADMIN, "owner")]


async def test_each_role_is_offered_only_what_it_may_do(appliance, owner):
    owner.call(AddAdmin("pat", "auditor", PASSPHRASE))
    owner.call(AddAdmin("sam", "enroller", PASSPHRASE))
    async with console(appliance, "pat") as terminal:
        await terminal.sees("Events", "Lock")
        assert "^n" not in terminal.text
    async with console(appliance, "sam") as terminal:
        await terminal.sees("^n Enrol")
        assert "Events" not in terminal.text
        await terminal.press("f6")
        await select_row(terminal, lambda _: True)
        await terminal.press("enter")
        await terminal.fill(passphrase="a wholly new passphrase", again="a wholly new passphrase")
        await terminal.choose("submit")
        await terminal.misses("Once more")
    appliance.admin("sam", "a wholly new passphrase")
