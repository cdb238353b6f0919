"""`kiosk train`: the paper matchers, refitted on a data set."""

import argparse
import shlex
from pathlib import Path

from kiosk.cli.datasets import add_dataset_options, show_progress
from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, report, say


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="refit the paper matchers, dct and lgt, on a data set")
    parser.add_argument("--into", type=Path, required=True, metavar="FOLDER", help="the new model folder")
    add_dataset_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import asdict

    from kiosk.evaluation.acquire import Acquirer
    from kiosk.evaluation.dataset import find_captures
    from kiosk.training.papers.refit import refit
    from kiosk.training.papers.subspaces import COMPONENTS

    acquirer = Acquirer("default", arguments.models, arguments.jobs, arguments.skip_unreadable)
    done = refit(find_captures(arguments.dataset), arguments.into, acquirer, show_progress)
    summary = f"Refitted dct and lgt on {done.captures:,} captures of {done.people:,} people."
    report(arguments.json, {"models": str(arguments.into), **asdict(done)}, summary)
    if not arguments.json:
        for name, reason in done.failures.items():
            say(f"Left out {name}: {reason}")
        if done.components < COMPONENTS:
            say(f"lgt keeps {done.components} components a region. The paper's {COMPONENTS} need about 300 captures.")
        say(f"Use them with --models {shlex.quote(str(arguments.into))}, and measure them on other captures.")
    return SUCCESS
