"""Clients that misbehave, all at once."""

import asyncio
import threading
from contextlib import closing, contextmanager, suppress

from kiosk.config.paths import Socket
from kiosk.daemon.client import connect

HELLO = b'{"id": 1, "request": {"op": "Hello"}}\n'
WATCH = HELLO + b'{"id": 2, "request": {"op": "Watch", "preview_size": 160}}\n'
FLOOD = HELLO + b"".join(b'{"id": %d, "request": {"op": "GetStatus"}}\n' % number for number in range(2, 2000))
# What each kind sends, and whether it reads: silent, junk, half a message, a stalled screen, a live one, a flood.
MANNERS = [(b"", True), (b"\xff" * 9000, True), (b'{"id', True), (WATCH, False), (WATCH, True), (FLOOD, True)]
RETURN_S = 0.5


@contextmanager
def crowd(paths, count):
    """On the public socket. Whoever is dropped comes back."""
    loop = asyncio.new_event_loop()
    path = paths.socket(Socket.PUBLIC)
    tasks = [loop.create_task(_pester(path, *MANNERS[number % len(MANNERS)])) for number in range(count)]
    thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait(tasks)])
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(lambda: [task.cancel() for task in tasks])
        thread.join()
        loop.close()
    assert all(task.cancelled() for task in tasks)


async def _pester(path, message, reads):
    loop = asyncio.get_running_loop()
    while True:
        with closing(connect(path, wait_s=10)) as link, suppress(ConnectionError):
            await loop.sock_sendall(link, message)
            if not reads:
                await loop.create_future()
            while await loop.sock_recv(link, 1 << 16):
                pass
        await asyncio.sleep(RETURN_S)
