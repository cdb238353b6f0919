"""Fits the shipped paper matchers on simulated people, seen through the face finder of the same model folder."""

import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

from kiosk.face.problems import Unusable
from kiosk.matching.papers.relief import Relief
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting
from kiosk.training.papers import fit
from kiosk.training.papers.bare import fit_bare_models
from kiosk.training.papers.subspaces import COMPONENTS
from kiosk.training.world import FIRST_PERSON, Table, studio, tabulate

PEOPLE = 1250  # one scan each; Cook trains on 943
# A cosine reads whatever people share as likeness, so thresholds are set on groups who share an origin.
# Noisier sensors than the scanner give impostors lower scores.
GROUPS, LOOKALIKES = 2, 125
_WINDOW_MM = 130

_recognizer = cache(lambda folder: Recognizer(models=folder))


def draw_relief(head_model: Path, folder: Path, seed: int, number: int) -> list[Table]:
    """The training people come first, then each group of look-alikes."""
    group = max((number - PEOPLE) // LOOKALIKES, -1)
    population = ("ict", "wide")[number % 2] if group < 0 else "lookalike"
    setting = Setting(population=population, kin=200 + group, window_mm=_WINDOW_MM, bystanders=0, hands=0)
    visit = studio(head_model).visit(4 * FIRST_PERSON + number, seed, PROFILES["scanner"], setting)
    try:
        relief = fit.read_relief(folder, _recognizer(folder), visit.capture)
    except Unusable:
        return []
    return [{"depth_mm": relief.depth_mm, "landmarks_mm": relief.landmarks_mm, "group": np.array(group)}]


def fit_shipped(folder: Path, head_model: Path, seed: int) -> None:
    fit_bare_models(folder, studio(head_model).model, np.random.default_rng([seed, 20]))
    with tempfile.TemporaryDirectory() as scratch:
        drawn = tabulate(partial(draw_relief, head_model, folder, seed), PEOPLE + GROUPS * LOOKALIKES, Path(scratch))
    training, *groups = (
        list(map(Relief, drawn["depth_mm"][drawn["group"] == group], drawn["landmarks_mm"][drawn["group"] == group]))
        for group in range(-1, GROUPS)
    )
    fit.fit_matchers(folder, training, COMPONENTS)
    fit.write_strictest(folder, [fit.find_thresholds(folder, group, np.arange(len(group))) for group in groups])
