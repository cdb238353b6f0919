"""The key, the gallery and its backups. Reports counts, never who."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from kiosk.config.paths import Paths
from kiosk.doctor.finding import Finding, failed, from_fault, ok, skipped, warning
from kiosk.errors import KioskError
from kiosk.gallery.errors import NotSetUp, WrongKey
from kiosk.gallery.gallery import Gallery

RESTORE = "run `sudo kiosk restore FILE` with the newest backup"
BACKUP_DUE = timedelta(days=3)
NO_GALLERY = skipped("the gallery is not open")


class Storage(NamedTuple):
    key: Finding
    gallery: Finding
    backup: Finding = NO_GALLERY
    newest_entry: datetime | None = None
    size_bytes: int = 0


def examine(paths: Paths) -> Storage:
    try:
        with Gallery.open(paths) as gallery:
            newest = gallery.audit.find(limit=1)
            return Storage(
                key(gallery.sealed_to, gallery.protection, Path("/dev/tpmrm0").exists()),
                _contents(gallery),
                backup(gallery.last_backup, datetime.now(UTC)),
                newest[0].time if newest else None,
                sum(file.stat().st_size for file in paths.state.glob("gallery.db*")),
            )
    except WrongKey as error:
        return Storage(from_fault(error, "run `sudo kiosk keys recover`"), skipped("the key does not open it"))
    except NotSetUp as error:
        return Storage(NO_GALLERY, from_fault(error, "run `sudo kiosk init`"))
    except KioskError as error:
        return Storage(NO_GALLERY, from_fault(error, RESTORE))


def key(sealed_to: str, protection: str, has_tpm: bool) -> Finding:
    if sealed_to == "tpm":
        return ok(protection)
    if sealed_to == "file":
        return warning(protection, "this suits a trial; for real people, install with deploy/install.sh")
    fix = "run `sudo kiosk keys rotate` to seal it to the TPM"
    return warning(protection, fix if has_tpm else f"fit or enable a TPM and {fix}, or encrypt the disk")


def backup(last: datetime | None, now: datetime) -> Finding:
    fix = "run `sudo systemctl start kiosk-backup`, or `kiosk backup FILE`"
    if last is None:
        return warning("none has been taken", fix)
    detail = f"last taken {last.astimezone():%Y-%m-%d %H:%M}"
    return ok(detail) if now - last < BACKUP_DUE else warning(detail, fix)


def _contents(gallery: Gallery) -> Finding:
    if damaged := gallery.check():
        return failed(f"damaged records: {len(damaged)}", f"`kiosk status --health` names them; {RESTORE}")
    trail = gallery.audit.verify()
    if trail.problems:
        return failed("the audit trail is damaged or altered", "`sudo kiosk audit verify` says where; tell the owner")
    return ok(f"whole; people: {len(gallery.people):,}, audit entries: {trail.entries:,}")
