"""What the pipeline makes of one capture."""

from dataclasses import dataclass
from typing import Any

from kiosk.capture.frame import Capture, RangeImage
from kiosk.face.face import Face
from kiosk.face.landmarks import by_name
from kiosk.face.problems import Unusable
from kiosk.matching.recognizer import Recognizer


@dataclass(frozen=True)
class Inspection:
    frame: RangeImage  # the first with a face in it, if any has
    face: Face | None
    reason: str | None  # why it would not be matched

    def record(self) -> dict[str, Any]:
        face = self.face
        record = {"face": face is not None, "usable": self.reason is None, "reason": self.reason}
        measures = "distance_mm", "yaw_deg", "pitch_deg", "quality"
        details = {name: round(float(getattr(face, name)), 2) if face else None for name in measures}
        return {**record, "landmarks": by_name(face.landmarks_mm) if face else {}, **details}

    def __str__(self) -> str:
        if not (face := self.face):
            return str(self.reason)
        where = f"face at {face.distance_mm:.0f} mm, yaw {face.yaw_deg:+.0f}°, pitch {face.pitch_deg:+.0f}°"
        return f"{where}; {self.reason or 'usable'}"


def inspect_capture(recognizer: Recognizer, capture: Capture) -> Inspection:
    try:
        recognizer.encode(capture)
        reason = None
    except Unusable as error:
        reason = str(error)
    for frame in capture.frames:
        if face := recognizer.look(frame).face:
            return Inspection(frame, face, reason)
    return Inspection(capture.frames[0], None, reason)
