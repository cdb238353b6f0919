"""Checking the gallery, and moving people between kiosks."""

from collections.abc import Callable
from typing import TypeVar

from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import upkeep
from kiosk.daemon.routes import ADMINS, AUDITORS, OWNERS, serves
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.records import Merged, Verification
from kiosk.gallery.transfer import export_people, receive_people

T = TypeVar("T")


@serves(roles=AUDITORS)
async def verify_audit(kiosk: Kiosk, caller: Caller, request: upkeep.VerifyAudit) -> Verification:
    return await kiosk.office(_aside, kiosk, lambda gallery: gallery.audit.verify(request.noted))


@serves(roles=ADMINS)
async def check_gallery(kiosk: Kiosk, caller: Caller, request: upkeep.CheckGallery) -> list[str]:
    return await kiosk.office(_aside, kiosk, Gallery.check)


@serves(roles=OWNERS)
async def export(kiosk: Kiosk, caller: Caller, request: upkeep.ExportPeople) -> upkeep.Export:
    return upkeep.Export(*await kiosk.write(export_people, kiosk.gallery, request.ids, by=caller.admin))


@serves(roles=OWNERS, whole=True)
async def receive(kiosk: Kiosk, caller: Caller, request: upkeep.ReceivePeople) -> Merged:
    merged = await kiosk.write(receive_people, kiosk.gallery, request.content, request.phrase, by=caller.admin)
    kiosk.search.changed()
    return merged


def _aside(kiosk: Kiosk, read: Callable[[Gallery], T]) -> T:
    """A long read gets its own connection, so that the person at the kiosk does not wait for it."""
    with Gallery.open(kiosk.paths) as gallery:
        return read(gallery)
