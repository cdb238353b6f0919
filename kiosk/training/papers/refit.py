"""Refits the paper matchers on a data set, into a new model folder."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from kiosk.errors import KioskError
from kiosk.evaluation.acquire import Acquirer, Failure, Progress
from kiosk.evaluation.dataset import DataSet
from kiosk.graphs import MANIFEST, ModelFolder
from kiosk.matching.papers.matcher import read_thresholds
from kiosk.matching.papers.relief import Relief
from kiosk.training.papers import fit
from kiosk.training.papers.subspaces import COMPONENTS

LEAST_PEOPLE, LEAST_CAPTURES = 6, 24
MOST_CAPTURES = 5_000  # they are held in memory
HELD_OUT = 3  # every third person sets the thresholds
TRUSTED_PEOPLE = 90  # the impostors of fewer say too little to justify a lower threshold


@dataclass(frozen=True)
class Refit:
    people: int
    captures: int
    components: int
    thresholds: dict[str, float]
    failures: dict[str, str]  # capture's name → reason


def refit(dataset: DataSet, into: Path, acquirer: Acquirer, progress: Progress) -> Refit:
    """`into` appears whole or not at all. All but the papers' fitted files are copies of the acquirer's models."""
    if into.exists() and (not into.is_dir() or any(into.iterdir())):
        raise KioskError(f"{into}: is not an empty folder; choose a new one")
    if len(dataset.names) > MOST_CAPTURES:
        raise KioskError(f"{dataset.root}: holds {len(dataset.names):,} captures; training takes {MOST_CAPTURES:,}")
    _check_size(dataset, "captures")
    source, into = ModelFolder(acquirer.models), into.resolve()
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into.parent, prefix=f".{into.name}-") as scratch:
        draft = Path(scratch, "models")
        draft.mkdir()
        for name in source.hashes:
            (draft / Path(name).name).write_bytes(source.read(name))
        shutil.copyfile(source.path / MANIFEST, draft / MANIFEST)

        found = acquirer.run(partial(fit.read_relief, source.path), dataset, progress)
        usable = dataset.select(np.array([isinstance(got, Relief) for got in found]))
        _check_size(usable, "usable captures")
        components, thresholds = _fit(draft, [got for got in found if isinstance(got, Relief)], usable.labels)
        draft.rename(into)
    failures = {name: got.reason for name, got in zip(dataset.names, found, strict=True) if isinstance(got, Failure)}
    return Refit(len(set(usable.people)), len(usable.names), components, thresholds, failures)


def _check_size(dataset: DataSet, kind: str) -> None:
    people, captures = len(set(dataset.people)), len(dataset.names)
    if people < LEAST_PEOPLE or captures < LEAST_CAPTURES:
        raise KioskError(
            f"{dataset.root}: has {captures} {kind} of {people} people; "
            f"training needs at least {LEAST_CAPTURES} of {LEAST_PEOPLE}"
        )


def _fit(folder: Path, reliefs: Sequence[Relief], people: np.ndarray) -> tuple[int, dict[str, float]]:
    """A trial fit without some people finds the thresholds. The fit that is kept uses everyone."""
    held = people % HELD_OUT == 0
    trial, unseen = list(compress(reliefs, ~held)), list(compress(reliefs, held))
    components = min(COMPONENTS, len(trial) // 2)
    fit.fit_matchers(folder, trial, components)
    candidates = [fit.find_thresholds(folder, unseen, people[held])]
    if people.max() + 1 < TRUSTED_PEOPLE:
        candidates.append(read_thresholds(ModelFolder(folder)))
    fit.fit_matchers(folder, reliefs, components)
    return components, fit.write_strictest(folder, candidates)
