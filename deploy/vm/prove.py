"""Proves the deployment under a real systemd, in a VM. Usage, as root: python deploy/vm/prove.py [FOLDER]

FOLDER (default build/vm) keeps the base system and the libraries for the next run, and takes pictures of the display.
"""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from machine import Failed, Machine, wait_for

from kiosk.capture.native import write_frame
from kiosk.simulation import stage

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
TOOLS = {
    "mmdebstrap": "mmdebstrap",
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-img": "qemu-utils",
    "swtpm": "swtpm",
}
RECORDINGS = {"ada": ("ada", 12), "ada-later": ("ada", 4), "ada-live": ("ada", 300), "ben": ("ben", 4)}
ESCAPES = (
    *("ctrl-alt-f2", "alt-f1", "alt-left", "ctrl-alt-delete", "alt-sysrq-k", "alt-esc", "ctrl-shift-n", "ctrl-shift-u"),
    *("ctrl-c", "ctrl-z", "ctrl-backslash", "ctrl-q", "ctrl-d", "ctrl-p", "ctrl-s", "esc"),
)
WRITES_BEFORE_THE_CUT = 12


def prepare(base: Path, payload: Path) -> None:
    payload.mkdir(parents=True, exist_ok=True)
    if not (base / "base.img").exists():
        subprocess.run([HERE / "base.sh", base], check=True)
    if not (payload / "modules/gpio_sim.ko").exists():
        release = (base / "release").read_text().strip()
        subprocess.run([PROJECT / "tests/doors/build_gpio_sim.sh", release, payload / "modules"], check=True)
    subprocess.run([HERE.parent / "bundle.sh", payload / "bundle"], check=True)
    for name in ("guest.sh", "writer.py"):
        shutil.copy(HERE / name, payload)
    shutil.copytree(PROJECT / "tests/doors", payload / "doors", dirs_exist_ok=True)
    for seed, (name, (who, frames)) in enumerate(RECORDINGS.items()):
        (payload / name).mkdir(exist_ok=True)
        for number, frame in enumerate(stage.capture(who, seed, frames, turning=name == "ada").frames):
            write_frame(payload / name / f"{number:03}.png", frame)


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
    machine.press(*ESCAPES)
    step(machine, "No key leads away from it", "sleep 3; screen_held")
    machine.press(*"1001", "ret")
    step(machine, "A typed ID and the recorded face are let in", "granted; sleep 5")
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
    if missing := [package for program, package in TOOLS.items() if not shutil.which(program)]:
        sys.exit(f"tools are missing; run: apt-get install {' '.join(missing)}")
    base = Path(sys.argv[1] if len(sys.argv) > 1 else PROJECT / "build/vm").resolve()
    machine = Machine(base, base / "run")
    prepare(base, machine.folder / "payload")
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
