"""Whether a face is fit to be matched, and if not, what the person should do."""

import numpy as np

from kiosk.face.face import Face
from kiosk.face.inspector import Kind
from kiosk.face.problems import Hint, Problem, Spoof

NOISIEST_MM = 4.5
COARSEST_PIXEL_MM = 4.2
MOST_YAW_DEG, MOST_PITCH_DEG = 42, 35
LEAST_COVERAGE = 0.55
MOST_DOUBT = 0.02  # the inspector's chance that this is a fake, an object or a failed fit
_NEAR_MM = 330  # nearer than this, gaps are the sensor's blind zone
_SLACK_MM = 8  # a scan may end at the chin


def assess(face: Face, frame_shape: tuple[int, ...]) -> Problem | None:
    chances = face.finding.chances
    if hint := _framing(face, frame_shape):
        return hint
    if face.finding.noise_mm > NOISIEST_MM or face.surface.pixel_mm > COARSEST_PIXEL_MM:
        return Hint.CLOSER
    if abs(face.yaw_deg) > MOST_YAW_DEG or abs(face.pitch_deg) > MOST_PITCH_DEG:
        return Hint.FACE_CAMERA
    if face.coverage < LEAST_COVERAGE and face.distance_mm < _NEAR_MM:
        return Hint.BACK
    if face.coverage < LEAST_COVERAGE or chances[Kind.COVERED] > 0.5:
        return Hint.UNCOVER
    if not chances[Kind.FAKE] + chances[Kind.NOT_A_FACE] < MOST_DOUBT:
        return Spoof.NOT_A_LIVE_SHAPE
    return None


def _framing(face: Face, frame_shape: tuple[int, ...]) -> Hint | None:
    pixels = np.array(face.camera.project(face.landmarks_mm))
    slack = _SLACK_MM / face.surface.pixel_mm
    left, top = pixels.min(axis=1) < -slack
    right, bottom = pixels.max(axis=1) > np.array(frame_shape[::-1]) + slack
    if (left and right) or (top and bottom):
        return Hint.BACK
    # The person faces the camera, so the image's left edge is on their right.
    hints = {Hint.LEFT: left, Hint.RIGHT: right, Hint.DOWN: top, Hint.UP: bottom}
    return next((hint for hint, beyond in hints.items() if beyond), None)
