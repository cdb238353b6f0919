"""`kiosk events`: verdicts and door events, for people and for other programs."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, report


def register(commands: Commands) -> None:
    parser = commands.add_parser("events", help="print verdicts and door events, or follow them")
    parser.add_argument("--follow", "-f", action="store_true", help="wait for new events, across restarts")
    parser.add_argument("--after", type=int, metavar="CURSOR", help="resume after the last event that you handled")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    import msgspec

    from kiosk.doors.events import follow, history

    for event in follow(arguments.after) if arguments.follow else history(arguments.after or 0):
        what = " ".join(filter(None, [event.person, event.text or event.reason]))
        line = f"{event.cursor:>7}  {event.time.astimezone():%Y-%m-%d %H:%M:%S}  {event.kind:<8} {what}"
        report(arguments.json, msgspec.to_builtins(event), line)
    return SUCCESS
