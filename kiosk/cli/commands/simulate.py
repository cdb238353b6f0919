"""`kiosk simulate`: a data set of simulated people."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from kiosk.cli.datasets import positive
from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, say
from kiosk.errors import KioskError


def register(commands: Commands) -> None:
    parser = commands.add_parser("simulate", help="write a data set of simulated people, with true landmarks")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--head-model", type=Path, required=True, metavar="PATH", help="ICT-FaceKit, or its .npz")
    parser.add_argument("--people", type=positive, default=20, metavar="N")
    parser.add_argument("--captures", type=positive, default=4, metavar="N", help="of each person")
    parser.add_argument("--frames", type=positive, default=1, metavar="N", help="in each capture")
    parser.add_argument("--sensor", default="d435", help="scanner, d415, d435, kinect1 or tof")
    parser.add_argument("--population", default="ict", help="ict, wide, unfamiliar or lookalike")
    parser.add_argument("--whole-frames", action="store_true", help="not crops about the head")
    parser.add_argument("--seed", type=positive, default=1)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if not find_spec("numba"):
        raise KioskError("the simulator needs numba: in the checkout, run pip install '.[simulate]'")
    from kiosk.simulation.datasets import write_dataset
    from kiosk.simulation.people import POPULATIONS
    from kiosk.simulation.sensors import PROFILES
    from kiosk.simulation.sessions import Setting, Studio

    for choice, known in (arguments.sensor, PROFILES), (arguments.population, POPULATIONS):
        if choice not in known:
            raise KioskError(f"{choice}: not known; choose from {', '.join(known)}")
    window_mm = None if arguments.whole_frames else Setting.window_mm
    setting = Setting(arguments.frames, arguments.population, arguments.seed, window_mm=window_mm)
    studio, profile = Studio(arguments.head_model), PROFILES[arguments.sensor]
    write_dataset(arguments.folder, studio, profile, setting, arguments.people, arguments.captures)
    say(f"Wrote {arguments.people * arguments.captures:,} simulated captures to {arguments.folder}")
    return SUCCESS
