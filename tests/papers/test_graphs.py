"""Each ONNX graph against the paper's recipe, computed with SciPy and none of the code that builds the graph."""

import numpy as np
import onnx
import pytest
from scipy import fft, linalg, ndimage
from scipy.spatial.distance import cityblock, cosine

from kiosk.graphs import Graph, ModelFolder
from kiosk.matching import papers
from kiosk.training.papers.graphs import dct_graph, lgt_graph
from kiosk.training.papers.subspaces import fit_subspaces, magnitudes

ZIGZAG = [
    (0, 0),
    (0, 1),
    (1, 0),
    (2, 0),
    (1, 1),
    (0, 2),
    (0, 3),
    (1, 2),
    (2, 1),
    (3, 0),
    (4, 0),
    (3, 1),
    (2, 2),
    (1, 3),
]


def surfaces(count, side, seed):
    noise = np.random.default_rng(seed).normal(size=(count, side, side))
    return (40 + 60 * ndimage.gaussian_filter(noise, (0, 2, 2))).astype(np.float32)


def block_dct(image):
    features = []
    for top, left in 8 * np.array(list(np.ndindex(8, 8))):
        coefficients = fft.dctn(image[top : top + 8, left : left + 8].astype(float), norm="ortho")
        kept = np.array([coefficients[place] for place in ZIGZAG[4:]])
        features.extend(kept / linalg.norm(kept))
    return np.array(features)


def subregions(image):
    """(7, 7, 3, values): every fourth magnitude of six orientations, in windows of 32 pixels that overlap by half."""
    frequency = fft.fftfreq(128) + 1j * fft.fftfreq(128)[:, None]
    spectrum = fft.fft2(image.astype(float))
    spectrum[0, 0], frequency[0, 0] = 0, 1
    responses = np.empty((3, 6, 128, 128))
    for scale, orientation in np.ndindex(3, 6):
        radial = np.log(abs(frequency) / (0.0234375 * 2**scale)) / np.log(0.55)
        angular = np.angle(frequency * np.exp(-1j * np.radians(30 * orientation))) / np.radians(25)
        responses[scale, orientation] = abs(fft.ifft2(spectrum * np.exp(-(radial**2 + angular**2) / 2)))
    corners = 16 * np.array(list(np.ndindex(7, 7)))
    return np.reshape([responses[..., y : y + 32 : 4, x : x + 32 : 4] for y, x in corners], (7, 7, 3, -1))


def test_the_shipped_dct_graph_is_the_one_that_training_builds():
    shipped, built = onnx.load_from_string(ModelFolder().read("dct.onnx")), onnx.load_from_string(dct_graph())
    assert shipped.graph.node == built.graph.node
    np.testing.assert_allclose(
        *(onnx.numpy_helper.to_array(one.graph.initializer[0]) for one in (shipped, built)), atol=1e-7
    )


def test_dct_features_and_scores_are_ekenels():
    matcher, images = papers.load("dct", ModelFolder()), surfaces(2, 64, 0)
    found, expected = np.array([matcher.features(image) for image in images]), [block_dct(image) for image in images]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert matcher.scores(found[:1], found[1:])[0, 0] == pytest.approx(-cityblock(*expected), abs=0.01)


def test_a_block_with_no_shape_gives_finite_features():
    assert np.isfinite(papers.load("dct", ModelFolder()).features(np.zeros((64, 64), np.float32))).all()


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [("lgt", range(1, 6), range(1, 6)), ("lgt-all", range(7), range(7)), ("lgt-nose-eye", range(1, 4), range(2, 5))],
)
def test_the_shipped_lgt_graph_sums_cosines_over_its_regions(name, rows, columns):
    graph = onnx.load_from_string(ModelFolder().read("lgt.onnx")).graph
    learned = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    assert learned["packed_directions"].shape == (147, 384, 100)
    images = surfaces(2, 128, 1)
    a, b = (
        (subregions(image).reshape(147, 1, -1) - learned["means"]) @ learned["packed_directions"] * learned["gains"]
        for image in images
    )
    chosen = [21 * row + 3 * column + scale for row in rows for column in columns for scale in range(3)]
    matcher = papers.load(name, ModelFolder())
    found = np.array([matcher.features(image) for image in images])
    np.testing.assert_allclose(found[0].reshape(-1, 100), [a[at, 0] / linalg.norm(a[at]) for at in chosen], atol=1e-4)
    expected = sum(1 - cosine(a[at, 0], b[at, 0]) for at in chosen)
    assert matcher.scores(found[:1], found[1:])[0, 0] == pytest.approx(expected, abs=0.01)


def test_a_fitted_lgt_graph_gives_the_mahalanobis_cosine_of_scipys_pca():
    *training, a, b = surfaces(26, 128, 2)
    graph = Graph(lgt_graph(fit_subspaces([magnitudes(image) for image in training], 8)))
    found = (graph(a)[0] * graph(b)[0]).sum(axis=-1)
    examples, first, second = np.array([subregions(image) for image in training]), subregions(a), subregions(b)
    for place in np.ndindex(7, 7, 3):
        mean = examples[:, *place].mean(axis=0)
        _, spreads, axes = linalg.svd(examples[:, *place] - mean, full_matrices=False)
        m, n = (axes[:8] @ (values[place] - mean) / spreads[:8] for values in (first, second))
        assert found[place] == pytest.approx(1 - cosine(m, n), abs=0.03)  # the graph stores directions in 8 bits
