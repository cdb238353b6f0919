"""The settings in force: the defaults, then the file, then what an owner has set."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from kiosk.capture.sources import parse_source
from kiosk.config import toml
from kiosk.config.schema import Config
from kiosk.errors import KioskError

KEYS = {key: kind for key, kind in toml.leaves(Config) if "." in key}
# A source can name a program to run, and the door's wiring is the technician's: those stay in the file.
EDITABLE = ("access.", "screen.", "admin.", "privacy.")


def read(path: Path, source: str | None = None) -> Config:
    """With no file there, the defaults. `source`, from the command line, stands in for the file's."""
    config = toml.load(path, Config) if path.exists() else Config()
    if source:
        parse_source(source)
        config = msgspec.structs.replace(config, sensor=msgspec.structs.replace(config.sensor, source=source))
    try:
        return _checked(config)
    except KioskError as error:
        raise KioskError(f"{path}: {error}") from error


def text(config: Config, key: str) -> str:
    section, name = key.split(".")
    value = getattr(getattr(config, section), name)
    return str(value).lower() if isinstance(value, bool) else f"{value:g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Settings:
    file: Config
    overrides: dict[str, str] = field(default_factory=dict)  # as typed

    def config(self) -> Config:
        table: dict[str, Any] = msgspec.to_builtins(self.file)
        for key, value in self.overrides.items():
            if key in KEYS:  # a later release may have stored others
                section, name = key.split(".")
                table[section][name] = value
        return _checked(toml.convert(table, Config))

    def changed(self, key: str, value: str | None) -> "Settings":
        """With that override set, or for None removed."""
        if key not in KEYS:
            raise toml.unknown(key, list(KEYS))
        if not key.startswith(EDITABLE):
            raise KioskError(f"{key}: can be set only in kiosk.toml")
        others = {other: typed for other, typed in self.overrides.items() if other != key}
        settings = replace(self, overrides=others if value is None else others | {key: value.strip()})
        settings.config()
        return settings

    def origin(self, key: str) -> Literal["default", "file", "admin"]:
        if key in self.overrides:
            return "admin"
        return "default" if text(self.file, key) == text(Config(), key) else "file"


def zone(config: Config) -> ZoneInfo | None:
    """None stands for the system's."""
    return ZoneInfo(config.access.timezone) if config.access.timezone else None


def _checked(config: Config) -> Config:
    try:
        parse_source(config.sensor.source)
    except KioskError as error:
        raise KioskError(f"sensor.{error}") from error
    try:
        zone(config)
    except (LookupError, ValueError, OSError) as error:
        written = config.access.timezone
        if (name := {name.lower(): name for name in available_timezones()}.get(written.lower())) is None:
            raise KioskError(f'access.timezone: no zone is called {written!r}; write it as "Europe/Berlin"') from error
        return msgspec.structs.replace(config, access=msgspec.structs.replace(config.access, timezone=name))
    return config
