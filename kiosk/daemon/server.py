"""The listening sockets, and the share of the daemon's time that their clients get."""

import asyncio
import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kiosk.config.paths import Paths, Socket
from kiosk.daemon import handlers, systemd
from kiosk.daemon.caller import Caller
from kiosk.daemon.connection import Connection
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import wire
from kiosk.errors import KioskError

# Together these stay under the usual limit of 1,024 open files.
MAX_CLIENTS = {Socket.PUBLIC: 256, Socket.ADMIN: 256, Socket.EVENTS: 256, Socket.CARDS: 64, Socket.DOOR: 64}
SOCKET_REQUESTS_PER_S = 500.0  # shared by a socket's clients; about a tenth of a core
ADMIN_REQUESTS_PER_S = 2000.0  # for each one who has signed in
ACCEPT_PAUSE_S = 0.002


@contextmanager
def listening(paths: Paths) -> Iterator[dict[Socket, socket.socket]]:
    """Takes the sockets that systemd passed, and binds the rest for this user alone."""
    passed = {Path(link.getsockname()).name: link for link in systemd.passed_sockets()}
    with ExitStack() as stack:
        stack.callback(os.close, _only_daemon(paths))
        listeners = {}
        for kind in Socket:
            path = paths.socket(kind)
            if (link := passed.get(path.name)) is None:
                link = _bind(path)
                stack.callback(path.unlink, missing_ok=True)
            link.setblocking(False)
            listeners[kind] = stack.enter_context(link)
        yield listeners


def _only_daemon(paths: Paths) -> int:
    paths.state.mkdir(0o700, parents=True, exist_ok=True)
    lock = os.open(paths.state / "daemon.lock", os.O_CREAT | os.O_RDONLY, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        os.close(lock)
        raise KioskError(f"{paths.state}: another daemon is using it; stop that one, or set KIOSK_STATE") from error
    return lock


def _bind(path: Path) -> socket.socket:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    link = socket.socket(socket.AF_UNIX)
    with wire.address(path) as name:
        link.bind(name)
    path.chmod(0o600)
    link.listen(512)
    return link


async def serve(kiosk: Kiosk, listeners: dict[Socket, socket.socket]) -> None:
    handlers.load()
    async with asyncio.TaskGroup() as tasks:
        for kind, listener in listeners.items():
            entrance = _Entrance(kiosk, kind)
            tasks.create_task(entrance.accept(listener, tasks))
            tasks.create_task(entrance.beat())


class _Entrance:
    def __init__(self, kiosk: Kiosk, kind: Socket) -> None:
        self._kiosk, self._kind = kiosk, kind
        self._connections: set[Connection] = set()

    async def accept(self, listener: socket.socket, tasks: asyncio.TaskGroup) -> None:
        while True:
            await asyncio.sleep(ACCEPT_PAUSE_S)
            try:
                link, _ = await asyncio.get_running_loop().sock_accept(listener)
                reader, writer = await asyncio.open_unix_connection(sock=link)
            except OSError:  # the client has left already, or we are out of files until one does
                continue
            if len(self._connections) >= MAX_CLIENTS[self._kind]:
                least = min(self._connections, key=lambda connection: connection.standing)
                self._connections.remove(least)
                least.close()
            connection = Connection(self._kiosk, self._kind, reader, writer, self._rate)
            self._connections.add(connection)
            tasks.create_task(self._serve(connection))

    async def beat(self) -> None:
        while True:
            await asyncio.sleep(wire.HEARTBEAT_S)
            for connection in self._connections:
                connection.tick()

    async def _serve(self, connection: Connection) -> None:
        try:
            await connection.serve()
        finally:
            self._connections.discard(connection)

    def _rate(self, caller: Caller) -> float:
        return ADMIN_REQUESTS_PER_S if caller.account else SOCKET_REQUESTS_PER_S / max(2, len(self._connections))
