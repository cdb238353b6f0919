"""The first run, signing in and the lock."""

from kiosk.daemon.protocol.admin import ListAdmins, SetSetting
from kiosk.daemon.protocol.people import FindPeople
from kiosk.tui.admin.app import AdminApp
from tests.appliance import ADMIN, PASSPHRASE, Appliance
from tests.tui.terminal import console, running


async def test_first_run_then_a_restart_of_the_daemon(tmp_path):
    with Appliance(tmp_path, set_up=False, source="none") as appliance:
        async with running(AdminApp(appliance.paths)) as terminal:
            await terminal.matches("first-admin")
            await terminal.fill(name=ADMIN, passphrase="short")
            await terminal.sees("✗ ")
            await terminal.fill(passphrase=PASSPHRASE, again=PASSPHRASE)
            await terminal.choose("submit")
            await terminal.press("enter")  # a second Enter must not lose the phrase
            await terminal.sees("I have written it down")
            words = terminal.app.screen.words
            await terminal.sees(*(f"{number}. {word}" for number, word in enumerate(words, 1)))
            await terminal.press("ctrl+q")
            await terminal.touch("I have written it down")
            await terminal.sees("Check your copy")
            asked = list(terminal.app.screen.asked)
            await terminal.fill(**{f"word{number}": "wrong!" for number in asked})
            await terminal.choose("submit")
            await terminal.sees("is not the one that was shown")
            await terminal.fill(**{f"word{number}": words[number - 1].upper() for number in asked})
            await terminal.choose("submit")
            await terminal.sees("3 of 3: the sensor", "✗ ")
            await terminal.touch("Done")
            await terminal.sees("Nobody is enrolled yet")
            assert [account.name for account in appliance.admin().call(ListAdmins())] == [ADMIN]

            appliance.kill()
            await terminal.sees("The daemon stopped or restarted.")
            appliance.start()
            await terminal.fill(name=ADMIN, passphrase=PASSPHRASE)
            await terminal.choose("submit")
            await terminal.sees("Nobody is enrolled yet")


async def test_a_wrong_passphrase_is_refused_and_the_right_one_can_be_touched_in(appliance):
    async with running(AdminApp(appliance.paths)) as terminal:
        await terminal.matches("sign-in")
        await terminal.fill(name=ADMIN, passphrase="a wrong guess")
        await terminal.choose("submit")
        await terminal.sees("✗ ")
        assert terminal.app.link is None
        await terminal.touch("Touch keys")
        await terminal.sees("Shift")
        await terminal.touch("Passphrase" + " " * 30)
        for key in "x", "Del", *PASSPHRASE, "Enter":
            await terminal.touch({" ": "Space", "Del": "Del", "Enter": "Enter"}.get(key, f"  {key}  "))
        await terminal.sees("Last seen")


async def test_it_locks_when_idle_and_drops_an_unfinished_enrolment(appliance, owner):
    async with console(appliance) as terminal:
        await terminal.press("ctrl+n")
        await terminal.fill(id="7", name="Grace Hopper")
        await terminal.choose("submit")
        await terminal.sees("Grace Hopper, please read this")
        owner.call(SetSetting("admin.idle_lock_s", "4"))
        await terminal.until(lambda: owner.call(FindPeople()) and "Locked, as nobody was using it." in terminal.text)
        owner.call(SetSetting("admin.idle_lock_s", None))
        assert "Grace" not in terminal.text and len(terminal.app.screen_stack) == 2


async def test_a_key_locks_it(appliance):
    async with console(appliance) as terminal:
        await terminal.press("ctrl+l")
        await terminal.sees("Locked.", "Passphrase")
        assert "People" not in terminal.text
