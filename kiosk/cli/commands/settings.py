"""`kiosk settings`: check the config file; list, set and reload the running daemon's settings."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from kiosk.cli.main import Commands
from kiosk.cli.output import SUCCESS, report, say

if TYPE_CHECKING:
    from kiosk.daemon.protocol.admin import Setting


def register(commands: Commands) -> None:
    parser = commands.add_parser("settings", help="check, list or change the settings and the privacy notice")
    parser.set_defaults(run=_list, json=False)
    actions = parser.add_subparsers(metavar="ACTION")
    listing = actions.add_parser("list", help="show each setting, and where its value comes from")
    setting = actions.add_parser("set", help="override a setting; for an owner")
    unsetting = actions.add_parser("unset", help="return a setting to the file's value; for an owner")
    for action in (setting, unsetting):
        action.add_argument("key", type=str.lower, metavar="KEY", help="such as access.mode")
        action.set_defaults(run=_set, value=None)
    setting.add_argument("value", metavar="VALUE")
    checking = actions.add_parser("check", help="check a config file; needs no daemon")
    checking.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: the daemon's")
    checking.set_defaults(run=_check)
    actions.add_parser("reload", help="have the daemon read its config file again").set_defaults(run=_reload)
    notice = actions.add_parser("notice", help="show the privacy notice, or replace it with a file's text")
    notice.add_argument("file", nargs="?", type=Path, metavar="FILE")
    notice.set_defaults(run=_notice)
    for action in (listing, setting, unsetting, checking, notice):
        action.add_argument("--json", action="store_true", help="print one JSON object a line")


def _list(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import ListSettings

    with signed_in() as client:
        for setting in client.call(ListSettings()):
            _show(setting, arguments.json)
    return SUCCESS


def _set(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import SetSetting

    with signed_in() as client:
        _show(client.call(SetSetting(arguments.key, arguments.value)), arguments.json)
    return SUCCESS


def _show(setting: "Setting", as_json: bool) -> None:
    from msgspec.structs import asdict

    report(as_json, asdict(setting), f"{setting.key:<26}{setting.value:<16} {setting.origin:<9}{setting.help}")


def _check(arguments: Namespace) -> int:
    from msgspec import to_builtins

    from kiosk.config import settings
    from kiosk.config.paths import Paths

    path = arguments.file or Paths.current().config_file
    if arguments.file:
        path.stat()  # only the daemon's own file may be absent
    words = "good" if path.exists() else "absent, so the defaults apply"
    report(arguments.json, to_builtins(settings.read(path)), f"{path}: {words}")
    return SUCCESS


def _reload(arguments: Namespace) -> int:
    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import Reload

    with signed_in() as client:
        client.call(Reload())
    say("reloaded")
    return SUCCESS


def _notice(arguments: Namespace) -> int:
    from msgspec.structs import asdict

    from kiosk.cli.session import signed_in
    from kiosk.daemon.protocol.admin import GetNotice, SetNotice
    from kiosk.errors import KioskError

    try:
        request = SetNotice(arguments.file.read_text("utf-8-sig")) if arguments.file else GetNotice()
    except UnicodeDecodeError as error:
        raise KioskError(f"{arguments.file}: not UTF-8 text; save it as UTF-8") from error
    with signed_in() as client:
        notice = client.call(request)
    if arguments.json:
        report(True, asdict(notice), "")
    else:
        for line in notice.text.splitlines():
            say(line)
    return SUCCESS
