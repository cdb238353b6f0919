"""Cook's experiments (sections 5, 6): subspaces from Spring 2003, then Fall 2003 against Spring 2004 (ROC III)."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from benchmarks.studies.corpus import QUERIES, TARGETS, TRAINING, Corpus, registration
from benchmarks.studies.tables import percent, table
from kiosk.evaluation import rates
from kiosk.matching.papers.cook import REGIONS, WINDOWS, range_image
from kiosk.training.papers.subspaces import COMPONENTS, magnitudes

RANGE, ALL_SCALES, SCALES = "range", None, (0, 1, 2)
Band = str | int | None  # what a classifier sees: the range image, or one or all scales of its Log-Gabor magnitudes
Box = tuple[int, int, int, int]  # the first and last row, and the first and last column, of windows

# Table 1 in its order: range, Log-Gabor, spatial fusion without and with overlap, each scale, and their fusion.
PUBLISHED = {
    "Nose and eyes": ("lgt-nose-eye", [38.90, 78.83, 87.29, 86.21, 68.94, 73.68, 64.99, 83.59, 87.84, None]),
    "Central": ("lgt", [60.25, 77.57, 89.75, 91.67, 60.23, 72.86, 66.39, 79.40, None, 92.01]),
    "All": ("lgt-all", [51.44, 42.16, 83.21, 87.27, 47.93, 34.90, 40.88, 49.76, None, None]),
}


class Experiment:
    def __init__(self, corpus: Corpus) -> None:
        tested = np.isin(corpus.semesters, (TARGETS, QUERIES))
        self.people, self.semesters = corpus.people[tested], corpus.semesters[tested]
        self.expressions = None if corpus.expressions is None else corpus.expressions[tested]
        self._found = corpus.found[tested]
        used = np.flatnonzero(corpus.found & (tested | (corpus.semesters == TRAINING)))
        self.training = ~tested[used]
        self._images = np.array([range_image(corpus.reliefs[at], registration.skin.mean_mm) for at in used])
        self._magnitudes = np.array([magnitudes(image) for image in self._images])
        self.features = cache(self._features)

    def _features(self, box: Box, band: Band) -> np.ndarray:
        """One classifier. Its rows are whitened and of unit length, so their dot product is the Mahalanobis cosine."""
        source = self._images if band == RANGE else self._magnitudes if band is None else self._magnitudes[:, band]
        step = source.shape[-1] // (WINDOWS + 1)
        top, bottom, left, right = box
        values = source[..., top * step : (bottom + 2) * step, left * step : (right + 2) * step].reshape(
            len(source), -1
        )
        pca = PCA(min(COMPONENTS, self.training.sum() // 2), whiten=True, svd_solver="randomized", random_state=0)
        features = np.full((len(self.people), pca.n_components), np.nan, np.float32)
        features[self._found] = normalize(pca.fit(values[self.training]).transform(values[~self.training]))
        return features

    def scores(self, boxes: list[Box], bands: tuple[Band, ...]) -> np.ndarray:
        """All against all, summed over a classifier for each box and band."""
        features = np.hstack([self.features(box, band) for box in boxes for band in bands])
        return features @ features.T

    def pairs(self, scores: np.ndarray, targets: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The genuine and the impostor scores, each unordered pair once."""
        chosen = np.triu(np.outer(targets, queries) | np.outer(queries, targets), 1)
        same = np.equal.outer(self.people, self.people)
        return scores[chosen & same], scores[chosen & ~same]

    def across(self, boxes: list[Box], bands: tuple[Band, ...]) -> tuple[np.ndarray, np.ndarray]:
        return self.pairs(self.scores(boxes, bands), self.semesters == TARGETS, self.semesters == QUERIES)


def whole(region: str) -> list[Box]:
    rows, columns = (range(WINDOWS)[part] for part in REGIONS[region])
    return [(rows[0], rows[-1], columns[0], columns[-1])]


def windows(region: str, stride: int = 1) -> list[Box]:
    """With a stride of 2 they do not overlap."""
    rows, columns = (range(WINDOWS)[part][::stride] for part in REGIONS[region])
    return [(row, row, column, column) for row in rows for column in columns]


def _table_1(study: Experiment) -> Iterator[list[str]]:
    methods = {
        "PCA of range": (whole, (RANGE,)),
        "PCA of Log-Gabor": (whole, (ALL_SCALES,)),
        "Spatial fusion": (lambda region: windows(region, 2), (ALL_SCALES,)),
        "Spatial fusion, overlapping": (windows, (ALL_SCALES,)),
        "0.023 cycles a pixel": (whole, (0,)),
        "0.047 cycles a pixel": (whole, (1,)),
        "0.094 cycles a pixel": (whole, (2,)),
        "Frequency fusion": (whole, SCALES),
        "Both fusions": (lambda region: windows(region, 2), SCALES),
        "Both fusions, overlapping (`lgt`)": (windows, SCALES),
    }
    for at, (name, (boxes, bands)) in enumerate(methods.items()):
        found = [(study.across(boxes(region), bands), theirs[at]) for region, theirs in PUBLISHED.values()]
        yield [name, *(percent(rates.true_accept_rate(*pairs), published) for pairs, published in found)]


def _error_map(study: Experiment, band: Band) -> Iterator[list[str]]:
    errors = [rates.equal_error_rate(*study.across([box], (band,))) for box in windows("lgt-all")]
    for row, cells in enumerate(np.reshape(errors, (WINDOWS, WINDOWS)), 1):
        yield [str(row), *map(percent, cells)]


def _expression_rows(study: Experiment) -> Iterator[list[str]]:
    everyone = np.ones(len(study.people), bool)
    lgt, eigenfaces = study.scores(windows("lgt"), SCALES), study.scores(whole("lgt"), (RANGE,))
    trials = {"All against all": (everyone, everyone, 92.31, None)}
    if study.expressions is not None:
        neutral = study.expressions == "neutral"
        trials["Neutral against all"] = neutral, everyone, 95.81, None
        for strength, published in {"neutral": (98.25, 75), "mild": (None, None), "severe": (90.75, 54)}.items():
            trials[f"Neutral against {strength}"] = neutral, study.expressions == strength, *published
    for name, (targets, queries, *published) in trials.items():
        pairs = [study.pairs(scores, targets, queries) for scores in (lgt, eigenfaces)]
        found = [rates.true_accept_rate(genuine, impostor) if len(genuine) else None for genuine, impostor in pairs]
        yield [name, *map(percent, found, published)]
    first = [rates.rank_one(scores, study.people) for scores in (lgt, eigenfaces)]
    yield ["Rank-1, first scan as gallery", *map(percent, first, (92.93, None))]


def run(corpus: Corpus) -> None:
    study = Experiment(corpus)
    genuine, impostor = study.across(whole("lgt"), (RANGE,))
    print("\n## Cook\n\nTrue accepts at 0.1% FMR in %, with the paper's FRGC figure in brackets.")
    print(f"{study.training.sum()} training scans; {len(genuine):,} genuine and {len(impostor):,} impostor pairs.")
    table("Regions and fusion (Table 1)", ["Method", *PUBLISHED], _table_1(study))
    columns = ["Row, from the forehead", *map(str, range(1, WINDOWS + 1))]
    for name, band in {"range (Fig. 3b)": RANGE, "Log-Gabor (Fig. 3c)": ALL_SCALES}.items():
        table(f"EER of each window in %: {name}", columns, _error_map(study, band))
    table("Expressions (section 5.3, Table 2)", ["Pairs", "`lgt`", "Eigenfaces"], _expression_rows(study))
