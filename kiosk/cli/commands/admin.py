"""`kiosk admin`: the admin console."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "admin",
        help="open the admin console",
        description="Enrol people, and manage the kiosk. On the first run it also sets the kiosk up.",
    )
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from kiosk.daemon.client import Client, Paths, Socket

    Client(Socket.ADMIN).close()  # a stopped daemon is one line, before anything is drawn

    from kiosk.tui.admin.app import AdminApp
    from kiosk.tui.base import require_terminal

    require_terminal("admin")
    AdminApp(Paths.current()).serve()
    return SUCCESS
