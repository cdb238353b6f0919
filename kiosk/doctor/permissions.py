"""Who can reach the gallery, the settings, the sockets and the camera."""

import os
import pwd
import shlex
import stat
from collections.abc import Iterator
from pathlib import Path

from kiosk.config.paths import Paths
from kiosk.doctor.finding import Finding, failed, ok, skipped

RELOAD_RULES = "run deploy/install.sh again for its udev rule, then unplug the camera and plug it back in"


def permissions(paths: Paths, camera_nodes: list[Path]) -> Finding:
    if not paths.state.exists():
        return skipped(f"{paths.state} does not exist yet")
    if not os.access(paths.state, os.R_OK | os.X_OK):
        return failed(f"{paths.state}: closed to this user, so it cannot be checked", "run `sudo kiosk doctor`")
    if problems := list(_problems(paths, camera_nodes)):
        return failed("; ".join(cause for cause, _ in problems), "; ".join(dict.fromkeys(fix for _, fix in problems)))
    return ok("the gallery, the settings and the sockets are closed to other users")


def _problems(paths: Paths, camera_nodes: list[Path]) -> Iterator[tuple[str, str]]:
    """The daemon runs as the owner of the state folder."""
    folder = paths.state.stat()
    for path in sorted(paths.state.iterdir()):
        if path.is_file() and path.name.startswith(("gallery.", "master.", "erased")):
            if path.stat().st_uid != folder.st_uid:
                yield f"{path} is not the daemon's", _command("chown", f"{folder.st_uid}:{folder.st_gid}", path)
            if path.stat().st_mode & 0o077:
                yield f"{path} is open to other users", _command("chmod", "600", path)
    # Whoever can change the settings can name a program for the daemon to run.
    for path in dict.fromkeys([paths.state, paths.config, paths.config_file]):
        if path.exists() and path.stat().st_mode & stat.S_IWOTH:
            yield f"anyone can change {path}", _command("chmod", "o-w", path)
    if paths.config_file.exists() and not allows(paths.config_file, folder.st_uid, os.R_OK):
        yield f"the daemon cannot read {paths.config_file}", _command("chmod", "644", paths.config_file)
    for path in sorted(paths.run.glob("*.sock")):
        if path.stat().st_mode & stat.S_IWOTH:
            yield f"anyone can connect to {path}", _command("chmod", "o=", path)
    for node in filter(Path.exists, camera_nodes):
        if not allows(node, folder.st_uid, os.R_OK | os.W_OK):
            yield f"the daemon cannot open {node}", RELOAD_RULES
        elif node.stat().st_mode & stat.S_IWOTH:
            yield f"anyone can open {node}", RELOAD_RULES


def allows(path: Path, uid: int, wanted: int) -> bool:
    """By the file's mode, for a user who need not be this one."""
    status = path.stat()
    try:
        account = pwd.getpwuid(uid)
        groups = os.getgrouplist(account.pw_name, account.pw_gid)
    except KeyError:
        groups = []
    shift = 6 if status.st_uid == uid else 3 if status.st_gid in groups else 0
    return uid == 0 or (status.st_mode >> shift) & wanted == wanted


def _command(program: str, setting: str, path: Path) -> str:
    return f"run `sudo {program} {setting} {shlex.quote(str(path))}`"
