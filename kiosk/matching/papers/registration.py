"""From the faces of a capture to the one relief that both papers start from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kiosk.face.problems import Hint, Unusable
from kiosk.face.raycast import cast
from kiosk.graphs import ModelFolder
from kiosk.matching.papers import landmarks, skin
from kiosk.matching.papers.relief import GRID, Relief

if TYPE_CHECKING:
    from kiosk.face.face import Face

FILES = skin.FILE, landmarks.FILE
LEAST_MEASURED = 0.4  # of the face


class Registration:
    def __init__(self, folder: ModelFolder) -> None:
        self.skin = skin.Skin(**folder.arrays(skin.FILE))
        self._steps = folder.arrays(landmarks.FILE)["steps"]

    def relief(self, faces: Sequence["Face"]) -> Relief:
        """The frames of a burst are averaged. The landmarks are automatic, and fine-tuned."""
        mean = self.skin.mean_mm
        rays = GRID.points(mean)
        distances, hits = np.stack(
            [cast(face.patch, face.pose.to_camera(rays), face.pose.rotation[:, 2]) for face in faces], axis=1
        )
        seen = hits.sum(axis=0)
        if np.mean(seen[skin.FACE] > 0) < LEAST_MEASURED:
            raise Unusable(Hint.UNCOVER)
        bare = self.skin.bare(mean + (distances * hits).sum(axis=0) / seen.clip(1), seen > 0)
        # Two estimates with unrelated errors make a steadier start than either.
        found = np.mean([face.pose.to_face(face.landmarks_mm) for face in faces], axis=0)
        return self.refined(replace(bare, landmarks_mm=(found + bare.landmarks_mm) / 2))

    def refined(self, relief: Relief) -> Relief:
        return replace(relief, landmarks_mm=landmarks.fine_tune(relief, self._steps))
