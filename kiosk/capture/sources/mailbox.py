"""Between a thread that must keep up with a sensor and a reader that need not."""

import threading
from collections import deque
from typing import Generic, TypeVar

from kiosk.capture.state import NO_FRAMES, SensorError, Status

Frame = TypeVar("Frame")
MAX_WAITING = 8


class Mailbox(Generic[Frame]):
    """Holds only the newest frame, and the last few statuses and errors in their order."""

    def __init__(self) -> None:
        self._items: deque[Frame | Status | SensorError] = deque(maxlen=MAX_WAITING)
        self._filled = threading.Condition()

    def put(self, item: Frame | Status | SensorError) -> None:
        with self._filled:
            if not isinstance(item, Status | SensorError):
                words = [held for held in self._items if isinstance(held, Status | SensorError)]
                self._items = deque(words, MAX_WAITING)
            self._items.append(item)
            self._filled.notify()

    def take(self, timeout_s: float) -> Frame | Status:
        with self._filled:
            if not self._filled.wait_for(lambda: self._items, timeout_s):
                raise SensorError(NO_FRAMES.detail, NO_FRAMES.state)
            item = self._items.popleft()
        if isinstance(item, SensorError):
            raise item
        return item
