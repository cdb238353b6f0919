"""Settings, and the privacy notice."""

from kiosk.config import settings, toml
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import OVERRIDES, Kiosk
from kiosk.daemon.protocol import admin
from kiosk.daemon.routes import ADMINS, OWNERS, serves
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.records import Notice


@serves(roles=ADMINS)
async def list_settings(kiosk: Kiosk, caller: Caller, request: admin.ListSettings) -> list[admin.Setting]:
    return [_described(kiosk.settings, key) for key in settings.KEYS]


@serves(roles=OWNERS, whole=True)
async def set_setting(kiosk: Kiosk, caller: Caller, request: admin.SetSetting) -> admin.Setting:
    owner = caller.admin
    async with kiosk.changing:
        new = kiosk.settings.changed(request.key, request.value)
        setting = _described(new, request.key)
        if not request.check_only:
            await kiosk.write(_store, kiosk.gallery, new, setting, owner)
            kiosk.apply(new)
    return setting


@serves(roles=OWNERS, whole=True)
async def reload(kiosk: Kiosk, caller: Caller, request: admin.Reload) -> None:
    await kiosk.reload(caller.admin)


@serves(roles=ADMINS)
async def get_notice(kiosk: Kiosk, caller: Caller, request: admin.GetNotice) -> Notice:
    return await kiosk.office(kiosk.gallery.notices.current)


@serves(roles=OWNERS, whole=True)
async def set_notice(kiosk: Kiosk, caller: Caller, request: admin.SetNotice) -> Notice:
    notice = await kiosk.write(kiosk.gallery.notices.set, request.text, by=caller.admin)
    kiosk.desk.show(notice=notice)
    return notice


def _described(layers: settings.Settings, key: str) -> admin.Setting:
    kind, value = settings.KEYS[key], settings.text(layers.config(), key)
    editable = key.startswith(settings.EDITABLE)
    return admin.Setting(
        key, value, toml.meaning(kind), toml.expected(kind), toml.choices(kind), layers.origin(key), editable
    )


def _store(gallery: Gallery, layers: settings.Settings, setting: admin.Setting, owner: str) -> None:
    with gallery.transaction():
        gallery.settings.set(OVERRIDES, layers.overrides)
        gallery.audit.append("setting", setting.key, f"{setting.key} is now {setting.value!r}", admin=owner)
