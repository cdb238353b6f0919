"""Everyone's templates in memory, for one-to-many search."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from kiosk.gallery.gallery import Gallery
from kiosk.matching.recognizer import Recognizer

TEMPLATE = "<f4"


def to_bytes(template: np.ndarray) -> bytes:
    return template.astype(TEMPLATE).tobytes()


def from_bytes(joined: bytes | bytearray, count: int) -> np.ndarray:
    """(count, size)"""
    return np.frombuffer(joined, TEMPLATE).reshape(count, -1 if count else 0)


class References:
    """Never changed once made, so any thread may search it. `owners` names the person behind each template."""

    def __init__(self, recognizer: Recognizer, owners: list[str], templates: np.ndarray) -> None:
        self._recognizer, self.owners = recognizer, owners
        self._templates = np.asfortranarray(templates)  # BLAS scans columns faster than rows

    @classmethod
    def load(cls, recognizer: Recognizer, gallery: Gallery) -> Self:
        owners, joined = gallery.looks.all_templates(recognizer.model_id)
        return cls(recognizer, owners, from_bytes(joined, len(owners)))

    def scores(self, probe: np.ndarray) -> np.ndarray:
        """Exact: one product of a matrix and a vector, which runs at the speed of memory."""
        return self._recognizer.scores(probe[None], self._templates)[0] if self.owners else np.zeros(0)

    def replacing(self, changed: Mapping[str, np.ndarray]) -> "References":
        """With those people's templates in place of their old ones."""
        kept = [at for at, owner in enumerate(self.owners) if owner not in changed]
        owners = [self.owners[at] for at in kept] + [person for person, looks in changed.items() for _ in looks]
        parts = [self._templates if len(kept) == len(self.owners) else self._templates[kept], *changed.values()]
        templates = np.concatenate([part for part in parts if len(part)]) if owners else np.zeros((0, 0))
        return References(self._recognizer, owners, templates)

    def sample(self, people: int) -> np.ndarray:
        """One look each of at most that many people, spread evenly over the gallery."""
        rows = np.fromiter({owner: at for at, owner in enumerate(self.owners)}.values(), int)
        return self._templates[rows[np.linspace(0, len(rows) - 1, min(people, len(rows))).astype(int)]]
