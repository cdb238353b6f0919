"""`kiosk keys`: see, seal, rotate and recover the master key. These work on the files, with or without the daemon."""

from argparse import Namespace

from kiosk.cli.main import Commands
from kiosk.cli.records import add_action, new_secret, owner_of, recovery_phrase, show, show_phrase


def register(commands: Commands) -> None:
    parser = add_action(commands, "keys", _status, "see how the master key is kept; rotate or recover it")
    actions = parser.add_subparsers(metavar="ACTION")
    add_action(actions, "status", _status, "check that the key opens the gallery, and say how it is kept")
    add_action(actions, "seal", _seal, "have systemd seal the key, to the TPM if there is one; for root")
    add_action(actions, "rotate", _rotate, "change the keys and the recovery phrase; for an owner")
    recover = add_action(actions, "recover", _recover, "make a new master key from the recovery phrase")
    recover.add_argument("--owner", metavar="NAME", help="also make NAME an owner, with a new passphrase")


def _status(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.gallery import Gallery

    with Gallery.open(Paths.current()) as gallery:
        record = {"sealed_to": gallery.sealed_to, "rotations": len(gallery.vault.keyring.former)}
        return show(arguments, record, f"The master key opens the gallery. It is {gallery.protection}.")


def _seal(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.keys import seal
    from kiosk.gallery.master import PROTECTION, MasterKey

    seal(Paths.current())
    sealed_to = MasterKey(Paths.current()).sealed_to
    return show(arguments, {"sealed_to": sealed_to}, f"The master key is {PROTECTION[sealed_to]}.")


def _rotate(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.gallery import Gallery
    from kiosk.gallery.keys import rotate
    from kiosk.gallery.master import MasterKey

    with Gallery.open(Paths.current()) as gallery:
        phrase = rotate(gallery, by=owner_of(gallery))
    status = show_phrase(arguments, "Rotated the keys. The old phrase now opens only older backups.", phrase)
    MasterKey(gallery.paths).hand_to_service()
    return status


def _recover(arguments: Namespace) -> int:
    from kiosk.config.paths import Paths
    from kiosk.gallery.gallery import Gallery
    from kiosk.gallery.keys import recover
    from kiosk.gallery.master import MasterKey

    with Gallery.open(Paths.current(), phrase=recovery_phrase()) as gallery:
        if name := arguments.owner:
            save = gallery.admins.update if gallery.admins.get(name) else gallery.admins.add
            save(name, "owner", new_secret(f"New passphrase for {name}", "KIOSK_NEW_PASSPHRASE"), by="recovery")
        recover(gallery)
        text = f"Recovered the gallery, with {len(gallery.people)} people. Its new key is {gallery.protection}."
        status = show(arguments, {"people": len(gallery.people), "sealed_to": gallery.sealed_to}, text)
    MasterKey(gallery.paths).hand_to_service()
    return status
