"""The integrations on the real daemon, with faces from the simulated sensor."""

import asyncio
import json
import signal
from contextlib import closing

import pytest

from kiosk.capture.native import write_frame
from kiosk.config.paths import Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.admin import SignIn
from kiosk.daemon.protocol.doors import Follow
from kiosk.daemon.protocol.people import ReadCard, UpdatePerson
from kiosk.daemon.protocol.public import GetStatus
from kiosk.doors import cards, relay
from kiosk.doors.events import history
from kiosk.doors.settings import CardSettings, RelaySettings
from kiosk.simulation import stage
from tests.appliance import ADMIN, PASSPHRASE, Appliance, wait_for
from tests.doors.hardware import Keyboard, Wire
from tests.doors.peers import ADDRESS, KEY, Panel
from tests.doors.scripted import running
from tests.doors.services import service

ADA, OTHER = stage.PEOPLE[:2]


@pytest.fixture
def start(tmp_path, monkeypatch, stack):
    def started(config=""):
        appliance = stack.enter_context(Appliance(tmp_path, config))
        monkeypatch.setenv("KIOSK_STATE", str(appliance.paths.state))
        appliance.enrol("1001", ADA, card="42:12345")
        appliance.place(ADA)
        return appliance

    return started


def await_output(appliance):
    client = appliance.client(Socket.EVENTS)
    wait_for(lambda: client.call(GetStatus()).door_output)


async def assign_card(person, present):
    async with await AsyncClient.connect(Socket.ADMIN, silence_s=60) as admin:
        await admin.call(SignIn(ADMIN, PASSPHRASE))
        card = asyncio.create_task(admin.call(ReadCard()))
        await asyncio.create_task(admin.call(GetStatus()))  # sent second, so its answer shows that the first arrived
        present()
        await admin.call(UpdatePerson(person, card=await card))


def count(kind):
    return sum(kind in (event.kind, event.reason) for event in history())


def test_a_card_and_its_owners_face_open_the_door_and_nothing_else_does(start, chip, monkeypatch, stack, tmp_path):
    appliance, reader = start(), Keyboard()
    monkeypatch.setattr(cards, "InputDevice", lambda path, readonly: reader)
    stack.enter_context(running(cards.serve(CardSettings(readers=("reader",)))))
    stack.enter_context(running(relay.serve(RelaySettings(17, False, pulse_s=0.1))))
    await_output(appliance)

    asyncio.run(assign_card("1001", lambda: reader.type("0007654321\n")))
    write_frame(tmp_path / "ada.png", stage.capture(ADA, seed=5).frames[0])
    assert appliance.kiosk("verify", "1001", "--from", tmp_path / "ada.png").returncode == 0
    appliance.place(OTHER)
    reader.type("0007654321\n")
    wait_for(lambda: count("refused") == 1)
    assert chip.levels == [False]

    appliance.place(ADA)
    reader.type("0007654321\n")
    wait_for(lambda: count("locked") == 2)
    assert chip.levels == [False, True, False]
    printed = [json.loads(line) for line in appliance.kiosk("events", "--json").stdout.splitlines()]
    assert [event["person"] for event in printed if "person" in event] == ["1001"]
    assert not any({"name", "score", "admin"} & set(event) for event in printed)


def test_the_screen_shows_the_controllers_answer(start, stack):
    appliance, wire = start("[door]\ncontroller = true\nanswer_timeout_s = 2"), stack.enter_context(closing(Wire()))
    stack.enter_context(service(appliance.paths, "osdp", {"port": wire.port, "key": KEY.hex(), "address": ADDRESS}))
    await_output(appliance)
    assert appliance.attempt("1001").outcome == "no_answer"
    panel = stack.enter_context(closing(Panel(wire)))
    wait_for(lambda: count("controller_online"))
    panel.answers += ["Green", "Red"]
    assert [appliance.attempt("1001").outcome for _ in range(3)] == ["granted", "controller_denied", "no_answer"]
    assert [int(bits[1:-1], 2) for bits in panel.cards] == [42 << 16 | 12345] * 3


def test_stuck_integrations_hold_up_neither_the_screen_nor_the_lock(start, broker, chip, stack):
    appliance = start()
    mqtt = stack.enter_context(service(appliance.paths, "mqtt", broker.settings()))
    stack.enter_context(running(relay.serve(RelaySettings(17, False, pulse_s=0.1))))
    await_output(appliance)
    wait_for(lambda: broker.payloads("health"))
    mqtt.send_signal(signal.SIGSTOP)
    appliance.client(Socket.EVENTS).stream(Follow(after=0))  # asked for, and never read
    assert appliance.attempt("1001").outcome == "granted"
    wait_for(lambda: chip.levels == [False, True, False])
    mqtt.send_signal(signal.SIGCONT)
    wait_for(lambda: [record["kind"] for record in broker.records()].count("granted") == 1)
