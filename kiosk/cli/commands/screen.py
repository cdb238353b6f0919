"""`kiosk screen`: the public screen."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "screen",
        help="show the public screen",
        description="The screen for the person at the kiosk. No key leaves it: stop it with a signal.",
    )
    parser.add_argument("--allow-quit", action="store_true", help="let Ctrl+Q leave it, for trying it out at a desk")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.tui.base import require_terminal
    from kiosk.tui.public.app import run_screen

    require_terminal("screen")
    run_screen(Paths.current(), arguments.allow_quit)
    return SUCCESS
