"""`kiosk daemon`: the service, in the foreground."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS


def register(commands: Commands) -> None:
    parser = commands.add_parser("daemon", help="run the service that owns the sensor and the gallery")
    parser.add_argument(
        "--source",
        metavar="S",
        help="instead of sensor.source: realsense[:SERIAL], replay:PATH, folder:DIR, simulated, none, ...",
    )
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.daemon import service

    service.run(Paths.current(), arguments.source)
    return SUCCESS
