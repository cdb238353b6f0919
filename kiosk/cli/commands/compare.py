"""`kiosk compare`: whether two captures show one person."""

import argparse

from kiosk.cli.datasets import add_model_options
from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, report
from kiosk.matching import MATCHERS, VARIANTS


def register(commands: Commands) -> None:
    parser = commands.add_parser("compare", help="say whether two captures show one person")
    parser.add_argument("a", metavar="A", help="a file, or a folder of frames")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument("--matcher", choices=MATCHERS + VARIANTS, default="default")
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from kiosk.capture.read import read_capture
    from kiosk.face.problems import Unusable
    from kiosk.matching.recognizer import Recognizer

    captures = [(path, read_capture(path)) for path in (arguments.a, arguments.b)]
    recognizer, templates = Recognizer(arguments.matcher, arguments.models), []
    record = {"score": None, "accepted": False, "threshold": recognizer.threshold, "reason": None}
    for path, capture in captures:
        try:
            templates.append(recognizer.encode(capture))
        except Unusable as error:
            report(arguments.json, {**record, "reason": f"{path}: {error}"}, f"{path}: {error}")
            return REFUSED
    result = recognizer.compare(*templates)
    text = f"{'match' if result.accepted else 'no match'} (score {result.score:.2f}, needs {recognizer.threshold:.2f})"
    report(arguments.json, {**record, "score": result.score, "accepted": result.accepted}, text)
    return SUCCESS if result.accepted else REFUSED
