"""Sends a granted person's card number to the site's access controller, and returns the controller's answer."""

import asyncio
import logging
from contextlib import closing
from typing import NoReturn

import osdp
from osdp import commands

from kiosk.daemon.protocol.doors import ControllerAnswer, DoorEvent, Grant
from kiosk.doors.bus import PortLost, Reader
from kiosk.doors.link import Link, is_fresh
from kiosk.doors.service import RETRY_S, Condition, together
from kiosk.doors.settings import OsdpSettings
from kiosk.doors.wiegand import LAYOUTS, card_bits
from kiosk.errors import KioskError

log = logging.getLogger(__name__)


class Lights:
    """OSDP has no message for "granted": a controller answers by lighting the reader's LED."""

    def __init__(self, settings: OsdpSettings) -> None:
        self._granted = osdp.LEDColor[settings.granted_led.title()]
        self._denied = osdp.LEDColor[settings.denied_led.title()]
        self._standing: dict[int, commands.PermanentLEDParams] = {}

    def answer(self, led: commands.LED) -> ControllerAnswer | None:
        colours = set()
        if (lasting := led.permanent) and lasting != self._standing.get(led.led_number):
            self._standing[led.led_number] = lasting
            # Steady red is how most readers rest, so a return to it refuses nobody.
            if lasting.off_count or lasting.on_color != self._denied:
                colours = _shown(lasting)
        if led.temporary and led.temporary.control_code == osdp.TemporaryLEDControlCode.Set:
            colours = _shown(led.temporary)
        if self._denied in colours:
            return "denied"
        return "granted" if self._granted in colours else None


def _shown(light: commands.TemporaryLEDParams | commands.PermanentLEDParams) -> set[osdp.LEDColor]:
    return {colour for colour, time in ((light.on_color, light.on_count), (light.off_color, light.off_count)) if time}


class Controller:
    def __init__(self, settings: OsdpSettings, link: Link) -> None:
        self._settings, self._link = settings, link
        self._lights = Lights(settings)
        self._reader: Reader | None = None
        self._pending: Grant | None = None
        self._online: bool | None = None
        self._state = Condition()

    def grant(self, grant: Grant) -> None:
        self.forget()
        settings = self._settings
        bits = card_bits(grant.card or "", LAYOUTS[settings.card_format], settings.card_base, settings.facility)
        if not bits:
            log.warning("a person has no card, or one that does not fit card_format, card_base and facility")
            self._link.answer(grant, "no_card")
        elif self._reader and self._reader.secure:
            self._pending = grant
            self._reader.offer(bits)
        else:
            self._link.answer(grant, "offline")

    def forget(self) -> None:
        self._pending = None
        if self._reader:
            self._reader.withdraw()

    async def attend(self) -> NoReturn:
        while True:
            try:
                with closing(Reader(self._settings, self._hear)) as self._reader:
                    while True:
                        await self._reader.wait()
                        self._turn(self._reader)
            except PortLost as error:
                self._reader = None
                self._state.bad(error)
                self._set_online(False)
            await asyncio.sleep(RETRY_S)

    def _turn(self, reader: Reader) -> None:
        # Before the poll is answered: a card left waiting would open the door whenever the controller came back.
        if self._pending and not reader.delivered and (reader.delivered is False or not is_fresh(self._pending)):
            self._settle("offline")
        reader.refresh()
        self._set_online(reader.secure)
        if reader.secure:
            self._state.good("the controller is online in the secure channel")
        elif reader.heard:
            self._state.bad("the controller is heard, but not in the secure channel; it must use the same key")
        else:
            self._state.bad("no controller is heard; if this lasts, check address, baud and the A and B wires")

    def _set_online(self, online: bool) -> None:
        if online != self._online:
            self._online = online
            self._link.report(DoorEvent.CONTROLLER_ONLINE if online else DoorEvent.CONTROLLER_OFFLINE)
        if not online:
            self._settle("offline")

    def _hear(self, command: osdp.Command) -> None:
        answer = self._lights.answer(command) if isinstance(command, commands.LED) else None
        if answer and self._pending and self._reader and self._reader.delivered:
            self._link.answer(self._pending, answer)
            self._pending = None

    def _settle(self, answer: ControllerAnswer) -> None:
        if self._pending:
            self._link.answer(self._pending, answer)
            self.forget()


async def serve(settings: OsdpSettings) -> None:
    if not settings.key:
        raise KioskError("osdp.toml: key: the secure channel needs one; set it, or run `kiosk door osdp --pair`")
    link = Link("controller")
    controller = Controller(settings, link)
    await together(controller.attend(), link.keep(controller.grant, on_lost=controller.forget))


async def pair(settings: OsdpSettings, timeout_s: float = 300) -> bytes:
    """The key that a controller in install mode hands out. It crosses the wire under OSDP's published default."""
    heard: list[osdp.Command] = []
    with closing(Reader(settings, heard.append, pairing=True)) as reader:
        try:
            async with asyncio.timeout(timeout_s):
                while not (keys := [command.data for command in heard if isinstance(command, commands.Keyset)]):
                    await reader.wait()
                    reader.refresh()
        except TimeoutError as error:
            raise KioskError(f"{settings.port}: no key arrived; put the controller in install mode") from error
    return keys[0]
