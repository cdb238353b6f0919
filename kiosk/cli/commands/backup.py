"""`kiosk backup` and `kiosk restore`. Both work on the files, with or without the daemon."""

from argparse import Namespace
from pathlib import Path

from kiosk.cli.main import Commands
from kiosk.cli.output import warn
from kiosk.cli.records import add_action, confirm, owner_of, recovery_phrase, show, show_merged
from kiosk.errors import KioskError


def register(commands: Commands) -> None:
    backup = add_action(commands, "backup", _backup, "write the whole gallery to one encrypted file")
    backup.add_argument("path", metavar="PATH", help="a file, or a folder in which to make one with a dated name")
    backup.add_argument("--keep", type=int, metavar="N", help="keep only the newest N backups in the folder")
    restore = add_action(commands, "restore", _restore, "bring back what is missing or damaged, from a backup")
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--replace", action="store_true", help="undo later changes to people, groups and settings")
    restore.add_argument("-y", "--yes", action="store_true", help="do not ask before --replace")


def _backup(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.backup import back_up, back_up_into
    from kiosk.gallery.gallery import Gallery

    path = Path(arguments.path)
    if arguments.keep is not None and arguments.keep < 1:
        raise KioskError("--keep: must be 1 or more")
    with Gallery.open(Paths.current()) as gallery:
        if path.is_dir() or arguments.keep or arguments.path.endswith("/"):
            path = back_up_into(gallery, path, arguments.keep)
        else:
            back_up(gallery, path)
        if gallery.people.damaged:
            warn("kiosk: some records are damaged, so older backups are kept; see `kiosk people check`")
        people = len(gallery.people)
    return show(arguments, {"path": str(path), "people": people}, f"{path}: backed up, with {people} people")


def _restore(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.gallery import Gallery
    from kiosk.gallery.master import MasterKey
    from kiosk.gallery.restore import restore_into, restore_new

    paths = Paths.current()
    if not Gallery.exists(paths):
        status = show_merged(arguments, restore_new(paths, arguments.file, recovery_phrase), "Restored")
        MasterKey(paths).hand_to_service()
        return status
    with Gallery.open(paths) as gallery:
        owner = owner_of(gallery)
        if arguments.replace:
            confirm(arguments, "Drop everyone enrolled since this backup, and undo later changes?")
        merged = restore_into(gallery, arguments.file, recovery_phrase, arguments.replace, by=owner)
    if merged.kept and not arguments.replace and not arguments.json:
        warn("To return those who are already here to their state in the backup, add --replace.")
    return show_merged(arguments, merged, "Restored")
