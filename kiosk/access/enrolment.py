"""An enrolment under way. It lives in memory alone until it is committed."""

from dataclasses import dataclass, field

import numpy as np

from kiosk.access import references
from kiosk.errors import KioskError
from kiosk.face.surface import Surface
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.looks import MAX_LOOKS, Look
from kiosk.gallery.people import Changes, Purpose
from kiosk.gallery.records import Consent, Notice, Person
from kiosk.matching.recognizer import Recognizer

# How far below the threshold a further look may score against the others. At most one stranger in a hundred reaches
# that, where one person's captures nearly always do: it catches the wrong file, or a look added to a mistyped ID.
SAME_PERSON_SLACK = 2.0


class LookRefused(KioskError):
    """This capture is left out; the enrolment goes on."""


@dataclass(eq=False)
class Enrolment:
    person: str
    purpose: Purpose
    changes: Changes
    notice: Notice
    kept: list[np.ndarray] = field(default_factory=list)  # the templates of stored looks that will stay
    consent: Consent | None = None
    looks: list[Look] = field(default_factory=list)

    @property
    def templates(self) -> np.ndarray:
        return references.from_bytes(b"".join(look.template for look in self.looks), len(self.looks))

    def agreed(self) -> Consent:
        if self.consent is None:
            raise KioskError("no consent is recorded; nothing is captured or stored without it")
        return self.consent

    def add(self, recognizer: Recognizer, surface: Surface) -> None:
        known = [*self.kept, *self.templates]
        if len(known) >= MAX_LOOKS:
            raise LookRefused(f"a person has at most {MAX_LOOKS} looks; frames of one sitting belong in one folder")
        template = recognizer.decisive_template(surface)
        if known:
            score = recognizer.scores(template[None], np.array(known)).max()
            if not score >= recognizer.threshold - SAME_PERSON_SLACK:
                raise LookRefused("it does not look like the same person as their other looks")
        self.looks.append(Look(surface.to_bytes(), references.to_bytes(template), recognizer.model_id))

    def commit(self, gallery: Gallery) -> Person:
        return gallery.people.enrol(self.person, self.agreed(), self.looks, self.purpose, **self.changes)
