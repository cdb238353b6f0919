"""The kiosk as a reader on an OSDP bus, through libosdp."""

import termios
from collections.abc import Callable
from contextlib import suppress

import osdp
import serial
from osdp import Capability, commands, events

from kiosk.doors.service import readable
from kiosk.doors.settings import OsdpSettings
from kiosk.doors.wiegand import packed
from kiosk.errors import KioskError

REFRESH_S = 0.04  # libosdp asks for a turn every 50 ms
# Controllers address up to two LEDs and a buzzer, and some take a refusal as a faulty reader.
CAPABILITIES = [(Capability.CardDataFormat, 1, 0), (Capability.LEDControl, 4, 2), (Capability.AudibleControl, 2, 1)]


class PortLost(KioskError):
    """The serial port is missing, taken or unplugged."""


class Port(osdp.Channel):
    """libosdp's C code cannot pass an exception on, so a fault is kept for the caller to find."""

    def __init__(self, settings: OsdpSettings) -> None:
        self.fault: Exception | None = None
        try:
            self.serial = serial.Serial(settings.port, settings.baud, timeout=0, write_timeout=0.2, exclusive=True)
        except OSError as error:
            raise PortLost(f"{settings.port}: {error.strerror or error}; check port and `kiosk door rules`") from error

    def read(self, max_bytes: int) -> bytes:
        try:
            return bytes(self.serial.read(max_bytes))
        except OSError as error:
            self.fault = error
            return b""

    def write(self, buf: bytes) -> int:
        try:
            return int(self.serial.write(buf))
        except OSError as error:
            self.fault = error
            return -1

    def flush(self) -> None:
        with suppress(termios.error):  # the next read meets the same fault
            self.serial.reset_input_buffer()


class Reader:
    """Answers only in the secure channel, under the key in the settings; or with `pairing`, only takes a key."""

    def __init__(
        self, settings: OsdpSettings, on_command: Callable[[osdp.Command], None], pairing: bool = False
    ) -> None:
        self._settings, self._on_command, self._pairing = settings, on_command, pairing
        self._port = Port(settings)
        self._delivered: bool | None = None
        info = osdp.PDInfo(
            settings.address,
            self._port,
            scbk=None if pairing else settings.secret,
            flags=[osdp.LibFlag.InstallMode if pairing else osdp.LibFlag.EnforceSecure],
            baud_rate=settings.baud,
        )
        capabilities = osdp.PDCapabilities([*CAPABILITIES])
        self._device = osdp.PeripheralDevice(info, capabilities, osdp.LogLevel.Emergency, self._obey, self._settled)

    @property
    def secure(self) -> bool:
        return self._device.is_sc_active()

    @property
    def heard(self) -> bool:
        return self._device.is_online()

    @property
    def delivered(self) -> bool | None:
        """Whether the latest card went down the wire. None while it waits for a poll."""
        return self._delivered

    def offer(self, bits: str) -> None:
        self.withdraw()
        form = osdp.CardFormat.Unspecified if self._settings.card_format.startswith("raw") else osdp.CardFormat.Wiegand
        queued = self._device.submit_event(events.CardRead(format=form, data=packed(bits), bits=len(bits)))
        self._delivered = None if queued else False

    def withdraw(self) -> None:
        self._device.flush_events()

    async def wait(self) -> None:
        await readable(self._port.serial.fileno(), REFRESH_S)

    def refresh(self) -> None:
        """In place of libosdp's own thread, which sleeps 20 ms between looks and would send a card however old."""
        self._device.ctx.refresh()
        while self._device.get_command(timeout=-1):  # it keeps a copy of every command until asked
            pass
        if self._port.fault:
            raise PortLost(f"{self._settings.port}: {self._port.fault}")

    def close(self) -> None:
        self.withdraw()
        self._port.serial.close()

    def _settled(self, _: osdp.Event, status: osdp.CompletionStatus) -> None:
        self._delivered = status == osdp.CompletionStatus.Ok

    def _obey(self, command: osdp.Command) -> osdp.Command | None:
        match command:
            case commands.Status(type=osdp.StatusReportType.Local):
                return commands.Status(type=command.type, report=bytes(2))  # no tamper, no loss of power
            case commands.LED() | commands.Buzzer():
                self._on_command(command)
            case commands.Keyset() if self._pairing:
                self._on_command(command)
            case _:  # a new key, address or speed would be forgotten at the next start
                raise osdp.NakError
        return None
