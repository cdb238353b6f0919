"""A ZIP file for whoever helps with a fault. It is made of chosen facts; nothing from the gallery's folder goes in."""

import json
import platform
import re
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from kiosk.config import settings
from kiosk.doctor import host, usb
from kiosk.doctor.checkup import Checkup
from kiosk.doctor.finding import Finding
from kiosk.errors import KioskError

WITHHELD = "[withheld]"
# The screens and the door services handle typed IDs and cards, so their logs stay out whatever they hold.
LOGGED_UNITS = ("kiosk.service", "kiosk-backup.service")
# A path outside the system's own folders may name a person, and may hold spaces: the rest of the line goes too.
PRIVATE_PATH = re.compile(
    r"(?<![\w/.])/(?!(?:etc|opt|run|var/lib|var/backups)/kiosk(?:[\s:,;`]|$|/(?:kiosk\.toml|master-key|gallery\.db|"
    r"\w+\.sock|current|releases|kiosk-\d))|dev/|sys/)\w.*",
    re.MULTILINE,
)
# So may the name of a scan, or what another program printed.
SENSOR_LINE = re.compile(r"(\bsensor\b[^:\n]*:).*")


def write(path: Path, checkup: Checkup, findings: dict[str, Finding]) -> None:
    from_camera = checkup.source in usb.USB_SOURCES
    report = []
    for name, finding in findings.items():
        words = {"detail": scrub(finding.detail), "fix": scrub(finding.fix)}
        if (name == "sensor" and not from_camera) or (name == "noise" and "mm" not in finding.detail.split()):
            words = {}
        report.append({"check": name, "level": finding.level, **words})
    members = {
        "findings.json": json.dumps(report, indent=1),
        "system.json": json.dumps(_system(checkup), indent=1),
        "settings.json": json.dumps(_settings(checkup), indent=1),
    }
    if checkup.installed:
        units = [f"--unit={unit}" for unit in LOGGED_UNITS]
        journal = host.output_of("journalctl", *units, "--lines=2000", "--no-hostname", "--output=short-iso")
        members |= {"units.txt": host.unit_table(), "journal.txt": scrub_journal(journal)}
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as bundle:
        for name, text in members.items():
            bundle.writestr(name, text)


def scrub(text: str) -> str:
    return PRIVATE_PATH.sub(WITHHELD, text)


def scrub_journal(journal: str) -> str:
    return SENSOR_LINE.sub(rf"\1 {WITHHELD}", scrub(journal))


def _system(checkup: Checkup) -> dict[str, Any]:
    release = ""
    with suppress(OSError):
        release = platform.freedesktop_os_release()["PRETTY_NAME"]
    return {
        "format": 1,
        "system": release,
        "kernel": platform.release(),
        "processor": platform.machine(),
        "python": platform.python_version(),
        "libraries": dict(sorted((each.name, each.version) for each in metadata.distributions() if each.name)),
        "cameras": [{"name": each.name, "speed_mbit": each.speed_mbit} for each in checkup.cameras],
    }


def _settings(checkup: Checkup) -> dict[str, Any]:
    """The file's, without its comments and free text."""
    try:
        table: dict[str, Any] = msgspec.to_builtins(settings.read(checkup.paths.config_file))
    except KioskError:
        return {}
    table["sensor"]["source"] = checkup.source
    table["screen"]["site_name"] = WITHHELD
    return table
