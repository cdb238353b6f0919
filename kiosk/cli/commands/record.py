"""`kiosk record`: frames from the sensor into files, for an owner."""

import os
from argparse import Namespace
from pathlib import Path

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, report


def register(commands: Commands) -> None:
    parser = commands.add_parser("record", help="save frames from the sensor; logged, and shown on the public screen")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder, which becomes one capture")
    parser.add_argument("--frames", type=int, default=4, metavar="N", help="1 to 300 (default 4)")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=["png", "abs"],
        default="png",
        help="png: 16-bit depth with a sidecar (default); abs: 640×480, as in FRGC",
    )
    parser.add_argument("--json", action="store_true", help="print each file as a JSON object")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from kiosk.capture.formats.frgc import write_abs
    from kiosk.capture.native import write_frame
    from kiosk.cli.session import signed_in
    from kiosk.daemon.frames import unpack
    from kiosk.daemon.protocol.people import MAX_RECORDED, Record
    from kiosk.errors import KioskError

    folder = arguments.folder
    if not 1 <= arguments.frames <= MAX_RECORDED:
        raise KioskError(f"--frames: must be from 1 to {MAX_RECORDED}")
    if folder.exists() and any(folder.iterdir()):
        raise KioskError(f"{folder}: not empty; name a new folder, so that nothing is overwritten")
    os.umask(0o077)  # these are faces, unencrypted
    with signed_in() as client:
        frames = list(client.stream(Record(arguments.frames)))
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        path = folder / f"{number:03}.{arguments.format}"
        (write_abs if arguments.format == "abs" else write_frame)(path, unpack(frame))
        report(arguments.json, {"path": str(path)}, str(path))
    return SUCCESS
