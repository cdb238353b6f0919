"""udev rules that give each integration the devices in its settings, and no others."""

import re
from collections.abc import Iterator

from kiosk.doors import settings
from kiosk.errors import KioskError

# Debian's `input` group would also let the card service read an admin's keyboard. Hidden from libinput, a reader
# does not type into the public screen while that service is down.
CARDS = 'GROUP="kiosk-cards", MODE="0640", ENV{LIBINPUT_IGNORE_DEVICE}="1"'
DOOR = 'GROUP="kiosk-door", MODE="0660"'
SERIAL = DOOR + ', ENV{ID_MM_DEVICE_IGNORE}="1"'  # ModemManager would send AT commands down the bus


def rules() -> Iterator[str]:
    if settings.default_file("cards").exists():
        yield from (_rule(device, CARDS) for device in settings.load("cards", settings.CardSettings).devices)
    if settings.default_file("relay").exists():
        yield _rule(settings.load("relay", settings.RelaySettings).chip, DOOR)
    if settings.default_file("osdp").exists():
        yield _rule(settings.load("osdp", settings.OsdpSettings).port, SERIAL)


def _rule(device: str, access: str) -> str:
    if not re.fullmatch(r"/dev/[\w#+.:=@/-]+", device):
        raise KioskError(f"{device}: not the plain path of a device; give one that begins /dev/")
    name = device.removeprefix("/dev/")
    return f'ENV{{DEVNAME}}=="{device}", {access}\nSYMLINK=="{name}", {access}'
