"""How long each stage has taken lately, for the health page."""

import statistics
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager


class Timings:
    def __init__(self) -> None:
        self._recent_ms: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=100))

    @contextmanager
    def of(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._recent_ms[stage].append(1000 * (time.perf_counter() - start))

    def medians_ms(self) -> dict[str, float]:
        return {
            stage: round(statistics.median(list(taken)), 1) for stage, taken in self._recent_ms.copy().items() if taken
        }
