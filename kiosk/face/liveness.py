"""Catches a frozen or looped stream. Sensor noise makes every live frame differ from all the others."""

import hashlib
import os

import numpy as np

from kiosk.capture.frame import RangeImage

REMEMBERED = 20_000  # frames with a face in them: at least 11 minutes
_SAMPLES_ACROSS = 160


class StreamGuard:
    def __init__(self) -> None:
        self._key = os.urandom(16)  # so that a digest says nothing about a frame outside this process
        self._seen: dict[bytes, None] = {}

    def fresh(self, frame: RangeImage) -> bool:
        step = max(1, frame.depth_mm.shape[1] // _SAMPLES_ACROSS)
        sample = np.ascontiguousarray(frame.depth_mm[::step, ::step])
        digest = hashlib.blake2b(sample.data, digest_size=8, key=self._key).digest()
        repeated = digest in self._seen
        self._seen.pop(digest, None)
        self._seen[digest] = None
        if len(self._seen) > REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return not repeated
