"""The scans that the studies run on. Simulated ones are laid out in FRGC's semesters, so one protocol serves both."""

import json
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from benchmarks.recognition.common import each, recognizer, visit
from kiosk.bounded import read_bounded
from kiosk.capture.frame import Capture
from kiosk.cli.datasets import show_progress
from kiosk.errors import KioskError
from kiosk.evaluation import semesters
from kiosk.evaluation.acquire import Acquirer, Failure
from kiosk.evaluation.dataset import DataSet, find_captures
from kiosk.evaluation.lists import read_rows
from kiosk.face.landmarks import NAMES
from kiosk.face.pose import Pose
from kiosk.face.problems import Unusable
from kiosk.graphs import ModelFolder
from kiosk.matching.papers.registration import Registration
from kiosk.matching.papers.relief import Relief
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation.expressions import STRENGTHS, draw_strength
from kiosk.simulation.sessions import Setting

TRAINING, TARGETS, QUERIES = SEMESTERS = "Spring2003", "Fall2003", "Spring2004"
LEAST_PEOPLE = 8
_SCANS = {TRAINING: 2, TARGETS: 3, QUERIES: 7}  # of each person: Ekenel has 2 and, on average, 7
_OTHERS = 943 / 109 - _SCANS[TRAINING]  # more people scanned once, for each: Cook trains on 943 scans
_FIRST_PERSON = 3_000_000

registration = Registration(ModelFolder())


@dataclass(frozen=True, eq=False)
class Corpus:
    """One entry a scan. A missed face has no relief. True landmarks and expressions may be unknown."""

    source: str
    reliefs: list[Relief | None]
    people: np.ndarray
    semesters: np.ndarray
    landmarks_mm: list[np.ndarray | None] | None  # in each relief's space
    expressions: np.ndarray | None

    @cached_property
    def found(self) -> np.ndarray:
        return np.array([relief is not None for relief in self.reliefs])

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{np.sum(self.semesters == semester):,} in {semester}" for semester in SEMESTERS)
        missed = np.sum(~self.found)
        return f"{self.source}: {len(set(self.people)):,} people; {counts}; {missed} missed, which count as errors."


def _read(finder: Recognizer, capture: Capture) -> tuple[Relief, Pose]:
    faces = finder.faces(capture)
    return registration.relief(faces), faces[0].pose


def _simulate(plan: list[tuple[int, str, str]], number: int) -> tuple[Relief | None, np.ndarray | None]:
    person, _, expression = plan[number]
    seen = visit("scanner", Setting(expression=expression), _FIRST_PERSON + person, number)
    try:
        relief, pose = _read(recognizer(), seen.capture)
    except Unusable:
        return None, None
    return relief, pose.to_face(seen.poses[0].to_camera(seen.landmarks_mm))


def simulated(people: int) -> Corpus:
    """As in FRGC, the training scans are neutral and 40% of the later ones are not."""
    rng = np.random.default_rng(0)
    plan = [
        (person, semester, "neutral" if semester == TRAINING else draw_strength(rng))
        for person in range(people)
        for semester, count in _SCANS.items()
        for _ in range(count)
    ]
    plan += [(people + other, TRAINING, "neutral") for other in range(round(people * _OTHERS))]
    reliefs, landmarks = map(list, zip(*each(partial(_simulate, plan), len(plan)), strict=True))
    owners, terms, expressions = map(np.array, zip(*plan, strict=True))
    return Corpus("Simulated scans", reliefs, owners, terms, landmarks, expressions)


def recorded(root: Path, dates: Path | None, landmarks: Path | None, expressions: Path | None) -> Corpus:
    dataset = find_captures(root)
    terms = np.array(semesters.from_dates(dataset, dates) if dates else semesters.from_folders(dataset))
    if absent := [semester for semester in SEMESTERS if semester not in terms]:
        raise KioskError(f"{root}: has no scan from {absent[0]}; the papers use {', '.join(SEMESTERS)}")
    truth = _true_landmarks(dataset, landmarks) if landmarks else None
    strengths = _expressions(dataset, expressions, terms != TRAINING) if expressions else None
    read = [None if isinstance(got, Failure) else got for got in Acquirer().run(_read, dataset, show_progress)]
    if truth is not None:
        truth = [None if not got or at not in truth else got[1].to_face(truth[at]) for at, got in enumerate(read)]
    return Corpus(str(root), [got and got[0] for got in read], dataset.labels, terms, truth, strengths)


def _true_landmarks(dataset: DataSet, path: Path) -> dict[int | None, np.ndarray]:
    try:
        listed = json.loads(read_bounded(path)).items()
        return {
            dataset.find(capture): np.array([marks[name] for name in NAMES], float).reshape(len(NAMES), 3)
            for capture, marks in listed
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise KioskError(f"{path}: is not JSON of capture → each of the 11 landmarks → [x, y, z]: {error}") from None


def _expressions(dataset: DataSet, path: Path, needed: np.ndarray) -> np.ndarray:
    strengths = np.full(len(dataset.names), "", object)
    for row in read_rows(path, dataset):
        named = [at for cell in row if (at := dataset.find(cell)) is not None]
        strengths[named] = next((cell.lower() for cell in row if cell.lower() in STRENGTHS), "")
    if len(missing := np.flatnonzero(needed & (strengths == ""))):
        raise KioskError(f"{path}: does not call {dataset.names[missing[0]]} {' or '.join(STRENGTHS)}")
    return strengths
