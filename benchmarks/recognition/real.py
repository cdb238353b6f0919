"""The six real people, seen by a Kinect v2. Nothing in the models is fitted to them."""

import json

import numpy as np

from benchmarks.recognition.common import DATA, encode, heading, recognizer, row, score_matrix
from kiosk import read_capture
from kiosk.capture.frame import Capture
from kiosk.evaluation.rates import split_pairs

OURS, THEIRS = [0, 1, 2, 3, 5, 7, 8], [0, 2, 4, 6, 8, 11, 13]  # eye corners, nose tip, mouth corners
FRONTAL = range(25, 30)
PER_POSE = 6


def main(share: float) -> None:
    paths = sorted((DATA / "real" / "kinect2-people").glob("*/*.png"))
    marked = json.loads((DATA / "real" / "kinect2-landmarks.json").read_bytes())
    captures = [read_capture(path) for path in paths]
    people, frontal = np.array([path.parent.name for path in paths]), np.isin([int(p.stem) for p in paths], FRONTAL)
    errors_mm = []
    for path, capture in zip(paths, captures, strict=True):
        if face := recognizer().look(capture.frames[0]).face:
            ours = np.array(face.camera.project(face.landmarks_mm[OURS])).T
            theirs = np.array(marked[f"{path.parent.name}/{path.name}"])[THEIRS]
            errors_mm.append(np.linalg.norm(ours - theirs, axis=1).mean() * face.surface.pixel_mm)
    templates = [encode(capture) for capture in captures]
    usable = np.array([template is not None for template in templates])
    heading("Real frames", "Result")
    row(["Faces found", f"{len(errors_mm)} of {len(paths)}"])
    row(["Error of seven landmarks, across the line of sight", f"{np.mean(errors_mm):.1f} mm"])
    row(["Usable, frontal", f"{usable[frontal].sum()} of {frontal.sum()}"])
    row(["Usable, any pose", f"{usable.sum()} of {len(paths)}"])

    starts = range(0, len(paths), PER_POSE)
    bursts = [encode(Capture(tuple(one.frames[0] for one in captures[at + 2 : at + PER_POSE]))) for at in starts]
    singles, threshold = score_matrix(templates), recognizer().threshold
    heading("Real pairs", "Genuine accepted", "Impostors accepted", f"Highest impostor (threshold {threshold:g})")
    for name, matrix, owners in [
        ("Frontal frames", singles[np.ix_(frontal, frontal)], people[frontal]),
        ("Frames in any pose", singles, people),
        ("Bursts of four in any pose", score_matrix(bursts), people[::PER_POSE]),
    ]:
        genuine, impostor = split_pairs(matrix, owners)
        counts = [f"{np.sum(scores >= threshold):,} of {len(scores):,}" for scores in (genuine, impostor)]
        row([name, *counts, f"{np.nanmax(impostor):.2f}"])
