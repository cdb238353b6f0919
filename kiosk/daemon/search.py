"""Keeps everyone's templates ready for a search, and watches the scores among them. None of it delays the start."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from kiosk.access import impostors
from kiosk.access.references import References
from kiosk.daemon.journal import describe, log
from kiosk.daemon.latest import Latest
from kiosk.errors import KioskError
from kiosk.gallery.gallery import Gallery

if TYPE_CHECKING:
    from kiosk.daemon.core import Kiosk

TIGHTENING = "tightening"
REDERIVE_BATCH = 8  # small, since an attempt that begins must wait for the batch under way
SURVEY_BATCH = 100
RETRY_S = 5.0


class Search:
    def __init__(self, kiosk: "Kiosk") -> None:
        self._kiosk = kiosk
        self.tightening = 0.0
        self.survey = impostors.Survey()
        self._references: References | None = None  # None: to be loaded whole
        self._changed: set[str | None] = set()
        self._current = Latest(False)
        self._due = asyncio.Event()
        self._surveyed = Latest(False)

    def changed(self, person: str | None = None) -> None:
        """That person's templates have changed; with None, anyone's may have."""
        self._changed.add(person)
        self._current.set(False)
        self._surveyed.set(False)
        self._due.set()

    async def references(self) -> References:
        await self._current.until(bool)
        assert self._references is not None
        return self._references

    async def surveyed(self, timeout_s: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._surveyed.until(bool), timeout_s)

    def recall(self, gallery: Gallery) -> None:
        """An older backup may hold less, and only an admin loosens."""
        stored = gallery.settings.get(TIGHTENING, float) or 0.0
        if stored < self.tightening:
            gallery.settings.set(TIGHTENING, self.tightening)
        self.tightening = max(self.tightening, stored)

    async def reset(self, admin: str) -> None:
        await self._kiosk.write(self._store, 0.0, "reset", "The threshold's tightening was taken back", admin)
        self.tightening = 0.0
        self.changed()

    async def run(self) -> None:
        while True:
            await self._due.wait()
            self._due.clear()
            changed, self._changed = self._changed, set()
            try:
                self._references = await self._updated(changed)
                self._current.set(not self._changed)
                await self._watch(self._references)
                self._surveyed.set(not self._changed)
            except Exception as error:
                log.error("the search index failed: %s", describe(error))
                await asyncio.sleep(RETRY_S)
                self.changed()

    async def _updated(self, changed: set[str | None]) -> References:
        kiosk, judge, old = self._kiosk, self._kiosk.judge, self._references
        if await self._rederive() or old is None or None in changed:
            self._references = old = None  # frees its memory first
            return await kiosk.office(References.load, kiosk.recognizer, kiosk.gallery)
        return await kiosk.office(lambda: old.replacing({person: judge.stored(person) for person in changed if person}))

    async def _rederive(self) -> int:
        """How many people got new templates."""
        kiosk = self._kiosk
        stale = await kiosk.office(kiosk.gallery.looks.stale, kiosk.recognizer.model_id)
        batches = [stale[at : at + REDERIVE_BATCH] for at in range(0, len(stale), REDERIVE_BATCH)]
        failed = 0
        while batches:
            kiosk.warnings["model"] = f"a new model is deriving templates: {len(batches) * REDERIVE_BATCH} people to go"
            batch = batches.pop()
            try:
                await kiosk.spare(kiosk.judge.rederive, batch)
            except KioskError:
                batches += [[person] for person in batch] if len(batch) > 1 else []
                failed += len(batch) == 1
        kiosk.warnings.pop("model", None)
        if failed:
            kiosk.warnings["model"] = f"this model could not derive templates for {failed} people; enrol them again"
        if derived := len(stale) - failed:
            log.info("derived templates for %d people with model %s", derived, kiosk.recognizer.model_id)
        return derived

    async def _watch(self, references: References) -> None:
        kiosk, recognizer = self._kiosk, self._kiosk.recognizer
        sample = await kiosk.office(references.sample, impostors.SAMPLE_PEOPLE)
        scores = np.zeros((len(sample), len(sample)), np.float32)
        for at in range(0, len(sample), SURVEY_BATCH):
            scores[at : at + SURVEY_BATCH] = await kiosk.spare(
                recognizer.scores, sample[at : at + SURVEY_BATCH], sample
            )
        self.survey = await kiosk.listeners(impostors.survey, scores, recognizer.threshold)
        if self.survey.tightening > self.tightening:
            self.tightening = self.survey.tightening
            words = f"Scores between enrolled people run high, so the threshold is now {self.tightening:.2f} higher"
            log.warning(words)
            await kiosk.write(self._store, self.tightening, "tightened", words)

    def _store(self, tightening: float, reason: str, words: str, admin: str | None = None) -> None:
        gallery = self._kiosk.gallery
        with gallery.transaction():
            gallery.settings.set(TIGHTENING, tightening)
            gallery.audit.append("threshold", reason, words, admin=admin)
