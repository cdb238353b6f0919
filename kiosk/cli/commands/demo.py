"""`kiosk demo`: the whole appliance on a simulated sensor."""

import sys
from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.output import REFUSED, SUCCESS, say, warn


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "demo",
        help="try the kiosk on a simulated sensor",
        description="The real daemon and screens, with simulated people and throw-away state. "
        "Without a terminal it plays the story and prints the verdicts.",
    )
    parser.add_argument("--scripted", action="store_true", help="play the story even in a terminal")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    import asyncio
    import os
    import signal
    from contextlib import ExitStack

    from kiosk.demo.appliance import running

    def hang_up(number: int, _: object) -> None:
        """Not by way of Textual, which waits for ever to write to a terminal that is gone."""
        signal.signal(number, signal.SIG_IGN)  # the kernel and the shell each send one
        cleanup.close()
        os._exit(128 + number)

    for number in signal.SIGTERM, signal.SIGHUP:  # leave by way of the clean-up
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    in_terminal = all(map(os.isatty, (0, 1, 2))) and os.environ.get("TERM") != "dumb"
    warn("Starting the kiosk on a simulated sensor and simulated people. Nothing is kept.")
    with ExitStack() as cleanup:
        appliance = cleanup.enter_context(running())
        signal.signal(signal.SIGHUP, hang_up)
        if in_terminal and not arguments.scripted:
            from kiosk.tui.demo.app import DemoApp

            DemoApp(appliance).serve()
            return SUCCESS
        from kiosk.demo.story import play

        return SUCCESS if asyncio.run(play(appliance, say)) else REFUSED
