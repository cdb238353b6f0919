"""The appliance's folders: the system's, or all under `KIOSK_STATE`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Socket(StrEnum):
    """One socket for each kind of client, so that file permissions decide who may ask for what."""

    PUBLIC = "public"
    ADMIN = "admin"
    EVENTS = "events"
    CARDS = "cards"
    DOOR = "door"


class Paths(NamedTuple):
    state: Path
    run: Path
    config: Path

    @classmethod
    def under(cls, folder: Path | str) -> "Paths":
        folder = Path(folder).expanduser().absolute()
        return cls(folder, folder / "run", folder)

    @classmethod
    def current(cls) -> "Paths":
        if folder := os.environ.get("KIOSK_STATE"):
            return cls.under(folder)
        return cls(Path("/var/lib/kiosk"), Path("/run/kiosk"), Path("/etc/kiosk"))

    @property
    def config_file(self) -> Path:
        return self.config / "kiosk.toml"

    def socket(self, kind: Socket) -> Path:
        return self.run / f"{kind}.sock"
