"""Whose face a probe is. Each answer rests on what the gallery holds at that moment."""

from dataclasses import dataclass, replace

import numpy as np

from kiosk.access import references
from kiosk.access.policy import Policy
from kiosk.access.references import References
from kiosk.access.verdicts import Decision, Reason
from kiosk.face.surface import Surface
from kiosk.gallery.gallery import Gallery
from kiosk.matching.recognizer import Recognizer


@dataclass(frozen=True)
class Judge:
    recognizer: Recognizer
    gallery: Gallery
    policy: Policy

    def verify(self, person: str, probe: np.ndarray, share: float = 1.0) -> Decision:
        return self.compare(person, self.templates(person), probe, share)

    def compare(self, person: str, templates: np.ndarray, probe: np.ndarray, share: float = 1.0) -> Decision:
        if not len(templates):
            return Decision(Reason.NOT_ENROLLED, person)
        return self.policy.verify(person, self.recognizer.scores(probe[None], templates)[0], share)

    def identify(self, everyone: References, probe: np.ndarray, share: float = 1.0) -> Decision:
        found = self.policy.identify(everyone.owners, everyone.scores(probe), share)
        if found.person and not self.verify(found.person, probe, share).granted:  # erased or enrolled anew since
            return replace(found, reason=Reason.UNKNOWN_FACE, person=None)
        return found

    def templates(self, person: str) -> np.ndarray:
        """One for each look, even if a new model has not reached them yet."""
        if len(stored := self.stored(person)):
            return stored
        return np.array([self._template(surface) for surface in self.gallery.looks.surfaces(person)])

    def stored(self, person: str) -> np.ndarray:
        looks = self.gallery.looks.templates(person, self.recognizer.model_id)
        return references.from_bytes(b"".join(looks), len(looks))

    def rederive(self, people: list[str]) -> None:
        """Stores this model's templates for people whom another model enrolled."""
        self.gallery.looks.rederive(
            people, self.recognizer.model_id, lambda surface: references.to_bytes(self._template(surface))
        )

    def _template(self, surface: bytes) -> np.ndarray:
        return self.recognizer.template(Surface.from_bytes(surface))
