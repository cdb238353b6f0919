"""The reader against libosdp's own control panel, over a pseudo-terminal."""

from contextlib import closing

import osdp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osdp import LEDColor, commands

from kiosk.doors import controller
from kiosk.doors.settings import OsdpSettings
from kiosk.doors.wiegand import LAYOUTS, card_bits, packed
from tests.appliance import wait_for
from tests.doors.hardware import Wire
from tests.doors.peers import ADDRESS, KEY, Panel, flash
from tests.doors.scripted import running
from tests.doors.services import command, configure

CARD = str(42 << 16 | 12345)
BITS = "1" "00101010" "0011000000111001" "1"  # fmt: skip


def answers(daemon):
    return daemon.asked("Answer", "answer")


def reports(daemon):
    return daemon.asked("ReportDoor", "event")


@pytest.fixture
def wire(stack):
    return stack.enter_context(closing(Wire()))


@pytest.fixture
def reader(daemon, wire, stack):
    stack.enter_context(running(controller.serve(OsdpSettings(wire.port, KEY.hex(), ADDRESS))))
    wait_for(lambda: reports(daemon) == ["controller_offline"])


@pytest.fixture
def panel(reader, daemon, wire, stack):
    started = stack.enter_context(closing(Panel(wire)))
    wait_for(lambda: started.secure and reports(daemon)[-1] == "controller_online")
    return started


def test_the_card_goes_encrypted_and_the_controllers_answer_comes_back(panel, daemon, wire):
    panel.answers += ["Green", "Red"]
    first = daemon.grant(CARD)
    wait_for(lambda: answers(daemon) == ["granted"])
    daemon.grant(again=first)
    second = daemon.grant(CARD)
    wait_for(lambda: answers(daemon) == ["granted", "denied"])
    assert daemon.asked("Answer", "grant") == [first.id, second.id]
    assert panel.cards == [BITS, BITS]
    assert packed(BITS) not in wire.tapped


def test_a_green_light_with_no_card_sent_answers_nothing(panel, daemon):
    assert panel.ask(flash("Green"))
    daemon.grant(None)
    daemon.grant(str(1 << 24))
    wait_for(lambda: answers(daemon) == ["no_card", "no_card"])
    assert not panel.cards


def test_a_card_is_not_kept_for_a_controller_that_stopped_polling(panel, daemon):
    panel.library.stop()
    daemon.grant(CARD)
    wait_for(lambda: answers(daemon) == ["offline"])
    panel.library.start()
    assert panel.ask(flash("Blue"))
    daemon.grant("1")
    wait_for(lambda: panel.cards)
    assert BITS not in panel.cards


@pytest.mark.parametrize("key", [None, bytes(range(1, 17))], ids=["plain text", "another key"])
def test_nothing_is_sent_outside_the_secure_channel(reader, daemon, wire, stack, caplog, key):
    panel = stack.enter_context(closing(Panel(wire, key, flags=())))
    wait_for(lambda: "not in the secure channel" in caplog.text)
    daemon.grant(CARD)
    wait_for(lambda: answers(daemon) == ["offline"])
    assert not panel.cards and not panel.secure and packed(BITS) not in wire.tapped


def test_the_controller_can_ask_for_status_but_not_change_the_address(panel):
    assert panel.ask(commands.Status(type=osdp.StatusReportType.Local))
    assert panel.ask(commands.Buzzer(on_count=1, rep_count=1))
    assert not panel.ask(commands.Comset(address=9, baud_rate=9600))


def test_an_unplugged_adapter_is_opened_again(daemon, state, stack, caplog):
    port, first = state.state / "adapter", Wire()
    port.symlink_to(first.port)
    second = stack.enter_context(closing(Wire()))
    stack.enter_context(running(controller.serve(OsdpSettings(str(port), KEY.hex(), ADDRESS))))
    wait_for(lambda: "no controller is heard" in caplog.text)
    port.unlink()
    first.close()
    wait_for(lambda: "No such file" in caplog.text)
    port.symlink_to(second.port)
    wait_for(lambda: caplog.text.count("no controller is heard") == 2)
    stack.enter_context(closing(Panel(second)))
    wait_for(lambda: reports(daemon) == ["controller_offline", "controller_online"])


def test_pairing_prints_the_key_that_the_controller_hands_out(state, wire, stack):
    configure(state, "osdp", {"port": wire.port, "address": ADDRESS})
    pairing = stack.enter_context(command(state, "door", "osdp", "--pair"))
    wait_for(lambda: "Waiting" in pairing.output())
    stack.enter_context(closing(Panel(wire, flags=[osdp.LibFlag.InstallMode])))
    assert pairing.wait(60) == 0
    assert f'key = "{KEY.hex()}"' in pairing.output()


def steady(colour, off_count=0):
    light = commands.PermanentLEDParams(on_color=LEDColor[colour], on_count=1, off_count=off_count)
    return commands.LED(permanent=light)


ALTERNATING = commands.TemporaryLEDParams(on_color=LEDColor.Green, off_color=LEDColor.Red, on_count=1, off_count=1)


@pytest.mark.parametrize(
    ("resting", "led", "answer"),
    [
        ("Red", steady("Green"), "granted"),
        ("Red", steady("Red"), None),
        ("Green", steady("Green"), None),
        ("Green", steady("Red"), None),
        ("Red", steady("Red", off_count=1), "denied"),
        ("Red", flash("Amber"), None),
        ("Red", commands.LED(temporary=ALTERNATING), "denied"),
        ("Green", commands.LED(temporary=flash("Green").temporary, permanent=steady("Red").permanent), "granted"),
    ],
)
def test_a_resting_light_is_no_answer(resting, led, answer):
    lights = controller.Lights(OsdpSettings("port"))
    lights.answer(steady(resting))
    assert lights.answer(led) == answer


@pytest.mark.parametrize(
    ("card", "base", "facility"),
    [(CARD, 10, None), ("0012345", 10, 42), ("2A3039", 16, None), ("042:12345", 10, None), ("2a:30:39", 16, None)],
)
def test_one_card_however_it_is_written(card, base, facility):
    assert card_bits(card, LAYOUTS["wiegand26"], base, facility) == BITS


@pytest.mark.parametrize("card", ["65536", "256:1", "1:65536", "-1", "1_0", "ab", "١٢", ""])
def test_a_number_that_does_not_fit_is_never_cut_to_size(card):
    assert card_bits(card, LAYOUTS["wiegand26"], 10, 42) is None


@given(st.sampled_from([26, 34, 37]), st.integers(0, 2**35))
def test_wiegand_frames_keep_the_number_between_even_and_odd_parity(length, number):
    number %= 1 << length - 2
    bits, half = card_bits(str(number), LAYOUTS[f"wiegand{length}"], 10, None), (length + 1) // 2
    assert (len(bits), int(bits[1:-1], 2)) == (length, number)
    assert (bits[:half].count("1") % 2, bits[-half:].count("1") % 2) == (0, 1)
