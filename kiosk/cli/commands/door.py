"""`kiosk door`: runs a card reader, relay, OSDP or MQTT service, and helps to set one up."""

from argparse import Namespace
from pathlib import Path

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, say, warn
from kiosk.errors import KioskError

SERVICES = {
    "cards": "pass card readers and keypads to the daemon",
    "relay": "drive a lock from GPIO pins",
    "osdp": "act as a reader on an access controller's bus",
    "mqtt": "publish events and health to a broker",
}


def register(commands: Commands) -> None:
    door = commands.add_parser("door", help="connect card readers, a relay, an OSDP controller or MQTT")
    services = door.add_subparsers(dest="service", metavar="SERVICE", required=True)
    parsers = {name: services.add_parser(name, help=text, description=text) for name, text in SERVICES.items()}
    for name, parser in parsers.items():
        parser.add_argument("--config", type=Path, metavar="FILE", help=f"default: /etc/kiosk/{name}.toml")
        parser.add_argument("--example", action="store_true", help="print a commented config to edit")
        parser.set_defaults(run=run)
    parsers["cards"].add_argument("--list", action="store_true", help="list the devices that type")
    parsers["relay"].add_argument("--lock", action="store_true", help="engage the lock and exit")
    parsers["osdp"].add_argument("--pair", action="store_true", help="take a key from the controller and print it")
    services.add_parser("rules", help="print udev rules for the configured devices").set_defaults(run=print_rules)


def run(arguments: Namespace) -> int:
    import logging
    from importlib.resources import files

    name = arguments.service
    if arguments.example:
        print((files("kiosk.doors") / "examples" / f"{name}.toml").read_text(), end="")
        return SUCCESS
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        {"cards": cards, "relay": relay, "osdp": osdp, "mqtt": mqtt}[name](arguments)
    except ModuleNotFoundError as error:
        raise KioskError(
            f'{error.name} is not installed; run `pip install ".[{name}]"` in the source folder'
        ) from error
    return SUCCESS


def cards(arguments: Namespace) -> None:
    from kiosk.doors import cards, service, settings

    if arguments.list:
        for line in [f"{path}  {name}" for name, path in cards.keyboards()] or ["No device that types is plugged in."]:
            say(line)
    else:
        service.run(cards.serve(settings.load("cards", settings.CardSettings, arguments.config)))


def relay(arguments: Namespace) -> None:
    from kiosk.doors import relay, service, settings

    chosen = settings.load("relay", settings.RelaySettings, arguments.config)
    if arguments.lock:
        relay.lock(chosen)
    else:
        service.run(relay.serve(chosen))


def osdp(arguments: Namespace) -> None:
    import asyncio

    from kiosk.doors import controller, service, settings

    chosen = settings.load("osdp", settings.OsdpSettings, arguments.config)
    if arguments.pair:
        warn("Waiting for the controller to send a key. Put the line that follows in osdp.toml.")
        say(f'key = "{asyncio.run(controller.pair(chosen)).hex()}"')
    else:
        service.run(controller.serve(chosen))


def mqtt(arguments: Namespace) -> None:
    from kiosk.doors import mqtt, settings

    mqtt.Bridge(settings.load("mqtt", settings.MqttSettings, arguments.config)).run()


def print_rules(_: Namespace) -> int:
    from kiosk.doors.udev import rules

    print(*rules(), sep="\n")
    return SUCCESS
