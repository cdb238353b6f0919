"""Boots the VM and takes it through the proof. Started by prove.sh, with the folder that it has prepared."""

import re
import sys
import time
from pathlib import Path

from machine import Failed, Machine, wait_for

ESCAPES = (
    *("ctrl-alt-f2", "alt-f1", "alt-left", "ctrl-alt-delete", "alt-sysrq-k", "alt-esc", "ctrl-shift-n", "ctrl-shift-u"),
    *("ctrl-c", "ctrl-z", "ctrl-backslash", "ctrl-q", "ctrl-d", "ctrl-p", "ctrl-s", "esc"),
)
WRITES_BEFORE_THE_CUT = 12


def step(machine: Machine, title: str, command: str) -> None:
    started = time.monotonic()
    print(f"\n## {title}", flush=True)
    print(f"{machine.run(f'. /mnt/guest.sh; {command}')}passed in {time.monotonic() - started:.0f} s", flush=True)


def cut_power_while_writing(machine: Machine) -> None:
    def acknowledged() -> list[str]:
        return re.findall(r"acknowledged (\d+)\.", machine.console.read_text(errors="replace"))

    step(machine, "Enrol without a pause", "start_writing")
    wait_for(lambda: len(acknowledged()) >= WRITES_BEFORE_THE_CUT, "enrolments")
    machine.cut_power()
    people = acknowledged()
    machine.boot()
    step(
        machine, f"All {len(people)} acknowledged enrolments outlive a power cut", f"after_power_cut {' '.join(people)}"
    )


def use_the_screen(machine: Machine, kind: str) -> None:
    step(machine, f"The {kind} screen is on the display", f"screen_is_up {kind}")
    wait_for(lambda: machine.shows(lambda red, green, blue: blue > red + 100), "the greeting")
    machine.press(*ESCAPES)
    step(machine, "No key leads away from it", "sleep 3; screen_held")
    machine.press(*"1001", "ret")
    step(machine, "A typed ID and the simulated face are let in", "granted")
    wait_for(lambda: machine.shows(lambda red, green, blue: green > max(red, blue) + 40), "the welcome")
    machine.photograph(f"{kind}.png")


def prove(machine: Machine) -> None:
    step(machine, "Install from the bundle, with no network and no camera", "install_offline")
    step(machine, "The daemon is confined", "confinement")
    step(machine, "A bad reload is refused and a good one is applied", "reload_settings")
    step(machine, "Enrol and verify from recordings", "enrol_and_verify")
    step(machine, "The doctor and its support bundle", "doctor")
    step(machine, "A killed daemon comes back", "signal_daemon KILL")
    step(machine, "So does a frozen one", "signal_daemon STOP")
    cut_power_while_writing(machine)
    use_the_screen(machine, "cage")
    step(machine, "An upgrade that ruins the gallery is rolled back", "failed_upgrade")
    step(machine, "An upgrade takes a backup and keeps the key and the settings", "upgrade")
    use_the_screen(machine, "console")
    step(machine, "The recovery phrase opens the gallery after a Secure Boot change", "secure_boot_change")
    step(machine, "The card reader and the relay work with the kernel's devices", "doors")
    step(machine, "Uninstalling keeps the gallery unless told not to", "uninstall")


def main() -> None:
    base = Path(sys.argv[1])
    machine = Machine(base, base / "run")
    try:
        machine.wipe()
        machine.boot()
        prove(machine)
    except Failed as error:
        print(error, flush=True)
        print(machine.run("journalctl --boot --lines=60 --no-pager"))
        sys.exit("The proof FAILED")
    finally:
        machine.cut_power()
    print("\nThe proof passed")


if __name__ == "__main__":
    main()
