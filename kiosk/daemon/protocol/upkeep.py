"""Checking the gallery, and moving people between kiosks."""

from typing import Annotated

from msgspec import Meta, Struct

from kiosk.daemon.protocol.wire import Call, Secret, Word
from kiosk.gallery.records import Merged, Verification


class VerifyAudit(Call[Verification]):
    """Follows the audit trail's chain from its oldest entry to its newest. It must pass through the head `noted`."""

    noted: Annotated[str, Meta(pattern="^[0-9a-f]{16,64}$")] | None = None


class CheckGallery(Call[list[str]]):
    """Reads every record, and names each one that is damaged."""


class Export(Struct, frozen=True):
    content: bytes
    phrase: str


class ExportPeople(Call[Export]):
    ids: Annotated[list[Word], Meta(min_length=1, max_length=10_000)]


class ReceivePeople(Call[Merged]):
    content: bytes
    phrase: Secret
