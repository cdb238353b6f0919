"""The installed units, with the real evdev and gpiod, on the kernel's uinput and gpio-sim. Started by in_vm.sh."""

import os
import select
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import evdev
import osdp
from hardware import Wire, presses

from kiosk.daemon.client import Client, Socket
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import SignIn
from kiosk.daemon.protocol.public import GetStatus, Watch
from kiosk.doors.events import history

LOCK, CONTACT, BUTTON, TAMPER = range(4)
CARD, PIN = "00424242", "7391"
RELAY = "kiosk-door-relay.service"
RULES = Path("/etc/udev/rules.d")
# uinput devices hang on no USB port, so udev gives them no lasting path by itself.
LINKS = 'KERNEL=="event*", ATTRS{name}=="test-*", SYMLINK+="input/by-path/$attr{name}-event-kbd"\n'


def run(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_for(condition, timeout_s=120):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, run("journalctl -u 'kiosk-door-*' -n 40 --no-pager")
        time.sleep(0.1)


def passed(what):
    print("ok:", what, flush=True)


def logged(name):
    return run(f"journalctl -b -u kiosk-door-{name} -o cat")


def status():
    with Client(Socket.EVENTS) as client:
        return client.call(GetStatus())


def await_event(after, *reasons):
    wait_for(lambda: set(reasons) <= {event.reason for event in history(after)})


def configure(undo, name, text):
    file = Path(f"/etc/kiosk/{name}.toml")
    file.write_text(text)
    file.chmod(0o600 if name in ("osdp", "mqtt") else 0o644)
    undo.callback(file.unlink)
    undo.callback(run, f"systemctl stop kiosk-door-{name}")


class Pins:
    def __init__(self):
        device = Path("/sys/kernel/config/gpio-sim/door")
        (device / "bank").mkdir(parents=True)
        (device / "bank/num_lines").write_text("4")
        (device / "live").write_text("1")
        self.chip = (device / "bank/chip_name").read_text().strip()
        self._lines = Path("/sys/devices/platform", (device / "dev_name").read_text().strip(), self.chip)

    def switch(self, line, closed):
        (self._lines / f"sim_gpio{line}/pull").write_text("pull-down" if closed else "pull-up")

    def released(self):
        return (self._lines / f"sim_gpio{LOCK}/value").read_text().strip() == "1"


class Keyboard(evdev.UInput):
    def __init__(self, name):
        super().__init__({evdev.ecodes.EV_KEY: range(1, 100)}, name=f"test-{name}")

    def type(self, text):
        for code, value in presses(text):
            self.write(evdev.ecodes.EV_KEY, code, value)
            self.syn()


def lasting_path(name):
    return f"/dev/input/by-path/test-{name}-event-kbd"


def check_doors(undo):
    pins, reader, keypad = Pins(), Keyboard("reader"), Keyboard("keypad")
    configure(undo, "cards", f'readers = ["{lasting_path("reader")}"]\nkeypads = ["{lasting_path("keypad")}"]\n')
    lines = f"lock_line = {LOCK}\ncontact_line = {CONTACT}\nexit_button_line = {BUTTON}\ntamper_line = {TAMPER}\n"
    configure(
        undo, "relay", f'chip = "/dev/{pins.chip}"\n{lines}lock_active_low = false\npulse_s = 60\nheld_open_s = 1'
    )
    run(f"kiosk door rules > {RULES}/99-kiosk-doors.rules && udevadm control --reload")
    undo.callback((RULES / "99-kiosk-doors.rules").unlink)
    run("udevadm trigger --settle -s input -s gpio")
    assert f"{lasting_path('reader')}  test-reader" in run("kiosk door cards --list")
    run(f"systemctl start kiosk-door-cards {RELAY}")
    wait_for(lambda: logged("cards").count(": reading") == 2 and status().door_output)

    def shut():
        start = status().cursor
        pins.switch(CONTACT, closed=True)
        pins.switch(TAMPER, closed=True)
        await_event(start, "closed", "tamper_cleared")

    def press_exit():
        pins.switch(BUTTON, closed=True)
        wait_for(pins.released)
        pins.switch(BUTTON, closed=False)

    shut()
    assert not pins.released()

    reader.close()
    wait_for(lambda: "waiting for it to be plugged in" in logged("cards"))
    reader = Keyboard("reader")
    wait_for(lambda: logged("cards").count(": reading") == 3)
    passed("a reader is taken again after it is unplugged")

    admin = undo.enter_context(Client(Socket.ADMIN, silence_s=120))
    admin.call(SignIn(os.environ["KIOSK_ADMIN"], os.environ["KIOSK_PASSPHRASE"]))
    with ThreadPoolExecutor() as pool, closing(evdev.InputDevice(lasting_path("reader"))) as other_program:
        card = pool.submit(admin.call, people.ReadCard())
        time.sleep(2)
        reader.type(CARD + "\n")
        assert card.result(60) == CARD
        assert not select.select([other_program], [], [], 0)[0]
    admin.call(people.BeginEnrolment("doors", "Door Check", card=card.result(), pin=PIN))
    admin.call(people.RecordConsent("written"))
    admin.call(people.CommitEnrolment())
    passed("a card is assigned by presenting it, and no other program sees its keys")

    with Client(Socket.PUBLIC) as screen:
        reader.type(CARD + "\n")
        next(shown for shown in screen.stream(Watch()) if shown.phase == "pin")
    keypad.type(PIN + "\n")
    wait_for(pins.released)
    start = status().cursor
    pins.switch(CONTACT, closed=False)
    await_event(start, "opened")
    pins.switch(CONTACT, closed=True)
    wait_for(lambda: not pins.released(), 30)
    assert "forced" not in {event.reason for event in history(start)}
    admin.call(people.ErasePerson("doors"))
    passed("a card and a PIN release the lock, and it engages when the door shuts")

    time.sleep(1.5)
    pins.switch(CONTACT, closed=False)
    pins.switch(TAMPER, closed=False)
    await_event(start, "forced", "held_open", "tamper")
    shut()
    passed("forced, held-open and tamper events")

    for unit, signal in [(RELAY, "KILL"), (RELAY, "STOP"), ("kiosk.service", "KILL")]:
        press_exit()
        before = run(f"systemctl show --value -p MainPID {unit}")
        run(f"systemctl kill --kill-whom=main -s {signal} {unit}")
        wait_for(lambda: not pins.released(), 30)
        wait_for(lambda: restarted(unit, before) and status().door_output)  # noqa: B023
        assert not pins.released()
        passed(f"the exit button releases the lock, and it engages when {unit} gets SIG{signal}")

    press_exit()
    run(f"systemctl stop {RELAY}")
    assert not pins.released() and run(f"systemctl show --value -p Result {RELAY}") == "success"
    passed("the lock engages when the relay's unit stops")


def restarted(unit, old_pid):
    state = run(f"systemctl show --value -p MainPID -p SubState {unit}").split()
    return "running" in state and old_pid not in state


def check_sandboxes(undo):
    """The protocols are tested on the host. This shows that the hardened units can speak them."""
    wire, key = undo.enter_context(closing(Wire())), os.urandom(16)
    shutil.chown(wire.port, group="kiosk-door")
    Path(wire.port).chmod(0o660)
    broker = undo.enter_context(socket.create_server(("127.0.0.1", 0)))
    configure(undo, "osdp", f'port = "{wire.port}"\nkey = "{key.hex()}"')
    configure(undo, "mqtt", f'host = "127.0.0.1"\nport = {broker.getsockname()[1]}\npassword = "sesame"')
    run("systemctl start kiosk-door-osdp kiosk-door-mqtt")
    wait_for(lambda: "no controller is heard" in logged("osdp"))
    info = osdp.PDInfo(0, wire, scbk=key, flags=[osdp.LibFlag.EnforceSecure])
    panel = osdp.ControlPanel([info], osdp.LogLevel.Emergency)
    panel.start()
    undo.callback(panel.teardown)
    wait_for(lambda: panel.is_sc_active(0))
    passed("the OSDP unit opens the secure channel")

    broker.settimeout(120)
    assert broker.accept()[0].recv(1) == b"\x16"  # a TLS handshake record
    assert Path("/var/lib/kiosk-mqtt/mqtt-bookmark.json").exists()
    passed("the MQTT unit begins TLS and keeps its bookmark")


if __name__ == "__main__":
    os.environ["PATH"] += ":/opt/kiosk/current/bin"
    with ExitStack() as cleanup:
        (RULES / "98-test-links.rules").write_text(LINKS)
        cleanup.callback((RULES / "98-test-links.rules").unlink)
        run("udevadm control --reload")
        check_doors(cleanup)
        check_sandboxes(cleanup)
