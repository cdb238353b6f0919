"""`kiosk admins`: the accounts of those who run the kiosk."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.records import add_action, new_secret, show, show_table

ROLES = ("owner", "enroller", "auditor")


def register(commands: Commands) -> None:
    actions = add_action(commands, "admins", _list, "list and change admins").add_subparsers(metavar="ACTION")
    add_action(actions, "list", _list, "list the admins and their roles")
    add = add_action(actions, "add", _add, "add an admin; a script gives the passphrase in KIOSK_NEW_PASSPHRASE")
    role = add_action(actions, "role", _role, "change an admin's role")
    passphrase = add_action(actions, "passphrase", _passphrase, "change your passphrase or, as an owner, anyone's")
    remove = add_action(actions, "remove", _remove, "remove an admin")
    for action in (add, role, passphrase, remove):
        action.add_argument("name", metavar="NAME")
    add.add_argument("--role", required=True, type=str.lower, choices=ROLES)
    role.add_argument("role", type=str.lower, choices=ROLES)


def _list(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import ListAdmins

    with signed_in() as client:
        accounts = client.call(ListAdmins())
    return show_table(arguments, accounts, {"NAME": lambda each: each.name, "ROLE": lambda each: each.role})


def _add(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import AddAdmin

    with signed_in() as client:
        account = client.call(AddAdmin(arguments.name, arguments.role, _ask(arguments)))
    return show(arguments, account, f"Added {account.name} as an {account.role}")


def _role(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import UpdateAdmin

    with signed_in() as client:
        account = client.call(UpdateAdmin(arguments.name, role=arguments.role))
    return show(arguments, account, f"{account.name} is now an {account.role}")


def _passphrase(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import UpdateAdmin

    with signed_in() as client:
        account = client.call(UpdateAdmin(arguments.name, passphrase=_ask(arguments)))
    return show(arguments, account, f"Changed the passphrase of {account.name}")


def _remove(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import RemoveAdmin

    with signed_in() as client:
        client.call(RemoveAdmin(arguments.name))
    return show(arguments, {"removed": arguments.name}, f"Removed {arguments.name}")


def _ask(arguments: Namespace) -> str:
    return new_secret(f"New passphrase for {arguments.name}", "KIOSK_NEW_PASSPHRASE")
