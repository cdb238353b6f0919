"""Ekenel's experiments (section IV): rank-1 of Spring 2004 against two scans a person from Spring 2003."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks.studies import bases, rivals
from benchmarks.studies.corpus import QUERIES, TRAINING, Corpus, registration
from benchmarks.studies.rivals import Split
from benchmarks.studies.tables import interval, percent, table
from kiosk.evaluation.intervals import draw_people, share
from kiosk.evaluation.rates import ranks
from kiosk.face.landmarks import NAMES
from kiosk.face.pose import Pose
from kiosk.matching.papers.ekenel import IMAGE, SMOOTHING_MM
from kiosk.matching.papers.mapping import Mapping, closest_point, ray_casting, thin_plate_spline
from kiosk.matching.papers.relief import Relief
from kiosk.matching.papers.rigid import align
from kiosk.training.papers.fit import base_face

TRUE, AUTOMATIC, FROM_ICP, ICP = "true", "automatic", "automatic, started from ICP alone", "ICP alone"
_MOUTH = {"mouth_middle", "mouth_left", "mouth_right"}
# The paper names only its sets of 11 and 10.
LEFT_OUT = {
    11: set(),
    10: {"mouth_middle"},
    9: {"mouth_middle", "chin"},
    8: _MOUTH,
    7: _MOUTH | {"chin"},
}
Method = Callable[[Split], np.ndarray]


class Experiment:
    def __init__(self, corpus: Corpus) -> None:
        people, later = corpus.people, corpus.semesters == QUERIES
        early = [np.flatnonzero((people == one) & (corpus.semesters == TRAINING)) for one in np.unique(people[later])]
        gallery = np.concatenate([scans[:2] for scans in early if len(scans) >= 2])
        probes = np.flatnonzero(later & np.isin(people, people[gallery]))
        scans = np.concatenate([gallery, probes])
        used = scans[corpus.found[scans]]
        self.size = f"{len(gallery)} gallery scans of {len(gallery) // 2} people, {len(probes)} probes"
        self._probes, self._found = people[probes], corpus.found[probes]
        self._split = Split(np.empty(0), people[used], np.isin(used, gallery))
        automatic = [corpus.reliefs[at] for at in used]
        self._reliefs = {AUTOMATIC: automatic, ICP: automatic, FROM_ICP: [*map(_started_from_icp, automatic)]}
        if corpus.landmarks_mm and all(corpus.landmarks_mm[at] is not None for at in used):
            self._reliefs[TRUE] = [replace(corpus.reliefs[at], landmarks_mm=corpus.landmarks_mm[at]) for at in used]
        self.best = TRUE if TRUE in self._reliefs else AUTOMATIC
        self._base, self._images = cache(self._base), cache(self._images)

    def _base(self, source: str) -> tuple[np.ndarray, np.ndarray]:
        landmarks_mm, depth_mm = base_face([self._reliefs[source][at] for at in np.flatnonzero(self._split.enrolled)])
        return landmarks_mm, IMAGE.points(depth_mm)

    def _images(self, source: str, count: int, mapping: Mapping) -> np.ndarray:
        mean, base = self._base(source)
        kept = [at for at, name in enumerate(NAMES) if name not in LEFT_OUT[count]]

        def image(relief: Relief) -> np.ndarray:
            if source == ICP:
                warp = align(relief, registration.skin.mean_mm).to_face
            else:
                warp = thin_plate_spline(relief.landmarks_mm[kept], mean[kept])
            return mapping(relief.smoothed(SMOOTHING_MM), warp, base)

        return np.array([image(relief) for relief in self._reliefs[source]])

    def point_model(self, source: str, split: Split) -> np.ndarray:
        """As in Hutton's model, corresponding points go back to the face's own shape, and are then aligned rigidly."""
        mean, base = self._base(source)
        shapes = []
        for relief, image in zip(self._reliefs[source], split.values, strict=True):
            points = thin_plate_spline(mean[:10], relief.landmarks_mm[:10])(IMAGE.points(image).reshape(-1, 3))
            shapes.append(Pose.between(base.reshape(-1, 3), points).to_face(points))
        return rivals.principal_components(split.of(np.array(shapes, np.float32)))

    def hits(self, method: Method, source: str, count: int = 10, mapping: Mapping = ray_casting) -> np.ndarray:
        split = self._split.of(self._images(source, count, mapping))
        hits = np.zeros(len(self._probes), bool)
        hits[self._found] = ranks(method(split), self._probes[self._found], split.owners) == 1
        return hits

    def rank_1(self, method: Method, source: str, count: int = 10, mapping: Mapping = ray_casting) -> float | None:
        return self.hits(method, source, count, mapping).mean() if source in self._reliefs else None

    def interval(self, source: str) -> str:
        if source not in self._reliefs:
            return "–"
        owners = np.unique(self._probes, return_inverse=True)[1]
        rate = share(
            self.hits(rivals.local_dct, source), owners, draw_people(owners.max() + 1, np.random.default_rng(0))
        )
        return interval(rate)


def _started_from_icp(relief: Relief) -> Relief:
    """The paper's own first guess: the base face's landmarks, after a nose-tip start and ICP."""
    guess = align(relief, registration.skin.mean_mm).to_camera(registration.skin.landmarks_mm)
    return registration.refined(replace(relief, landmarks_mm=guess))


def _dct(dropped: int, kept: int) -> Method:
    return lambda split: rivals.nearest(split.of(bases.unit(bases.dct(split.values, dropped, kept))))


def _basis_rows(study: Experiment) -> Iterator[list[str]]:
    # Whether the paper scales each to unit norm, as far as it says, and its result.
    transforms = {
        "DCT": (lambda split: bases.dct(split.values), True, 95.5),
        "KLT": (lambda split: bases.klt(split.values, split.enrolled), False, 84.0),
        "Walsh–Hadamard": (lambda split: bases.walsh_hadamard(split.values), True, 92.4),
        "Fourier": (lambda split: bases.fourier(split.values), False, 80.6),
        "Wavelet": (lambda split: bases.wavelet(split.values), False, 74.5),
        "Holistic DCT": (lambda split: bases.holistic_dct(split.values), True, 84.0),
    }

    def method(transform: Callable, scaled: bool, split: Split) -> np.ndarray:
        return rivals.nearest(split.of(bases.unit(transform(split)) if scaled else transform(split)))

    for name, (transform, is_scaled, published) in transforms.items():
        rates = {scaled: study.rank_1(partial(method, transform, scaled), study.best) for scaled in (True, False)}
        yield [name, *(percent(rate, published if scaled == is_scaled else None) for scaled, rate in rates.items())]


def _method_rows(study: Experiment) -> Iterator[list[str]]:
    methods = {
        "Local DCT": (rivals.local_dct, 95.5, 93.1),
        "Local DCT + SVM": (rivals.svm, 90.0, 89.0),
        "LBP": (rivals.lbp, 91.7, 90.5),
        "Eigenfaces": (rivals.principal_components, 88.6, 86.5),
        "LDA": (rivals.lda, 92.4, 88.5),
        "Bayesian": (rivals.bayesian, 94.9, 89.7),
        "Point-set difference": (rivals.nearest, 81.4, 80.6),  # points on one ray differ in depth alone
        "PDM": (None, 87.6, 84.7),
    }
    for name, (method, *published) in methods.items():
        rates = [study.rank_1(method or partial(study.point_model, source), source) for source in (TRUE, AUTOMATIC)]
        yield [name, *map(percent, rates, published)]


def run(corpus: Corpus) -> None:
    study = Experiment(corpus)
    best = study.best
    print(f"\n## Ekenel\n\nRank-1 in %, with the paper's FRGC figure in brackets. {study.size}.")
    print(f"Landmarks are {best} unless a table says otherwise.")

    counts = 2, 3, 5, 7, 10, 15, 20, 30
    rates = [percent(study.rank_1(_dct(1, count), best, 11)) for count in counts]
    table("Feature count (Fig. 5)", ["Coefficients a block", *map(str, counts)], [["DCT-1", *rates]])

    sources = {"11 true landmarks": TRUE, "11 automatic landmarks": AUTOMATIC, ICP: ICP}
    rows = ([name, *(percent(study.rank_1(_dct(n, 10), by, 11)) for n in range(7))] for name, by in sources.items())
    table("Coefficients dropped (Fig. 6)", ["Registration", *(f"DCT-{n}" for n in range(7))], rows)

    mappings = {"Ray casting": ray_casting, "Closest point": closest_point}
    rows = (
        [name, *(percent(study.rank_1(rivals.local_dct, best, count, mapping)) for count in LEFT_OUT)]
        for name, mapping in mappings.items()
    )
    table("Landmark sets and mapping (Fig. 7)", ["Landmarks", *map(str, LEFT_OUT)], rows)

    published = {TRUE: 95.5, AUTOMATIC: 93.1, FROM_ICP: None, ICP: 92.7}
    rows = ([by, percent(study.rank_1(rivals.local_dct, by), at), study.interval(by)] for by, at in published.items())
    table("Registration (Table I)", ["Landmarks", "Rank-1", "95% interval"], rows)

    table("Bases, local and holistic (Tables II, III)", ["Basis", "Unit norm", "Unscaled"], _basis_rows(study))
    table("Other methods (Table IV)", ["Method", "True landmarks", "Automatic landmarks"], _method_rows(study))
