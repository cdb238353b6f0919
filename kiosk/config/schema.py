"""Every setting, with its range, default and meaning. `kiosk.toml` beside this file shows them to the technician."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Mode = Literal["id+face", "face", "card+pin+face"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Sensor(Section, frozen=True):
    source: Annotated[str, Meta(min_length=1, description="Where depth comes from")] = "realsense"
    rotation_deg: Annotated[
        Literal[0, 90, 180, 270], Meta(description="The clockwise turn that makes the picture upright")
    ] = 0


class Access(Section, frozen=True):
    mode: Annotated[Mode, Meta(description="What a person must show")] = "id+face"
    attempt_s: Annotated[float, Meta(ge=1, le=60, description="Seconds that an attempt looks for a face")] = 8.0
    pin_s: Annotated[float, Meta(ge=1, le=120, description="Seconds allowed for typing a PIN")] = 20.0
    extra_strictness: Annotated[
        float, Meta(ge=0, le=6, description="Added to the threshold; each unit is ten times fewer false matches")
    ] = 0.0
    timezone: Annotated[str, Meta(max_length=64, description="Zone of the schedules; empty for the system's")] = ""


class Door(Section, frozen=True):
    controller: Annotated[bool, Meta(description="An access controller has the last word on each grant")] = False
    answer_timeout_s: Annotated[float, Meta(ge=0.1, le=30, description="Seconds to wait for its answer")] = 3.0


class Screen(Section, frozen=True):
    site_name: Annotated[str, Meta(max_length=60, description="Shown on the public screen")] = ""
    language: Annotated[Literal["en", "es", "de"], Meta(description="Language of the public screen")] = "en"
    sound: Annotated[bool, Meta(description="Sound each verdict")] = True
    verdict_s: Annotated[float, Meta(ge=0.1, le=30, description="Seconds that a verdict stays on screen")] = 3.0


class Admin(Section, frozen=True):
    idle_lock_s: Annotated[int, Meta(ge=1, le=86400, description="Seconds until an idle admin is signed out")] = 300


class Privacy(Section, frozen=True):
    unseen_days: Annotated[int, Meta(ge=1, le=3650, description="Days unseen after which a person expires")] = 365


class Config(Section, frozen=True):
    version: Literal[1] = 1
    sensor: Sensor = Sensor()
    access: Access = Access()
    door: Door = Door()
    screen: Screen = Screen()
    admin: Admin = Admin()
    privacy: Privacy = Privacy()
