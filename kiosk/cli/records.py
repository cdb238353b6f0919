"""What the gallery's commands share: their options, their questions, and printing records as tables or CSV."""

import csv
import os
import re
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Iterable, Sequence
from getpass import getpass
from typing import TYPE_CHECKING, Any, TextIO

from kiosk.cli.output import ERROR, SUCCESS, printable, report, say, warn
from kiosk.errors import KioskError

if TYPE_CHECKING:
    from kiosk.gallery.gallery import Gallery
    from kiosk.gallery.records import Merged

# Where a spreadsheet would see a formula: at a cell's start, or after a semicolon in places that split on those.
FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def add_action(
    actions: "_SubParsersAction[Any]", name: str, run: Callable[[Namespace], int], help: str
) -> ArgumentParser:
    parser: ArgumentParser = actions.add_parser(name, help=help, description=help[0].upper() + help[1:] + ".")
    nested = len(parser.prog.split()) > 2  # its default would undo a --json that came before it
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS if nested else False, help="print one JSON object a line"
    )
    parser.set_defaults(run=run)
    return parser


def show(arguments: Namespace, record: object, text: str) -> int:
    from msgspec import to_builtins

    report(arguments.json, to_builtins(record), text)
    return SUCCESS


def show_table(arguments: Namespace, records: Sequence[Any], columns: dict[str, Callable[[Any], object]]) -> int:
    if arguments.json:
        for record in records:
            show(arguments, record, "")
    elif records:
        rows = [list(columns), *([_worded(cell(record)) for cell in columns.values()] for record in records)]
        widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
        for row in rows:
            say("  ".join(map(str.ljust, row, widths)).rstrip())
    else:
        warn("none")
    return SUCCESS


def _worded(value: object) -> str:
    return printable(", ".join(map(str, value)) if isinstance(value, list) else value or "")


def write_csv(file: TextIO, fields: Sequence[str], records: Iterable[Any]) -> None:
    def cell(value: object) -> object:
        return FORMULA.sub(r"\1'", printable(value)) if isinstance(value, str) else value

    writer = csv.writer(file)
    writer.writerow(fields)
    writer.writerows([cell(getattr(record, field)) for field in fields] for record in records)


def show_phrase(arguments: Namespace, headline: str, phrase: str) -> int:
    show(arguments, {"recovery_phrase": phrase}, headline)
    if not arguments.json:
        say("The recovery phrase is shown only now. Write it down, and keep it away from the kiosk:")
        say("")
        say(f"    {phrase}")
        say("")
        say("It opens the gallery if the key is lost, and its backups on another machine.")
    return SUCCESS


def show_merged(arguments: Namespace, merged: "Merged", verb: str) -> int:
    parts = [f"{verb} {merged.added} {'person' if merged.added == 1 else 'people'}"]
    parts += [f"{merged.kept} already here, left unchanged"] * bool(merged.kept)
    parts += [f"{merged.erased} erased since, not brought back"] * bool(merged.erased)
    parts += [f"{merged.dropped} not in the backup, dropped"] * bool(merged.dropped)
    show(arguments, merged, "; ".join(parts))
    for problem in merged.problems:
        warn(f"kiosk: {problem}")
    return ERROR if merged.problems else SUCCESS


def new_secret(prompt: str, variable: str) -> str:
    """As `ask`, but what is typed must be typed twice."""
    from kiosk.cli.session import ask

    secret = ask(prompt, variable, secret=True)
    if not os.environ.get(variable) and getpass("Again: ") != secret:
        raise KioskError(f"{prompt}: the two do not match; nothing was changed")
    return secret


def recovery_phrase() -> str:
    from kiosk.cli.session import ask

    return ask("Recovery phrase", "KIOSK_RECOVERY_PHRASE", secret=True)


def confirm(arguments: Namespace, question: str) -> None:
    """Only someone at a terminal is asked. A script, which gives its passphrase in the environment, means it."""
    if not arguments.yes and sys.stdin.isatty() and not os.environ.get("KIOSK_PASSPHRASE"):
        print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise KioskError("cancelled; nothing was changed")


def owner_of(gallery: "Gallery") -> str:
    """Signs an owner in, for the commands that work on the files and not through the daemon."""
    from kiosk.cli.session import credentials

    name, passphrase = credentials()
    if wait_s := gallery.admins.wait_s(name):  # each run starts the wait anew, so "try again" would never succeed
        warn(f"Too many wrong passphrases; waiting {wait_s} s.")
        time.sleep(wait_s)
    account = gallery.admins.sign_in(name, passphrase)
    if account.role != "owner":
        raise KioskError(f"{account.name} is an {account.role}, and this needs an owner")
    return account.name
