"""The machine underneath: its clock, its disk, and what systemd says of the services."""

import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kiosk.doctor.finding import Finding, failed, ok, skipped, warning

SET_CLOCK = "set it with `sudo timedatectl set-time 'YYYY-MM-DD HH:MM'`"
WRITTEN = datetime(2026, 1, 1, tzinfo=UTC)  # this program is younger, so an earlier clock is wrong
CLOCK_SLACK = timedelta(minutes=5)
LEAST_FREE_MB, ROOMY_MB = 100, 1500  # an upgrade unpacks a second environment of about 600 MB
BACKUPS_KEPT = 14


def output_of(*command: str) -> str:
    """Empty where the program is absent, fails or hangs."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def clock(now: datetime, newest_entry: datetime | None, synchronised: bool, has_battery: bool) -> Finding:
    shown = f"{now.astimezone():%Y-%m-%d %H:%M %Z}"
    if now < WRITTEN:
        return failed(f"{shown} is in the past", SET_CLOCK)
    if newest_entry and now < newest_entry - CLOCK_SLACK:
        return failed(
            f"{shown} is before the newest audit entry, of {newest_entry.astimezone():%Y-%m-%d %H:%M}", SET_CLOCK
        )
    if synchronised or has_battery:
        return ok(f"{shown}, {'set from the network' if synchronised else 'kept by a hardware clock'}")
    return warning(
        f"{shown}, but nothing keeps the time through a power cut, and schedules depend on it",
        "fit a real-time clock with a battery, or turn on `sudo timedatectl set-ntp true`",
    )


def this_clock(newest_entry: datetime | None) -> Finding:
    synchronised = output_of("timedatectl", "show", "--property=NTPSynchronized", "--value").strip() == "yes"
    return clock(datetime.now(UTC), newest_entry, synchronised, any(Path("/sys/class/rtc").glob("rtc*")))


def disk(state: Path, gallery_bytes: int) -> Finding:
    folder = next(each for each in (state, *state.parents) if each.exists())
    free_mb, gallery_mb = shutil.disk_usage(folder).free // 10**6, gallery_bytes // 10**6
    detail = f"{free_mb:,} MB free for {state}"
    fix = "free some space: `sudo apt-get clean`, `sudo journalctl --vacuum-size=100M`, or move old backups away"
    if free_mb < LEAST_FREE_MB + 2 * gallery_mb:  # a rotation or a restore writes a second gallery
        return failed(detail, fix)
    if free_mb < ROOMY_MB + BACKUPS_KEPT * gallery_mb:
        return warning(f"{detail}: little room for backups and an upgrade", fix)
    return ok(detail)


def unit_table() -> str:
    return output_of("systemctl", "list-units", "--all", "--plain", "--no-legend", "--full", "kiosk*")


def services(table: str) -> Finding:
    states = {words[0]: words[2:4] for words in map(str.split, table.splitlines())}
    if not states:
        return skipped("systemd has no kiosk units")
    if broken := [unit for unit, state in states.items() if {"failed", "auto-restart"} & set(state)]:
        return failed(f"failing: {', '.join(broken)}", f"read why with `sudo journalctl -b -u {broken[0]}`")
    if states.get("kiosk-backup.timer", [""])[0] != "active":
        return warning("the backup timer is off", "run `sudo systemctl enable --now kiosk-backup.timer`")
    running = [
        unit.removesuffix(".service") for unit, state in states.items() if state[1] == "running" and ".service" in unit
    ]
    return ok(f"running: {', '.join(running) or 'none'}")
