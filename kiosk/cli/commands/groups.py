"""`kiosk groups`: when the members of each group may enter."""

from argparse import Namespace
from typing import Any

from kiosk.cli.main import Commands
from kiosk.cli.records import add_action, show, show_table
from kiosk.errors import KioskError


def register(commands: Commands) -> None:
    actions = add_action(commands, "groups", _list, "list and change groups and their hours").add_subparsers(
        metavar="ACTION"
    )
    add_action(actions, "list", _list, "list the groups")
    change = add_action(actions, "set", _set, "make or change a group; what is left out stays as it is")
    change.add_argument("name", metavar="NAME")
    change.add_argument("--hours", help="such as 'Mon-Fri 08:00-18:00, Sat 09:00-12:00', or 'always'")
    change.add_argument(
        "--holiday", action="append", default=[], metavar="DATE", help="a day, or DATE..DATE; repeatable"
    )
    change.add_argument("--no-holiday", action="append", default=[], metavar="DATE", help="take a holiday back")
    change.add_argument("--from", dest="valid_from", metavar="DATE", help="the first day, or 'none'")
    change.add_argument("--until", dest="valid_until", metavar="DATE", help="the last day, or 'none'")
    add_action(actions, "remove", _remove, "remove a group that has no members").add_argument("name", metavar="NAME")


def _list(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import ListGroups

    with signed_in() as client:
        return _show(arguments, client.call(ListGroups()))


def _set(arguments: Namespace) -> int:
    from msgspec.structs import replace

    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import ListGroups, SetGroup
    from kiosk.gallery.dates import read_date_or_none, read_days
    from kiosk.gallery.fields import same
    from kiosk.gallery.records import Group

    given = {key: text for key in ("valid_from", "valid_until") if (text := getattr(arguments, key)) is not None}
    changes: dict[str, Any] = {key: read_date_or_none(text) for key, text in given.items()}
    if arguments.hours is not None:
        if not arguments.hours.strip():
            raise KioskError("--hours: empty; for any hour, write 'always'")
        changes["hours"] = "" if same(arguments.hours) == "always" else arguments.hours
    closed, opened = read_days(arguments.holiday), read_days(arguments.no_holiday)
    with signed_in() as client:
        known = {same(group.name): group for group in client.call(ListGroups())}
        group = known.get(same(arguments.name), Group(arguments.name))
        holidays = sorted({*group.holidays, *closed} - opened)
        return _show(arguments, [client.call(SetGroup(replace(group, holidays=holidays, **changes)))])


def _remove(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.people import RemoveGroup

    with signed_in() as client:
        client.call(RemoveGroup(arguments.name))
    return show(arguments, {"removed": arguments.name}, f"Removed {arguments.name}")


def _show(arguments: Namespace, groups: list[Any]) -> int:
    columns = {
        "NAME": lambda group: group.name,
        "HOURS": lambda group: group.hours or "always",
        "FROM": lambda group: group.valid_from,
        "UNTIL": lambda group: group.valid_until,
        "HOLIDAYS": lambda group: group.holidays,
    }
    return show_table(arguments, groups, columns)
