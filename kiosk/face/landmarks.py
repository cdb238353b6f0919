"""The landmarks, in the order of every landmark array. Right is the person's right: the smaller x."""

import numpy as np

# Each with its Multi-PIE points, counted from 0. The middle of the mouth lies between the lips.
MULTI_PIE = {
    "right_eye_outer": (36, 36),
    "right_eye_inner": (39, 39),
    "left_eye_inner": (42, 42),
    "left_eye_outer": (45, 45),
    "nasion": (27, 27),
    "nose_tip": (30, 30),
    "subnasale": (33, 33),
    "mouth_right": (48, 48),
    "mouth_left": (54, 54),
    "chin": (8, 8),
    "mouth_middle": (62, 66),
}
NAMES = tuple(MULTI_PIE)
NOSE_TIP = NAMES.index("nose_tip")


def by_name(landmarks_mm: np.ndarray) -> dict[str, list[float]]:
    return dict(zip(NAMES, landmarks_mm.astype(float).round(2).tolist(), strict=True))
