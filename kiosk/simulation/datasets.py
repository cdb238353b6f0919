"""Writes simulated visits as a data set."""

import json
from pathlib import Path

from kiosk.capture.native import write_frame
from kiosk.errors import KioskError
from kiosk.face.landmarks import by_name
from kiosk.simulation.sensors import Profile
from kiosk.simulation.sessions import Setting, Studio

TRUTH = "landmarks.json"  # capture → landmark → camera space, in its first frame


def write_dataset(folder: Path, studio: Studio, profile: Profile, setting: Setting, people: int, visits: int) -> None:
    """Each `setting.kin` has its own people."""
    if folder.exists() and any(folder.iterdir()):
        raise KioskError(f"{folder}: is not empty; choose a new folder")
    truth = {}
    for person in range(people):
        for number in range(visits):
            visit = studio.visit(setting.kin * 100_000 + person, number, profile, setting)
            name = f"person-{person:04}/{number:02}" + ".png" * (setting.frames == 1)
            for index, frame in enumerate(visit.capture.frames):
                path = folder / name if setting.frames == 1 else folder / name / f"{index:03}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                write_frame(path, frame)
            truth[name] = by_name(visit.poses[0].to_camera(visit.landmarks_mm))
    (folder / TRUTH).write_text(json.dumps(truth))
