"""What the commands that read captures share: their options, and their progress line."""

import argparse
import sys
from pathlib import Path


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="FOLDER", help="a model folder to use, not the shipped one")
    parser.add_argument("--json", action="store_true", help="print each result as one JSON object")


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DIR", help="DIR/PERSON/CAPTURE, or a folder of FRGC scans")
    parser.add_argument("--jobs", type=positive, metavar="N", help="processes to use (default: one a core, up to 4)")
    parser.add_argument("--skip-unreadable", action="store_true", help="count a bad file as a failure to acquire")
    add_model_options(parser)


def show_progress(done: int, total: int) -> None:
    """One line that rewrites itself on a terminal; elsewhere, a line for each tenth."""
    line = f"Reading captures: {done:,} of {total:,}"
    if sys.stderr.isatty():
        print(line, end="\n" if done == total else "\r", file=sys.stderr, flush=True)
    elif done == total or (total >= 100 and done * 10 // total > (done - 1) * 10 // total):
        print(line, file=sys.stderr, flush=True)
