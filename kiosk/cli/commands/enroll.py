"""`kiosk enroll`: a person's consent and face, from the sensor or from files."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, report, warn

if TYPE_CHECKING:
    from kiosk.daemon.client import Client
    from kiosk.daemon.protocol.people import Frame


def register(commands: Commands) -> None:
    parser = commands.add_parser("enroll", help="enrol a consenting person, from the sensor or from files")
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--name", help="needed unless the person is on the roster or enrolled already")
    parser.add_argument(
        "--consent",
        required=True,
        type=str.lower,
        choices=["written", "verbal", "screen"],
        help="how the person agreed to the notice; screen asks them now, on the public screen",
    )
    face = parser.add_mutually_exclusive_group()
    face.add_argument("--from", dest="captures", nargs="+", action="extend", type=Path, metavar="CAPTURE", default=[])
    face.add_argument("--no-face", action="store_true", help="enrol with --card and --pin alone")
    again = parser.add_mutually_exclusive_group()
    for flag, purpose, words in [
        ("--replace", "replace", "enrol again, dropping the stored looks"),
        ("--add-look", "add_look", "keep the stored looks and add one, with glasses say"),
    ]:
        again.add_argument(flag, dest="purpose", action="store_const", const=purpose, default="new", help=words)
    parser.add_argument("--card", help="the number of their card")
    parser.add_argument("--pin", action="store_true", help="ask for a PIN; scripts may set KIOSK_PIN")
    parser.add_argument("--group", dest="groups", action="append", metavar="NAME", help="may be repeated")
    parser.add_argument("--expires", metavar="DATE", help="their last day, such as 2030-12-31")
    parser.add_argument("--json", action="store_true", help="print the person as one JSON object")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from msgspec import to_builtins

    from kiosk.capture.read import read_capture
    from kiosk.cli.session import ask, signed_in
    from kiosk.daemon.frames import pack_capture
    from kiosk.daemon.protocol import people
    from kiosk.gallery.dates import read_date_or_none

    expires = read_date_or_none(arguments.expires) if arguments.expires else None
    captures = {path: pack_capture(read_capture(path)) for path in arguments.captures}
    with signed_in() as client:
        pin = ask("PIN", "KIOSK_PIN", secret=True) if arguments.pin else None
        details = arguments.id, arguments.name, arguments.purpose, arguments.groups, arguments.card, pin
        client.call(people.BeginEnrolment(*details, expires))
        if not _consent(client, arguments.consent):
            warn("not enrolled: the person did not agree")
            return REFUSED
        if not arguments.no_face and not (_add(client, captures) if captures else _scan(client)):
            return REFUSED
        duplicates = client.call(people.FindDuplicates())
        person = client.call(people.CommitEnrolment())
    for other in duplicates:
        warn(f"warning: this face seems to be enrolled already, as {other.name} ({other.id})")
    record = to_builtins(person) | {"duplicates": to_builtins(duplicates)}
    report(arguments.json, record, f"enrolled {person.name} ({person.id})")
    return SUCCESS


def _consent(client: "Client", method: str) -> bool:
    from kiosk.daemon.protocol.people import AskConsent, RecordConsent

    if method == "screen":
        warn("waiting for the person to answer on the public screen")
        return client.call(AskConsent())
    client.call(RecordConsent("written" if method == "written" else "verbal"))
    return True


def _add(client: "Client", captures: "dict[Path, list[Frame]]") -> bool:
    """Whether any could be used."""
    from kiosk.daemon.protocol.people import AddCapture
    from kiosk.daemon.protocol.wire import Code, Refusal

    used = False
    for path, frames in captures.items():
        try:
            client.call(AddCapture(frames))
            used = True
        except Refusal as refusal:
            if refusal.code is not Code.UNUSABLE:
                raise
            warn(f"{path}: not used: {refusal}")
    return used


def _scan(client: "Client") -> bool:
    from kiosk.daemon.protocol.people import Scan
    from kiosk.daemon.protocol.wire import Code, Refusal
    from kiosk.face.problems import REASONS

    said = ""
    try:
        for step in client.stream(Scan()):
            turn = "look straight ahead" if step.turn == "ahead" else f"turn a little {step.turn}"
            words = REASONS[step.hint] if step.hint else turn
            if step.turn and words != said:
                warn(f"{step.progress:4.0%} {(said := words)}")
    except Refusal as refusal:
        if refusal.code is not Code.UNUSABLE:
            raise
        warn(f"not enrolled: {refusal}")
        return False
    return True
