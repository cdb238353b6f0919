"""The two things a service says to systemd and takes from it: sd_notify(3) and sd_listen_fds(3)."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    """Send "READY=1", "WATCHDOG=1" and the like. Does nothing outside systemd."""
    if name := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, suppress(OSError):
            link.sendto(message.encode(), socket.MSG_DONTWAIT, "\0" + name[1:] if name[0] == "@" else name)


def passed_sockets() -> list[socket.socket]:
    """The listening sockets of a socket-activated start. Child processes do not inherit them."""
    count = int(os.environ.pop("LISTEN_FDS", "0"))
    if os.environ.pop("LISTEN_PID", "") != str(os.getpid()):
        return []
    sockets = [socket.socket(fileno=3 + offset) for offset in range(count)]
    for passed in sockets:
        passed.set_inheritable(False)
    return sockets
