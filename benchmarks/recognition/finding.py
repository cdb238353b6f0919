"""Faces found in whole simulated frames, and the error of the ten landmarks."""

from functools import partial

import numpy as np

from benchmarks.recognition.common import each, heading, recognizer, row, share_of, visit
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting

RIGHT_FACE_MM = 40  # a face found further than this from the truth is a miss
NEAREST_MM = {"scanner": 1000, "d415": 450, "kinect1": 500, "tof": 500, "d435": 300}  # what each sensor can see


def landmark_error_mm(sensor: str, setting: Setting, person: int) -> float:
    seen = visit(sensor, setting, 10_000 + person)
    if not (face := recognizer().look(seen.capture.frames[0]).face):
        return np.inf
    return np.linalg.norm(face.landmarks_mm - seen.poses[0].to_camera(seen.landmarks_mm), axis=1)[:10].mean()


def main(share: float) -> None:
    heading("Simulated sensor", "Found, standing range", "Landmark error", "Found, nearest to 1.2 m", "1.2 to 2 m")
    for sensor in PROFILES:
        spans = [(None, 400), ((NEAREST_MM[sensor], 1200), 150), ((1200, 2000), 150)]
        settings = [(Setting(turn_deg=35, window_mm=None, distance_mm=span), count) for span, count in spans]
        errors = [np.array(each(partial(landmark_error_mm, sensor, one), count * share)) for one, count in settings]
        found = [share_of(error < RIGHT_FACE_MM) for error in errors]
        row([sensor, found[0], f"{errors[0][errors[0] < RIGHT_FACE_MM].mean():.2f} mm", *found[1:]])
