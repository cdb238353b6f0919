"""Runs a job on every capture of a data set, on several cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from kiosk.capture.frame import Capture
from kiosk.capture.limits import CaptureError
from kiosk.capture.read import read_capture
from kiosk.errors import KioskError
from kiosk.evaluation.dataset import DataSet
from kiosk.face.problems import Unusable
from kiosk.matching.recognizer import Recognizer

Result = TypeVar("Result")
Job = Callable[[Recognizer, Capture], Result]
Progress = Callable[[int, int], None]

MAX_WORKERS = 4  # by default, so that memory does not grow with the number of cores
CAPTURES_PER_WORKER = 24  # starting one costs about as much as this many


@dataclass(frozen=True)
class Failure:
    """A failure to acquire."""

    reason: str


@dataclass(frozen=True)
class Acquirer:
    """How captures are read. With `skip_unreadable`, a bad file is a failure to acquire and not an error."""

    matcher: str = "default"
    models: Path | None = None
    workers: int | None = None
    skip_unreadable: bool = False

    @property
    def recognizer(self) -> Recognizer:
        return _recognizer(self.matcher, self.models)

    def run(self, job: Job[Result], dataset: DataSet, progress: Progress) -> list[Result | Failure]:
        paths = [dataset.root / name for name in dataset.names]
        workers = self.workers or min(cores(), MAX_WORKERS, len(paths) // CAPTURES_PER_WORKER + 1)

        def gather(results: Iterable[Result | Failure]) -> list[Result | Failure]:
            done = []
            for result in results:
                done.append(result)
                progress(len(done), len(paths))
            return done

        if workers == 1:
            return gather(map(partial(self._one, job), paths))
        # Spawned, since a fork would copy locks that onnxruntime's or OpenCV's threads may hold.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _leave_interrupts_to_parent)
        try:
            return gather(pool.map(partial(self._one, job), paths, chunksize=4))
        finally:
            pool.shutdown(cancel_futures=True)

    def _one(self, job: Job[Result], path: Path) -> Result | Failure:
        try:
            return job(self.recognizer, read_capture(path))
        except Unusable as error:
            return Failure(str(error))
        except CaptureError as error:
            if self.skip_unreadable:
                return Failure(f"unreadable: {str(error).removeprefix(f'{path}: ')}")
            raise KioskError(f"{error} (--skip-unreadable goes on without it)") from None


def cores() -> int:
    return len(os.sched_getaffinity(0))


@cache
def _recognizer(matcher: str, models: Path | None) -> Recognizer:
    return Recognizer(matcher, models)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
