"""A value that tasks can watch. A slow watcher misses values; nothing queues for it."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Bell:
    """Wakes everyone who is waiting at that moment."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()
        self._rung = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._rung.wait()


class Latest(Generic[T]):
    def __init__(self, value: T, bell: Bell | None = None) -> None:
        self.value = value
        self._bell = bell or Bell()

    def set(self, value: T) -> None:
        if value != self.value:
            self.value = value
            self._bell.ring()

    async def until(self, condition: Callable[[T], object]) -> T:
        await self._bell.until(lambda: condition(self.value))
        return self.value
