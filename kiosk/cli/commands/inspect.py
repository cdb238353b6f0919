"""`kiosk inspect`: what the pipeline makes of each capture."""

import argparse
from pathlib import Path

from kiosk.cli.datasets import add_model_options
from kiosk.cli.main import Commands
from kiosk.cli.output import ERROR, SUCCESS, report, warn
from kiosk.errors import KioskError


def register(commands: Commands) -> None:
    parser = commands.add_parser("inspect", help="say whether captures hold a usable face, and where its landmarks are")
    parser.add_argument("captures", nargs="+", metavar="CAPTURE", help="a file, or a folder of frames")
    parser.add_argument("--picture", type=Path, metavar="OUT.png", help="draw each stage for one capture")
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from kiosk.capture.read import read_capture
    from kiosk.evaluation.inspection import inspect_capture
    from kiosk.matching.recognizer import Recognizer

    if arguments.picture and len(arguments.captures) > 1:
        raise KioskError("--picture draws one capture; give just one")
    recognizer, status = Recognizer(models=arguments.models), SUCCESS
    for path in arguments.captures:
        try:
            inspection = inspect_capture(recognizer, read_capture(path))
        except KioskError as error:
            warn(f"kiosk: {error}")
            status = ERROR
            continue
        if arguments.picture:
            from kiosk.evaluation.stages import write_stages

            write_stages(arguments.picture, inspection, recognizer.finder.registrar.reference)
        report(arguments.json, {"path": path, **inspection.record()}, f"{path}: {inspection}")
    return status
