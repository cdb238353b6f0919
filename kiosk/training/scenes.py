"""Examples for the scout: slabs of scenes with and without faces."""

from pathlib import Path

import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.face.scout import RELIEF_MM, surroundings_mm
from kiosk.face.slabs import PIXEL_MM, REACH, STRIDE, cut_slab
from kiosk.simulation.props import OBJECTS, SPOOFS
from kiosk.simulation.sessions import Setting
from kiosk.training.world import FIRST_PERSON, Table, draw_sensor, studio

SIZE = 40  # pixels of a slab


def draw_scene(head_model: Path, seed: int, number: int) -> list[Table]:
    """Rows of int8 features and a target: 1 for a face, then what the scout's cell should hold, in slab cells."""
    rng = np.random.default_rng([seed, 11, number])
    profile, distance_mm = draw_sensor(rng, finest_mm=2.5, far_share=0.35)
    prop = str(rng.choice([*SPOOFS[:4], *OBJECTS, "clutter", "hand"])) if rng.random() < 0.25 else None
    setting = Setting(
        population="wide",
        turn_deg=float(rng.choice([25, 52])),
        distance_mm=distance_mm,
        window_mm=float(rng.choice([115, 150, 260, 260])),
        bystanders=0.05,
        hands=0.2,
        covered=prop is None and rng.random() < 0.04,
        prop=prop,
    )
    visit = studio(head_model).visit(FIRST_PERSON + number // 2, seed * 10**6 + number, profile, setting)
    frame, pose = visit.capture.frames[0], visit.poses[0]
    if prop is None and rng.random() < 0.12:  # a scan of the face alone
        x, y, z = np.moveaxis(pose.to_face(frame.points()), -1, 0)
        kept = (np.hypot(x / 0.8, y + 8) < rng.uniform(85, 130)) & (z < rng.uniform(85, 150))
        frame = RangeImage(frame.depth_mm * kept, frame.camera)
    rows: list[Table] = []
    for _ in range(3):
        slab_mm = (pose.origin_mm[2] + 15) * REACH ** rng.uniform(-1.2, 1.2)
        middle_mm = pose.origin_mm + np.array([*rng.uniform(-90, 90, 2), 0])
        if len(rows) == 2 and rng.random() < 0.6:  # the body or the room
            slab_mm, middle_mm = slab_mm * rng.uniform(1, 1.5) + 100, middle_mm + np.array([0, rng.uniform(0, 200), 0])
        corner = np.array(frame.camera.project(middle_mm)) - SIZE / 2 * PIXEL_MM * frame.camera.fx / slab_mm
        slab = cut_slab(frame, slab_mm, corner, np.array([SIZE, SIZE]))
        nose = np.array(slab.camera.project(pose.origin_mm))
        around_mm = surroundings_mm(slab, *nose)
        present = prop is None and abs(around_mm - pose.origin_mm[2]) < 80 and pose.origin_mm[2] > slab_mm / REACH - 100
        target = [present, *nose / STRIDE, (around_mm - pose.origin_mm[2]) / RELIEF_MM, *pose.turn]
        rows.append({"features": np.rint(slab.features() * 127).astype("i1"), "target": np.array(target, "f4")})
    return rows
