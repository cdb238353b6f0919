"""Each integration's settings, from a TOML file of its own. `examples/` holds one of each, with comments."""

import socket
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from kiosk.config import toml
from kiosk.config.paths import Paths
from kiosk.config.schema import Section
from kiosk.doors.wiegand import LAYOUTS
from kiosk.errors import KioskError

S = TypeVar("S", bound=Section)
Line = Annotated[int, Meta(ge=0, le=1023)]
Colour = Literal["green", "red", "amber", "blue", "magenta", "cyan", "white"]
DEFAULT_OSDP_KEY = bytes(range(0x30, 0x40))  # SCBK-D, which the standard publishes
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class CardSettings(Section, frozen=True):
    readers: tuple[str, ...] = ()
    keypads: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.devices:
            raise ValueError("name a device in readers or keypads; `kiosk door cards --list` shows them")
        if len({Path(device).resolve() for device in self.devices}) < len(self.devices):
            raise ValueError("a device is named twice; list it once, in readers or in keypads")

    @property
    def devices(self) -> tuple[str, ...]:
        return self.readers + self.keypads


class RelaySettings(Section, frozen=True):
    lock_line: Line
    lock_active_low: bool  # no default: the wrong guess would leave the door unlocked
    chip: str = "/dev/gpiochip0"
    pulse_s: Annotated[float, Meta(ge=0.1, le=60)] = 5.0
    contact_line: Line | None = None
    exit_button_line: Line | None = None
    tamper_line: Line | None = None
    held_open_s: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0
    report_forced: bool = True
    debounce_ms: Annotated[int, Meta(ge=1, le=500)] = 30

    def __post_init__(self) -> None:
        if len({self.lock_line, *self.inputs.values()}) <= len(self.inputs):
            raise ValueError("two settings name the same line; give each its own")

    @property
    def inputs(self) -> dict[str, int]:
        lines = {"contact": self.contact_line, "exit_button": self.exit_button_line, "tamper": self.tamper_line}
        return {name: line for name, line in lines.items() if line is not None}


class OsdpSettings(Section, frozen=True):
    port: str
    key: str = ""
    address: Annotated[int, Meta(ge=0, le=126)] = 0
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    card_format: Literal["wiegand26", "wiegand34", "wiegand37", "raw32", "raw56"] = "wiegand26"
    card_base: Literal[10, 16] = 10
    facility: Annotated[int, Meta(ge=0, le=65535)] | None = None
    granted_led: Colour = "green"
    denied_led: Colour = "red"

    def __post_init__(self) -> None:
        if self.facility is not None and self.facility >= 1 << LAYOUTS[self.card_format].facility_bits:
            raise ValueError(f"facility: too large for {self.card_format}; change one, or leave facility out")
        if self.granted_led == self.denied_led:
            raise ValueError("granted_led and denied_led must be different colours")
        if self.key and (len(self.secret) != 16 or self.secret in (bytes(16), DEFAULT_OSDP_KEY)):
            raise ValueError("key: must be 32 hex digits, and not zeros or OSDP's default; try `openssl rand -hex 16`")

    @property
    def secret(self) -> bytes:
        try:
            return bytes.fromhex(self.key)
        except ValueError:
            return b""


class MqttSettings(Section, frozen=True):
    host: str
    port: Annotated[int, Meta(ge=1, le=65535)] = 8883
    username: str = ""
    password: str = ""
    tls: bool = True
    ca_file: str = ""
    name: str = socket.gethostname().partition(".")[0]
    send_ids: bool = False
    health_s: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0
    discovery_prefix: str = "homeassistant"

    def __post_init__(self) -> None:
        if not self.host or "/" in self.host or self.host.count(":") == 1:
            raise ValueError('host: must be a bare name or address, such as "broker.example.org"; port is set apart')
        if self.host not in LOOPBACK and not (self.tls and self.username and self.password):
            raise ValueError("a broker on another machine needs tls = true, a username and a password")
        if not (self.name.isascii() and self.name.replace("-", "").replace("_", "").isalnum()):
            raise ValueError("name: may hold only letters, digits, - and _")
        if set(self.discovery_prefix) & set("+#\0"):
            raise ValueError("discovery_prefix: must be a topic, without + or #")

    @property
    def secret(self) -> bytes:
        return self.password.encode()


def default_file(name: str) -> Path:
    return Paths.current().config / f"{name}.toml"


def load(name: str, schema: type[S], path: Path | None = None) -> S:
    path = path or default_file(name)
    if not path.exists():
        raise KioskError(f"{path}: not found, so {name} is off; `kiosk door {name} --example` prints one to edit")
    settings = toml.load(path, schema)
    if isinstance(settings, OsdpSettings | MqttSettings) and settings.secret and path.stat().st_mode & 0o007:
        raise KioskError(f"{path}: holds a secret that any user can read; run `chmod 600 {path}`")
    return settings
