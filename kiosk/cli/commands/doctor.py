"""`kiosk doctor`: checks the machine and the sensor, and prints the fix for each failure."""

import os
from argparse import Namespace
from pathlib import Path

from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, report, say, warn


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "doctor",
        help="check the machine and the sensor, and print the fix for each failure",
        epilog="Exit status: 0 if no check failed, 1 if one did.",
    )
    parser.add_argument(
        "--noise", action="store_true", help="sign in as an owner, and measure the sensor on a flat board or a face"
    )
    parser.add_argument(
        "--from", dest="capture", type=Path, metavar="CAPTURE", help="measure the noise in this instead"
    )
    parser.add_argument(
        "--distance-mm", type=float, metavar="MM", help="where people stand, if the target is somewhere else"
    )
    parser.add_argument("--bundle", type=Path, metavar="OUT.zip", help="write a support bundle with nothing personal")
    parser.add_argument("--json", action="store_true", help="print each check as a JSON object")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.config.paths import Paths
    from kiosk.doctor import support
    from kiosk.doctor.checkup import Checkup
    from kiosk.doctor.finding import Level
    from kiosk.errors import KioskError

    if arguments.distance_mm is not None and not 100 <= arguments.distance_mm <= 3000:
        raise KioskError("--distance-mm: must be from 100 to 3000; half a metre is 500")
    if arguments.bundle and arguments.bundle.exists():
        raise KioskError(f"{arguments.bundle}: exists already; name a new file")
    if arguments.capture and not arguments.capture.exists():
        raise KioskError(f"{arguments.capture}: no such file or folder")
    may_sign_in = arguments.noise or "KIOSK_PASSPHRASE" in os.environ
    checkup = Checkup(Paths.current(), signed_in if may_sign_in else None, arguments.capture, arguments.distance_mm)
    findings = {}
    for name, finding in checkup.findings():
        findings[name] = finding
        level = finding.level.upper() if finding.level is Level.FAILED else finding.level
        report(arguments.json, {"check": name, **finding._asdict()}, f"{level:<9}{name:<13}{finding.detail}")
        if finding.fix and not arguments.json:
            say(f"{'':<22}fix: {finding.fix}")
    if arguments.bundle:
        support.write(arguments.bundle, checkup, findings)
        warn(f"Wrote {arguments.bundle}")
    return REFUSED if any(finding.level is Level.FAILED for finding in findings.values()) else SUCCESS
