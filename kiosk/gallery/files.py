"""Private files that appear whole or not at all."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kiosk.gallery.errors import StorageFault


def open_private(path: Path, flags: int) -> int:
    """What root makes goes to the folder's owner, so that the daemon can still use it."""
    handle = os.open(path, flags | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    folder = path.parent.stat()
    if os.geteuid() == 0 and folder.st_uid != os.fstat(handle).st_uid:
        os.fchown(handle, folder.st_uid, folder.st_gid)
    return handle


def sync(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """An empty file beside `path`, gone afterwards. Its name is fixed, so what a killed run left is cleared too."""
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    os.close(open_private(draft, os.O_WRONLY | os.O_EXCL))
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def promote(draft: Path, path: Path) -> None:
    sync(draft)
    draft.replace(path)
    sync(path.parent)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to fill, which then takes the place of `path`."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise StorageFault(f"{path}: a link, folder or device, which is never replaced; name a plain file")
        with scratch(path) as draft:
            yield draft
            promote(draft, path)
    except OSError as error:
        raise StorageFault(f"{path}: {error.strerror}; nothing was changed") from error


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Set-up, backup, restore and changes of key take turns."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
