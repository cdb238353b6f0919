"""Keeps keys in the order in which they were typed.

Textual inserts a letter at once, but acts on Backspace, Tab and Enter only when they have bubbled up to the app.
Keys that arrive together, over a slow link or from a password manager, would overtake them: a passphrase could land
in the field for the name.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message import Message

ROUNDS = 3  # the key, the message that its action sends, and the move of the focus
LOST_S = 0.5  # a marker is lost when its screen closes


class Marker(Message):
    """Takes a key's way from the focused widget to the app, behind it."""

    def __init__(self) -> None:
        super().__init__()
        self.arrived = asyncio.Event()


async def deal(
    app: App[None], typed: asyncio.Queue[events.Event], send: Callable[[events.Event], Awaitable[None]]
) -> None:
    while True:
        await send(event := await typed.get())
        if isinstance(event, events.Key) and not event.is_printable:
            with suppress(TimeoutError):
                for _ in range(ROUNDS):
                    if app.focused and app.focused.post_message(marker := Marker()):
                        await asyncio.wait_for(marker.arrived.wait(), LOST_S)
        typed.task_done()
