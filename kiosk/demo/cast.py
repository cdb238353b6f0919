"""Who comes to the simulated sensor, and what should happen to them."""

import asyncio
from contextlib import aclosing, suppress
from pathlib import Path
from typing import NamedTuple

from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.admin import CheckSensor, ListEvents
from kiosk.daemon.protocol.public import Outcome, Verdict
from kiosk.simulation import stage

*VOLUNTEERS, STRANGER = stage.PEOPLE
FIRST_ID = 1001
GONE_MM, LEAVING_S = 1500, 10


class Visit(NamedTuple):
    who: str
    expected: tuple[Outcome, ...]


def id_of(who: str) -> str:
    return str(FIRST_ID + VOLUNTEERS.index(who))


def name_of(who: str) -> str:
    return {STRANGER: "A stranger", stage.PRINT: "A printed photo", stage.NOBODY: "Nobody"}.get(who, who.title())


def visits(enrolled: str) -> tuple[Visit, Visit, Visit]:
    """All three give the enrolled person's ID. A print shows no face to a depth sensor, so it may just time out."""
    return (
        Visit(enrolled, (Outcome.GRANTED,)),
        Visit(STRANGER, (Outcome.REFUSED,)),
        Visit(stage.PRINT, (Outcome.REFUSED, Outcome.TIMED_OUT)),
    )


async def bring(admin: AsyncClient, stage_file: Path, who: str) -> None:
    """Waits until the daemon has seen the last person leave, so that no frame of theirs counts for the next."""
    stage.place(stage_file, stage.NOBODY)
    with suppress(TimeoutError):
        async with asyncio.timeout(LEAVING_S), aclosing(admin.stream(CheckSensor(16))) as views:
            async for view in views:
                if view.distance_mm is None or view.distance_mm > GONE_MM:
                    break
    stage.place(stage_file, who)


async def explain(admin: AsyncClient, verdict: Verdict) -> tuple[str, str]:
    """The newest verdict in a word, and the reason that the daemon logged but does not tell the public."""
    if verdict.outcome is Outcome.FAULT:  # which may have kept it from logging anything
        return "refused", "the kiosk failed"
    (event,) = await admin.call(ListEvents(limit=1, kinds=["granted", "refused"]))
    return "accepted" if verdict.outcome is Outcome.GRANTED else "refused", event.text
