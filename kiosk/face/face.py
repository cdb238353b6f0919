"""A face that was found in a frame."""

from dataclasses import dataclass

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.face.inspector import Finding
from kiosk.face.landmarks import NOSE_TIP
from kiosk.face.patch import Patch
from kiosk.face.pose import Pose
from kiosk.face.problems import Problem
from kiosk.face.register import Fit
from kiosk.face.surface import Surface

_OUTLINE_MM = np.array([[-75, -95, 60], [75, -95, 60], [-70, 85, 50], [70, 85, 50], [0, 0, 0]], np.float32)


@dataclass(frozen=True, eq=False)
class Face:
    camera: Camera  # of the whole frame
    cut: Patch
    fit: Fit
    surface: Surface
    finding: Finding

    @property
    def pose(self) -> Pose:
        return self.fit.pose

    @property
    def patch(self) -> RangeImage:
        return self.cut.image

    @property
    def landmarks_mm(self) -> np.ndarray:
        """(11, 3) in camera space."""
        return self.pose.to_camera(self.finding.landmarks_mm)

    @property
    def distance_mm(self) -> float:
        return float(self.landmarks_mm[NOSE_TIP, 2])

    @property
    def yaw_deg(self) -> float:
        """Away from the camera's gaze; positive when they turn to their own right."""
        return float(np.degrees(self.pose.turn[1]))

    @property
    def pitch_deg(self) -> float:
        """Positive when they look down."""
        return float(np.degrees(self.pose.turn[0]))

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, in pixels."""
        columns, rows = self.camera.project(self.pose.to_camera(_OUTLINE_MM))
        return int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())

    @property
    def coverage(self) -> float:
        """The share of the eyes, nose, cheeks and mouth that was measured."""
        middle = self.surface.weights[10:52, 12:52]
        return np.count_nonzero(middle) / middle.size

    @property
    def quality(self) -> float:
        """From 0 to 1, for display: it falls with noise, coarse pixels and gaps."""
        return self.coverage / (1 + (self.finding.noise_mm / 3) ** 2 + (self.surface.pixel_mm / 6) ** 2)


@dataclass(frozen=True)
class Sighting:
    face: Face | None
    problem: Problem | None

    @property
    def usable(self) -> bool:
        return self.problem is None
