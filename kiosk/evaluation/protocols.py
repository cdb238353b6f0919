"""Which captures are compared with which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from kiosk.errors import KioskError
from kiosk.evaluation import semesters
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.masks import read_mask


@dataclass(frozen=True, eq=False)
class Protocol:
    """`pairs` is a symmetric boolean matrix over the captures, false on its diagonal."""

    name: str
    dataset: DataSet
    pairs: np.ndarray

    @cached_property
    def is_complete(self) -> bool:
        return bool(np.count_nonzero(self.pairs) == self.pairs.size - len(self.pairs))


def choose_protocol(
    dataset: DataSet,
    cross_semester: bool = False,
    dates: Path | None = None,
    mask: Path | None = None,
    only: Sequence[str] = (),
) -> Protocol:
    """All against all, less what each option rules out. Captures that are left in no pair are dropped."""
    pairs = ~np.eye(len(dataset.names), dtype=bool)
    rules = []
    if mask:
        pairs &= read_mask(dataset, mask)
        rules.append(f"mask {mask.name}")
    if cross_semester or only:
        terms = np.array(semesters.from_dates(dataset, dates) if dates else semesters.from_folders(dataset))
        if cross_semester:
            pairs &= terms[:, None] != terms
            rules.append("cross-semester")
        if only:
            wanted = [_present(name, terms) for name in only]
            pairs &= np.outer(*[np.isin(terms, wanted)] * 2)
            rules.append(f"{' and '.join(wanted)} only")
    name = ", ".join(rules) or "all against all"
    keep = np.asarray(pairs.any(axis=1))
    if not keep.any():
        raise KioskError(f"{dataset.root}: the protocol ({name}) leaves no pair to compare")
    return Protocol(name, dataset.select(keep), pairs[np.ix_(keep, keep)])


def _present(name: str, terms: np.ndarray) -> str:
    semester = semesters.semester_in(name)
    if semester is None or semester not in terms:
        raise KioskError(f"--semesters: no capture is from '{name}'; there are {', '.join(np.unique(terms))}")
    return semester
