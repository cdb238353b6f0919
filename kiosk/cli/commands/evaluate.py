"""`kiosk evaluate`: error rates on a data set."""

import argparse
from pathlib import Path

from kiosk.cli.datasets import add_dataset_options, positive, show_progress
from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, report, say
from kiosk.errors import KioskError
from kiosk.matching import MATCHERS, VARIANTS


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure error rates on a data set")
    parser.add_argument("--matcher", choices=MATCHERS + VARIANTS, default="default")
    parser.add_argument("--scores", type=Path, metavar="OUT.csv", help="write the score of every pair")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="write a page with DET, CMC and score plots")
    add_dataset_options(parser)
    pairs = parser.add_argument_group("protocol (default: all against all)")
    pairs.add_argument("--cross-semester", action="store_true", help="only pairs from different semesters")
    pairs.add_argument("--semesters", nargs="+", default=(), metavar="NAME", help="only these, such as Fall2003")
    pairs.add_argument("--dates", type=Path, metavar="FILE", help="capture,date rows; alone, implies --cross-semester")
    pairs.add_argument("--mask", type=Path, metavar="FILE", help="only these pairs: a BEE mask, or a,b rows")
    pairs.add_argument("--references", type=positive, default=1, metavar="N", help="gallery captures a person (1)")
    pairs.add_argument("--gallery-size", type=positive, metavar="N", help="people enrolled for open-set rates (half)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import asdict

    from kiosk.evaluation.acquire import Acquirer
    from kiosk.evaluation.dataset import find_captures
    from kiosk.evaluation.evaluate import evaluate
    from kiosk.evaluation.protocols import choose_protocol
    from kiosk.evaluation.report import render_report
    from kiosk.evaluation.scores import write_scores
    from kiosk.evaluation.table import as_text

    _check_outputs([arguments.scores, arguments.report], [arguments.dates, arguments.mask])
    across = arguments.cross_semester or bool(arguments.dates and not arguments.semesters)
    dataset = find_captures(arguments.dataset)
    protocol = choose_protocol(dataset, across, arguments.dates, arguments.mask, arguments.semesters)
    acquirer = Acquirer(arguments.matcher, arguments.models, arguments.jobs, arguments.skip_unreadable)
    evaluation = evaluate(protocol, acquirer, show_progress, arguments.references, arguments.gallery_size)
    figures = evaluation.figures
    if arguments.scores:
        with arguments.scores.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            write_scores(file, protocol, evaluation.matrix, figures.threshold)
    if arguments.report:
        page = render_report(evaluation, dataset.root.resolve().name)
        arguments.report.write_text(page, encoding="utf-8", errors="replace")
    if arguments.json:
        report(True, asdict(figures), "")
    else:
        for line in as_text(figures):
            say(line)
    return REFUSED if len(evaluation.failures) == figures.captures else SUCCESS


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work, which can take minutes."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise KioskError(f"{path}: cannot be written; name a file in a folder that exists")
        if path.resolve() in taken:
            raise KioskError(f"{path}: is named twice, and would be overwritten; choose another name")
        taken.add(path.resolve())
