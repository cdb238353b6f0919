"""The matchers of the model folder as they are, all against all on the two later semesters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.studies.corpus import QUERIES, TARGETS, Corpus
from benchmarks.studies.tables import percent, table, with_interval
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.identification import build_gallery, closed_set
from kiosk.evaluation.intervals import draw_people
from kiosk.evaluation.protocols import Protocol, choose_protocol
from kiosk.evaluation.scores import score_matrix
from kiosk.evaluation.verification import pair_trials, verify
from kiosk.graphs import ModelFolder
from kiosk.matching import papers
from kiosk.matching.papers.relief import Relief


def _rows(protocol: Protocol, reliefs: list[Relief | None]) -> Iterator[list[str]]:
    labels = protocol.dataset.labels
    draws = draw_people(labels.max() + 1, np.random.default_rng(0))
    for name in "dct", "lgt":
        matcher = papers.load(name, ModelFolder())
        matrix = score_matrix(
            [relief and matcher.features(matcher.image(relief)) for relief in reliefs], matcher.scores
        )
        pairs = verify(*pair_trials(protocol, matrix), matcher.threshold, draws)
        first = closed_set(build_gallery(protocol, 1), labels, matrix, draws).rank_1
        at_threshold = percent(1 - pairs.frr.value), f"{pairs.fmr.count} of {pairs.fmr.total:,}"
        yield [f"`{name}`", with_interval(pairs.tar_at_fmr["0.001"]), with_interval(first), *at_threshold]


def run(corpus: Corpus) -> None:
    tested = np.flatnonzero(np.isin(corpus.semesters, (TARGETS, QUERIES)))
    protocol = choose_protocol(DataSet(Path(), [str(at) for at in tested], corpus.people[tested].tolist()))
    print(f"\n## As shipped\n\nIn %, with 95% intervals. {len(tested):,} scans.")
    columns = ["Matcher", "True accepts at 0.1% FMR", "Rank-1", "Accepted at its threshold", "False matches there"]
    table("All against all", columns, _rows(protocol, [corpus.reliefs[at] for at in tested]))
