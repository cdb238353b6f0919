"""The public screen, against a real daemon."""

import pytest

from kiosk.config.paths import Socket
from kiosk.daemon.protocol.admin import ListEvents, SetNotice, SetSetting
from kiosk.daemon.protocol.doors import PresentCard
from kiosk.daemon.protocol.people import UpdatePerson
from kiosk.daemon.protocol.public import Cancel, Outcome, Phase
from kiosk.tui.public import screen
from kiosk.tui.widgets.mirror import Mirror
from tests.appliance import Appliance
from tests.tui.terminal import public_screen


def last_attempt(owner):
    return owner.call(ListEvents(limit=1, kinds=["granted", "refused"]))[0]


async def verdict(terminal):
    return await terminal.until(lambda: terminal.app.screen.state.verdict)


@pytest.mark.parametrize(("language", "size"), [("en", (80, 24)), ("es", (80, 24)), ("de", (120, 36))])
async def test_at_rest_it_says_what_to_do_and_shows_the_notice(appliance, owner, language, size):
    owner.call(SetSetting("screen.language", language))
    async with public_screen(appliance, size) as terminal:
        await terminal.sees("You may withdraw at any time.")
        await terminal.matches(f"rest-{language}")


async def test_nothing_is_lost_at_any_size(appliance):
    async with public_screen(appliance) as terminal:
        for size in (80, 31), (80, 60), (109, 32), (110, 32), (120, 36), (240, 24), (240, 67):
            await terminal.pilot.resize_terminal(*size)
            await terminal.sees("«Hello»", "Present your card,", "Your ID", " 1 ", " OK ", "You may withdraw")


async def test_where_a_card_is_needed_it_offers_no_id(appliance, owner):
    owner.call(SetSetting("access.mode", "card+pin+face"))
    async with public_screen(appliance) as terminal:
        await terminal.matches("rest-card")
        await terminal.press("7", "enter")
        await terminal.sees("«Card needed»")


async def test_a_typed_id_and_the_right_face_are_welcomed_by_name(appliance, owner):
    appliance.enrol("1001", "ada", "Ada Lovelace")
    async with public_screen(appliance) as terminal:
        bells = []
        terminal.app.bell = lambda: bells.append(1)
        await terminal.press(*"1001", "enter")
        await terminal.sees("Step in front")
        await terminal.until(lambda: terminal.app.screen.query_one(Mirror).preview)
        await terminal.matches("looking")
        appliance.place("ada")
        await terminal.matches("granted")
        assert bells == [1]
    assert (last_attempt(owner).kind, last_attempt(owner).person) == ("granted", "1001")


@pytest.mark.parametrize(("typed", "reason"), [("1001", "no_match"), ("4040", "unknown_id")])
async def test_a_wrong_face_and_an_unknown_id_look_alike(appliance, owner, typed, reason):
    appliance.enrol("1001", "ada")
    appliance.place("hana")
    async with public_screen(appliance) as terminal:
        bells = []
        terminal.app.bell = lambda: bells.append(1)
        await terminal.press(*typed, "enter")
        await terminal.matches("refused")
        await terminal.until(lambda: len(bells) == 3)
    assert last_attempt(owner).reason == reason


async def test_a_verdict_clears_itself_and_the_next_person_gets_the_sites_language(appliance, owner):
    owner.call(SetSetting("screen.verdict_s", "1"))
    async with public_screen(appliance) as terminal:
        await terminal.press("+", "7", "#")
        await terminal.sees("«Póngase delante»")
        await terminal.press("*")
        await terminal.matches("rest-en")


async def test_an_attempt_that_shows_no_face_says_so(appliance, owner):
    owner.call(SetSetting("access.attempt_s", "3"))
    async with public_screen(appliance) as terminal:
        await terminal.press("7", "enter")
        await terminal.sees("«cross»", "«No face seen»", "Stand in front of the camera")


async def test_face_only_starts_with_one_key(appliance, owner):
    appliance.enrol("1001", "ada", "Ada Lovelace")
    owner.call(SetSetting("access.mode", "face"))
    appliance.place("ada")
    async with public_screen(appliance) as terminal:
        await terminal.sees("Press Enter")
        await terminal.press("enter")
        await terminal.matches("granted")


async def test_a_card_and_a_hidden_pin_by_touch(appliance, owner):
    appliance.enrol("7", name="[b]李雷[/b] \x1b[2J", card="555", pin="2468")
    async with public_screen(appliance) as terminal:
        appliance.client(Socket.CARDS).call(PresentCard("555"))
        await terminal.sees("Type your PIN")
        for key in "1", "Clear", *"2468":
            await terminal.touch(f" {key} ")
        await terminal.matches("pin")
        await terminal.touch("OK")
        await terminal.sees(r"[b]李雷[/b] \x1b[2J", "Please go in.")
    assert last_attempt(owner).reason == "card_and_pin"


async def test_the_rest_of_a_pin_that_was_cut_short_does_not_show_as_an_id(appliance):
    appliance.enrol("7", card="555", pin="246897")
    async with public_screen(appliance) as terminal:
        appliance.client(Socket.CARDS).call(PresentCard("555"))
        await terminal.sees("Type your PIN")
        await terminal.press(*"246")
        await terminal.sees("●●●_")
        appliance.client().call(Cancel())
        await terminal.sees("«Cancelled»")
        await terminal.press(*"897", "+")
        await terminal.sees("«Cancelado»")
        assert terminal.app.screen.typed == ""


async def test_a_suspended_person_is_not_named(appliance, owner):
    appliance.enrol("1001", "ada")
    owner.call(UpdatePerson("1001", suspended=True))
    appliance.place("ada")
    async with public_screen(appliance) as terminal:
        await terminal.press(*"1001", "enter")
        await terminal.sees("You may not enter")
        assert "Ada" not in terminal.text


async def test_it_says_how_long_a_lockout_lasts(appliance):
    appliance.enrol("1001", "ada")
    appliance.place("hana")
    for _ in range(5):
        appliance.attempt("1001")
    async with public_screen(appliance) as terminal:
        await terminal.press(*"1001", "enter")
        await terminal.sees("Too many failed tries. Try again in")
        assert f"in {(await verdict(terminal)).wait_s} seconds" in terminal.text


async def test_star_cancels_an_attempt(appliance):
    async with public_screen(appliance) as terminal:
        await terminal.press("1", "enter")
        await terminal.sees("Step in front")
        await terminal.press("multiply")
        assert (await verdict(terminal)).outcome is Outcome.CANCELLED


async def test_a_long_notice_can_be_read_to_its_end_with_the_keypad(appliance, owner):
    owner.call(SetNotice("\n".join(f"Clause {number} [red]applies[/]." for number in range(30))))
    async with public_screen(appliance) as terminal:
        await terminal.press("/")
        await terminal.sees("*  Close")
        await terminal.press("3")
        await terminal.sees("Clause 29 [red]applies[/].")
        await terminal.press("*")
        await terminal.sees("Your ID")


async def test_what_was_typed_and_left_is_forgotten(appliance, monkeypatch):
    monkeypatch.setattr(screen, "FORGET_S", 1.0)
    async with public_screen(appliance) as terminal:
        for key in "+42":
            await terminal.app.screen.press(key)
        assert (terminal.app.screen.typed, terminal.app.screen.language) == ("42", "es")
        await terminal.matches("rest-en")


async def test_it_says_what_is_wrong_and_recovers_by_itself(tmp_path):
    with Appliance(tmp_path, set_up=False, source="none") as appliance:
        async with public_screen(appliance) as terminal:
            await terminal.sees("not in service yet")
            assert appliance.kiosk("init").returncode == 0
            await terminal.sees("The camera is not working.")
            appliance.kill()
            await terminal.matches("restarting")
            appliance.source = f"simulated:{appliance.stage}"
            appliance.start()
            await terminal.sees("Present your card,")
            await terminal.press("1", "enter")
            await terminal.until(lambda: terminal.app.screen.state.phase is Phase.LOOKING)
