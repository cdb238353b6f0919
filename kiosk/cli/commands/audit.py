"""`kiosk audit`: filter, export and verify the audit trail."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, printable, warn
from kiosk.cli.records import add_action, show, write_csv
from kiosk.errors import KioskError

if TYPE_CHECKING:
    from kiosk.daemon.client import Client
    from kiosk.gallery.records import Event

PAGE = 2000
SCREENFUL = 50
FORMS = ("csv", "json", "jsonl")
HEAD = re.compile("[0-9a-fA-F]{16,64}")


def register(commands: Commands) -> None:
    parser = add_action(commands, "audit", _run, "list, export or verify the audit trail, newest first")
    parser.add_argument("action", nargs="?", choices=["list", "verify"], default="list")
    parser.add_argument("--person", metavar="ID")
    parser.add_argument("--admin", metavar="NAME")
    parser.add_argument("--kind", action="append", default=[], help="such as granted, refused or enrolled; repeatable")
    parser.add_argument("--since", metavar="WHEN", help="a date, or a time such as 2027-03-25T08:00; local")
    parser.add_argument("--until", metavar="WHEN", help="a date includes its whole day")
    parser.add_argument("--limit", type=int, metavar="N", help=f"default: {SCREENFUL} on a terminal, else all")
    parser.add_argument("--head", metavar="HASH", help="with verify: the trail must still hold this earlier ending")
    parser.add_argument("--csv", action="store_true", help="print CSV that is safe to open in a spreadsheet")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write a private file: .csv, .json, .jsonl or text"
    )


def _run(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.gallery.files import replacing

    if arguments.csv and arguments.json:
        raise KioskError("--csv and --json: choose one")
    if arguments.limit is not None and arguments.limit < 1:
        raise KioskError("--limit: must be 1 or more")
    if arguments.head is not None and not (arguments.action == "verify" and HEAD.fullmatch(arguments.head)):
        raise KioskError("--head: goes with `verify`, and is at least the first 16 digits of a hash that it printed")
    suffix = arguments.output.suffix.lower()[1:] if arguments.output else ""
    form = "csv" if arguments.csv else "jsonl" if arguments.json else suffix if suffix in FORMS else "text"
    with signed_in() as client:
        if arguments.action == "verify":
            return _verify(client, arguments)
        if arguments.output:
            # Without the byte-order mark, Excel garbles accents.
            encoding = "utf-8-sig" if form == "csv" else "utf-8"
            with replacing(arguments.output) as draft, draft.open("w", encoding=encoding, newline="") as file:
                _write(file, form, _events(client, arguments))
        else:
            screenful = SCREENFUL if form == "text" and sys.stdout.isatty() else None
            _write(sys.stdout, form, _events(client, arguments, screenful))
    return SUCCESS


def _events(client: "Client", arguments: Namespace, screenful: int | None = None) -> Iterator["Event"]:
    from kiosk.daemon.protocol.admin import ListEvents
    from kiosk.gallery.dates import read_moment

    since = read_moment(arguments.since) if arguments.since else None
    until = read_moment(arguments.until, end_of_day=True) if arguments.until else None
    filters = {"kinds": arguments.kind, "person": arguments.person, "admin": arguments.admin}
    before, left = None, arguments.limit or screenful or sys.maxsize
    while left and (page := client.call(ListEvents(before, min(left, PAGE), since=since, until=until, **filters))):
        yield from page
        before, left = page[-1].cursor, left - len(page)
    if before is None:
        warn("No entry matches.")
    elif not (left or arguments.limit):
        warn(f"These are the newest {screenful}; for more, give --limit or -o FILE.")


def _write(file: TextIO, form: str, events: Iterator["Event"]) -> None:
    from kiosk.gallery.records import Event

    if form == "csv":
        write_csv(file, Event.__struct_fields__, events)
    elif form == "json":
        file.write("[")
        file.writelines(f"{',' if number else ''}\n{_json(event)}" for number, event in enumerate(events))
        file.write("\n]\n")
    else:
        file.writelines(f"{_json(event) if form == 'jsonl' else printable(_wording(event))}\n" for event in events)


def _json(event: "Event") -> str:
    from msgspec import to_builtins

    return json.dumps(to_builtins(event))


def _wording(event: "Event") -> str:
    parts = [
        f"{event.cursor:>7}  {event.time.astimezone():%Y-%m-%d %H:%M:%S}  {event.kind:<9} {event.text or event.reason}",
        f"{event.name} ({event.person})" if event.person else "",
        f"by {event.admin}" if event.admin else "",
        "" if event.score is None else f"score {event.score:.2f}",
    ]
    return " · ".join(filter(None, parts))


def _verify(client: "Client", arguments: Namespace) -> int:
    from kiosk.daemon.protocol.upkeep import VerifyAudit

    result = client.call(VerifyAudit(arguments.head and arguments.head.lower()))
    if arguments.json or not result.problems:
        show(arguments, result, f"The audit trail is whole: {result.entries:,} entries, ending in {result.head}")
    for problem in result.problems[1:]:
        warn(problem)
    if result.problems:
        raise KioskError(f"the audit trail was altered or damaged: {result.problems[0]}")
    return SUCCESS
