"""`kiosk init`: the gallery, its key and the first admin."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.records import add_action, new_secret, show_phrase


def register(commands: Commands) -> None:
    add_action(commands, "init", _run, "create the gallery, its key and the first admin")


def _run(arguments: Namespace) -> int:
    from kiosk.cli.session import ask
    from kiosk.config.paths import Paths
    from kiosk.gallery.gallery import Gallery, make_room

    paths = Paths.current()
    make_room(paths)  # before anything is asked for
    owner = ask("Name of the first admin", "KIOSK_ADMIN")
    phrase = Gallery.create(paths, owner, new_secret("Passphrase", "KIOSK_PASSPHRASE"))
    return show_phrase(arguments, f"Created the gallery in {paths.state}, with {owner} as its owner.", phrase)
