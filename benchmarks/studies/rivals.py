"""The methods of Ekenel's Table IV. Each learns from the gallery alone, and scores (probes, gallery)."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist
from skimage.feature import local_binary_pattern
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances
from sklearn.svm import SVC

from benchmarks.studies import bases

COMPONENTS = 100
SOFTNESS = 0.2  # Zhao's power of the eigenvalues, as in the CSU system
LBP_PATTERNS = 59


@dataclass(frozen=True, eq=False)
class Split:
    """One row of `values` a scan: an image, or features."""

    values: np.ndarray
    people: np.ndarray
    enrolled: np.ndarray

    def of(self, values: np.ndarray) -> "Split":
        return replace(self, values=values)

    @property
    def flat(self) -> np.ndarray:
        return self.values.reshape(len(self.values), -1)

    @property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The probes and the gallery, as vectors."""
        return self.flat[~self.enrolled], self.flat[self.enrolled]

    @property
    def owners(self) -> np.ndarray:
        return self.people[self.enrolled]


def nearest(split: Split) -> np.ndarray:
    return -cdist(*split.sides, "cityblock")


def _reduced(split: Split, components: int) -> Split:
    pca = PCA(min(components, len(split.owners) - 1), svd_solver="full")
    return split.of(pca.fit(split.sides[1]).transform(split.flat))


def local_dct(split: Split) -> np.ndarray:
    return nearest(split.of(bases.unit(bases.dct(split.values))))


def svm(split: Split) -> np.ndarray:
    probes, gallery = split.of(bases.unit(bases.dct(split.values))).sides
    return np.equal.outer(SVC(C=100).fit(gallery, split.owners).predict(probes), split.owners).astype(float)


def lbp(split: Split) -> np.ndarray:
    """Histograms of uniform (8, 2) patterns in each block, compared by χ²."""
    microns = np.rint(1000 * split.values).astype(int)
    codes = np.array([local_binary_pattern(image, 8, 2, "nri_uniform") for image in microns], int)
    counts = [[np.bincount(block.ravel(), minlength=LBP_PATTERNS) for block in image] for image in bases.blocks(codes)]
    return additive_chi2_kernel(*split.of(np.array(counts, np.float32)).sides)


def principal_components(split: Split) -> np.ndarray:
    """Eigenfaces on depth images, and the point distribution model on corresponding points."""
    return nearest(_reduced(split, COMPONENTS))


def lda(split: Split) -> np.ndarray:
    """After PCA to half the within-person degrees of freedom, which keeps their scatter well conditioned."""
    reduced = _reduced(split, (len(split.owners) - len(set(split.owners))) // 2)
    model = LinearDiscriminantAnalysis().fit(reduced.sides[1], split.owners)
    weighted = model.transform(reduced.flat) * model.explained_variance_ratio_ ** (SOFTNESS / 2)
    return -euclidean_distances(*split.of(weighted).sides)


def bayesian(split: Split) -> np.ndarray:
    """Moghaddam's likelihood of a difference within one person: distance in its subspace, plus distance from it."""
    gallery, owners = split.sides[1], split.owners
    within = np.array(
        [gallery[a] - gallery[b] for a, b in combinations(range(len(owners)), 2) if owners[a] == owners[b]]
    )
    pca = PCA(min(COMPONENTS, len(within) - 1), svd_solver="full").fit(np.concatenate([within, -within]))
    inside = pca.transform(split.flat)
    outside = split.flat - pca.inverse_transform(inside)
    whitened = np.hstack([inside / np.sqrt(pca.explained_variance_), outside / np.sqrt(pca.noise_variance_)])
    return -euclidean_distances(*split.of(whitened.astype(float)).sides)
