"""`kiosk people`: find, change, erase, import and move people. `kiosk enroll` adds their faces."""

from argparse import Namespace
from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kiosk.bounded import read_bounded
from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, say, warn
from kiosk.cli.records import add_action, confirm, new_secret, show, show_merged, show_table
from kiosk.errors import KioskError

if TYPE_CHECKING:
    from kiosk.daemon.protocol.wire import Call, T
    from kiosk.gallery.records import Person

PAGE = 5000


def register(commands: Commands) -> None:
    parser = add_action(commands, "people", _list, "find, change, erase, import and move people")
    parser.set_defaults(words=[])
    actions = parser.add_subparsers(metavar="ACTION")
    listing = add_action(actions, "list", _list, "list everyone, or those whose name or ID holds these words")
    listing.add_argument("words", nargs="*", metavar="WORD")
    change = add_action(actions, "set", _set, "change a name, groups, card, PIN or last day")
    change.add_argument("--name")
    change.add_argument("--groups", metavar="A,B", help="'none' for no group, which means any hour")
    change.add_argument("--card", metavar="NUMBER", help="'none' removes it; 'read' takes it from the reader")
    change.add_argument("--pin", action="store_true", help="ask for a new PIN; a script sets KIOSK_PIN")
    change.add_argument("--no-pin", action="store_true", help="remove the PIN")
    change.add_argument("--expires", metavar="DATE", help="their last day, or 'none'")
    erase = add_action(actions, "erase", _erase, "destroy someone's key, and unlink their history")
    erase.add_argument("-y", "--yes", action="store_true", help="do not ask")
    suspend = add_action(actions, "suspend", _suspend, "refuse someone until they are resumed")
    resume = add_action(actions, "resume", _suspend, "end a suspension")
    suspend.set_defaults(suspended=True)
    resume.set_defaults(suspended=False)
    details = add_action(actions, "show", _show, "show one person")
    report = add_action(actions, "report", _report, "print everything that is held on someone")
    for action in (change, erase, suspend, resume, details, report):
        action.add_argument("id", metavar="ID")
    unlock = add_action(actions, "unlock", _unlock, "clear failures, and restore a disabled face")
    whose = unlock.add_mutually_exclusive_group(required=True)
    whose.add_argument("id", nargs="?", metavar="ID")
    whose.add_argument("--kiosk", action="store_true", help="the limit on face-only attempts")
    roster = add_action(actions, "import", _import, "preview a CSV roster; with --apply, import its good rows")
    roster.add_argument("file", type=Path, metavar="FILE")
    roster.add_argument("--apply", action="store_true")
    export = add_action(actions, "export", _export, "write chosen people to an encrypted file for another kiosk")
    export.add_argument("file", type=Path, metavar="FILE")
    export.add_argument("ids", nargs="+", metavar="ID")
    receive = add_action(actions, "receive", _receive, "take in an export; a script sets KIOSK_EXPORT_PHRASE")
    receive.add_argument("file", type=Path, metavar="FILE")
    add_action(actions, "check", _check, "read every record, and name any that is damaged")


def _call(request: "Call[T]") -> "T":
    from kiosk.cli.session import signed_in

    with signed_in() as client:
        return client.call(request)


def _table(arguments: Namespace, people: list["Person"]) -> int:
    columns = {
        "ID": lambda person: person.id,
        "NAME": lambda person: person.name,
        "STATE": _state,
        "GROUPS": lambda person: person.groups,
        "CARD": lambda person: person.card,
        "EXPIRES": lambda person: person.expires,
        "LAST SEEN": lambda person: person.last_seen and f"{person.last_seen.astimezone():%Y-%m-%d %H:%M}",
    }
    return show_table(arguments, people, columns)


def _state(person: "Person") -> str:
    if person.suspended or person.face_disabled:
        return "suspended" if person.suspended else "disabled"
    if person.consent is None:
        return "not enrolled"
    return {0: "card and PIN", 1: "enrolled"}.get(person.looks, f"{person.looks} looks")


def _list(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import FindPeople

    people: list[Person] = []
    with signed_in() as client:
        while True:
            page = client.call(FindPeople(" ".join(arguments.words), PAGE, len(people)))
            people += page.people
            if len(page.people) < PAGE:
                return _table(arguments, people)


def _show(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.people import GetPerson

    return _table(arguments, [_call(GetPerson(arguments.id))])


def _set(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import ReadCard, UpdatePerson
    from kiosk.gallery.dates import read_date_or_none

    changes: dict[str, Any] = {}
    if arguments.name is not None:
        changes["name"] = arguments.name
    if arguments.groups is not None:
        changes["groups"] = [] if arguments.groups.lower() == "none" else arguments.groups.split(",")
    if arguments.card is not None:
        changes["card"] = None if arguments.card.lower() == "none" else arguments.card
    if arguments.expires is not None:
        changes["expires"] = read_date_or_none(arguments.expires)
    if not (changes or arguments.pin or arguments.no_pin):
        raise KioskError("nothing to change; see `kiosk people set --help`")
    with signed_in() as client:
        if arguments.pin or arguments.no_pin:
            changes["pin"] = new_secret("PIN", "KIOSK_PIN") if arguments.pin else None
        if (arguments.card or "").lower() == "read":
            warn("Present the card at the reader.")
            changes["card"] = client.call(ReadCard())
        return _table(arguments, [client.call(UpdatePerson(arguments.id, **changes))])


def _suspend(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.people import UpdatePerson

    return _table(arguments, [_call(UpdatePerson(arguments.id, suspended=arguments.suspended))])


def _unlock(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.people import Unlock

    if person := _call(Unlock(arguments.id)):
        return _table(arguments, [person])
    return show(arguments, {"unlocked": "kiosk"}, "Face-only attempts are allowed again")


def _erase(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import ErasePerson

    with signed_in() as client:
        confirm(arguments, f"Erase {arguments.id} for good? No backup will bring them back.")
        client.call(ErasePerson(arguments.id))
    return show(arguments, {"erased": arguments.id}, f"Erased {arguments.id}")


def _report(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.people import ReportPerson
    from kiosk.gallery.report import report_lines

    report = _call(ReportPerson(arguments.id))
    if arguments.json:
        return show(arguments, report, "")
    for line in report_lines(report):
        say(line)
    return SUCCESS


def _import(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.people import ImportRoster

    rows = _call(ImportRoster(_read(arguments.file), arguments.apply))
    fields = ("line", "action", "id", "name", "groups", "card", "expires", "problem")
    show_table(arguments, rows, {field.upper(): attrgetter(field) for field in fields})
    counts = Counter(row.action for row in rows)
    summary = f"{counts['add']} added, {counts['update']} updated, {counts['unchanged']} unchanged"
    if not arguments.apply:
        summary = f"preview only; with --apply: {summary}"
    if bad := [row for row in rows if row.action == "error"]:
        raise KioskError(f"{arguments.file}: {summary}, {len(bad)} bad; line {bad[0].line}: {bad[0].problem}")
    warn(f"{arguments.file}: {summary}")
    return SUCCESS


def _export(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.upkeep import ExportPeople
    from kiosk.gallery.files import replacing

    if arguments.file.exists():
        raise KioskError(f"{arguments.file}: already exists; choose another name")
    with replacing(arguments.file) as draft:
        export = _call(ExportPeople(arguments.ids))
        draft.write_bytes(export.content)
    text = f"{arguments.file}: written. Send its phrase by another route: {export.phrase}"
    return show(arguments, {"path": str(arguments.file), "phrase": export.phrase}, text)


def _receive(arguments: Namespace) -> int:
    from kiosk.cli.session import ask, signed_in
    from kiosk.daemon.protocol.upkeep import ReceivePeople

    content = _read(arguments.file)
    with signed_in() as client:
        phrase = ask("The export's phrase", "KIOSK_EXPORT_PHRASE", secret=True)
        return show_merged(arguments, client.call(ReceivePeople(content, phrase)), "Received")


def _check(arguments: Namespace) -> int:
    from kiosk.daemon.protocol.upkeep import CheckGallery

    problems = _call(CheckGallery())
    for problem in problems:
        show(arguments, {"problem": problem}, problem)
    if problems:
        raise KioskError(f"{len(problems)} damaged record(s); `kiosk restore` mends them from a backup")
    warn("Every record is intact.")
    return SUCCESS


def _read(path: Path) -> bytes:
    from kiosk.gallery.records import MAX_FILE_BYTES

    return read_bounded(path, MAX_FILE_BYTES)
