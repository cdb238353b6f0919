"""The daemon's parts, and the state that they share."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from kiosk.access.gate import Gate
from kiosk.access.judge import Judge
from kiosk.access.policy import Policy
from kiosk.config import settings
from kiosk.config.paths import Paths
from kiosk.config.schema import Config
from kiosk.daemon.attempts import Attempts
from kiosk.daemon.caller import Caller
from kiosk.daemon.desk import Desk
from kiosk.daemon.door import Door
from kiosk.daemon.eye import Eye
from kiosk.daemon.feed import Feed
from kiosk.daemon.journal import log
from kiosk.daemon.latest import Latest
from kiosk.daemon.protocol.public import Display
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.search import Search
from kiosk.daemon.worker import Worker
from kiosk.errors import KioskError
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.settings import shipped_notice
from kiosk.matching.recognizer import Recognizer

P = ParamSpec("P")
T = TypeVar("T")
OVERRIDES = "overrides"


class Kiosk:
    """`source`, from the command line, stands in for the file's at each reload."""

    def __init__(
        self,
        paths: Paths,
        file: Config,
        feed: Feed,
        recognizer: Recognizer,
        source: str | None = None,
        open_gallery: Callable[[Paths], Gallery] = Gallery.open,
    ) -> None:
        if not recognizer.opens_doors:
            raise KioskError("that matcher is for study, and cannot open a door; use the default one")
        self.paths, self.feed, self.recognizer, self._source = paths, feed, recognizer, source
        self.settings, self.config = settings.Settings(file), file
        self.started_s = time.monotonic()
        self.callers: set[Caller] = set()
        self.cursor = Latest(0)  # of the newest event
        self.written = asyncio.Event()  # the cursor may have moved
        self.warnings: dict[str, str] = {}  # by subject, for the health page
        self.changing = asyncio.Lock()  # held while the settings, or which gallery is open, are being changed
        self.signing_in = asyncio.Lock()
        # The person at the kiosk has two threads of their own, so that no other client's work queues ahead of theirs.
        self.vision, self.store = Worker("vision"), Worker("store")
        self.office, self.listeners = Worker("office"), Worker("listeners")
        self.desk = Desk(Display(False, file.access.mode, file.screen, shipped_notice(), feed.status.value.state))
        self.door, self.eye, self.search, self.attempts = Door(), Eye(self), Search(self), Attempts(self)
        self._open_gallery = open_gallery
        self._gallery: Gallery | None = None
        self._epoch = 0

    @property
    def set_up(self) -> bool:
        return self._gallery is not None

    @property
    def gallery(self) -> Gallery:
        if self._gallery is None:
            cause = self.warnings.get("gallery", f"{self.paths.state}: there is no gallery yet; run `kiosk init`")
            raise Refusal(Code.NOT_SET_UP, cause)
        return self._gallery

    @property
    def gate(self) -> Gate:
        return Gate(self.gallery, self.config)

    @property
    def judge(self) -> Judge:
        return Judge(self.recognizer, self.gallery, Policy(self.threshold))

    @property
    def threshold(self) -> float:
        return self.recognizer.threshold + self.config.access.extra_strictness + self.search.tightening

    @property
    def output(self) -> str:
        return "controller" if self.config.door.controller else "relay"

    async def write(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Work that may add to the audit trail, whose followers are then woken."""
        try:
            return await self.office(work, *args, **kwargs)
        finally:
            self.written.set()

    async def spare(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The recognizer's work for anyone but the person at the kiosk. It waits until they have their verdict."""
        await self.eye.deciding.until(lambda deciding: not deciding)
        return await self.vision(work, *args, **kwargs)

    async def read_cursor(self) -> int:
        if gallery := self._gallery:
            self.cursor.set(await self.listeners(lambda: gallery.audit.cursor))
        return self.cursor.value

    async def note(self, kind: str, reason: str, text: str, admin: str | None = None) -> None:
        """An entry about the kiosk itself. It goes on working where the disk does not."""
        with suppress(KioskError):
            await self.write(self.gallery.audit.append, kind, reason, text, admin=admin)

    async def catch_up(self) -> None:
        """Takes in what other processes have done: made the gallery, restored it, or changed it."""
        async with self.changing:
            if self._gallery is None and not Gallery.exists(self.paths):
                return
            gallery = self._gallery or await self.listeners(self._open_gallery, self.paths)
            try:
                if (epoch := await self.listeners(lambda: gallery.epoch)) != self._epoch or not self.set_up:
                    await self._take_in(gallery)
                    self._epoch = epoch
            finally:
                if not self.set_up:
                    gallery.close()

    async def reload(self, admin: str | None = None) -> None:
        """A bad file raises, and changes nothing."""
        async with self.changing:
            try:
                file = settings.read(self.paths.config_file, self._source)
                self.apply(settings.Settings(file, self.settings.overrides))
            except KioskError as error:
                self.warnings["config"] = f"the old settings stay: {error}"
                raise KioskError(self.warnings["config"]) from error
            self.warnings.pop("config", None)
            await self.feed.configure(self.config.sensor)
        log.info("settings reloaded")
        await self.note("daemon", "reloaded", "The config file was read again", admin)

    def apply(self, new: settings.Settings) -> None:
        self.settings, self.config = new, new.config()
        self.desk.show(mode=self.config.access.mode, screen=self.config.screen)
        self.door.dismiss(self.output)

    async def check_accounts(self) -> None:
        """Signs out anyone whose account has gone, or has another role now."""
        accounts = await self.office(self.gallery.admins.all)
        for caller in self.callers:
            if caller.account and caller.account not in accounts:
                caller.sign_out()

    def close(self) -> None:
        for worker in (self.vision, self.store, self.office, self.listeners):
            worker.close()
        if self._gallery:
            self._gallery.close()

    async def _take_in(self, gallery: Gallery) -> None:
        overrides = await self.listeners(gallery.settings.get, OVERRIDES, dict[str, str])
        notice = await self.listeners(gallery.notices.current)
        await self.listeners(self.search.recall, gallery)
        self.apply(settings.Settings(self.settings.file, overrides or {}))
        self._gallery = gallery
        self.desk.show(set_up=True, notice=notice)
        self.search.changed()
        await self.check_accounts()
        await self.read_cursor()
