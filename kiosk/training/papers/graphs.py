"""Both papers' features as ONNX graphs."""

import numpy as np
import onnx
import onnx.parser

from kiosk.training.papers.bases import block_dct_basis, log_gabor_bank
from kiosk.training.papers.subspaces import DECIMATION, Subspaces, window_indices

DROPPED, KEPT = 4, 10  # Ekenel's DCT-4

_DCT = """
dct (float[N, 1, 64, 64] depth) => (float[N, 640] features) {
    coefficients = Conv <strides = [8, 8]> (depth, basis)
    by_block = Transpose <perm = [0, 2, 3, 1]> (coefficients)
    unit = LpNormalization <axis = -1, p = 2> (by_block)
    features = Flatten (unit)
}
"""

# Adding up the tiles of a spectrum gives the spectrum of every fourth pixel, so the inverse transforms are small.
_LGT = """
lgt (float[128, 128] depth) => (float[7, 7, 3, COMPONENTS] features) {
    real = Reshape (depth, as_signal)
    along_rows = DFT <axis = 2> (real)
    spectrum = DFT <axis = 1> (along_rows)
    filtered = Mul (spectrum, bank)
    tiles = Reshape (filtered, as_tiles)
    folded = ReduceMean <axes = [1, 3], keepdims = 0> (tiles)
    down_columns = DFT <axis = 1, inverse = 1> (folded)
    responses = DFT <axis = 2, inverse = 1> (down_columns)
    magnitudes = ReduceL2 <axes = [3], keepdims = 0> (responses)
    flat = Reshape (magnitudes, as_list)
    subregions = Gather (flat, windows)
    centred = Sub (subregions, means)
    directions = Cast <to = 1> (packed_directions)
    projected = MatMul (centred, directions)
    whitened = Mul (projected, gains)
    unit = LpNormalization <axis = -1, p = 2> (whitened)
    features = Reshape (unit, as_windows)
}
"""


def _serialise(text: str, **constants: np.ndarray) -> bytes:
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in constants.items())
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def dct_graph() -> bytes:
    return _serialise(_DCT, basis=block_dct_basis()[DROPPED : DROPPED + KEPT, None].astype(np.float32))


def lgt_graph(subspaces: Subspaces) -> bytes:
    bank = log_gabor_bank((128, 128))
    side = 128 // DECIMATION
    return _serialise(
        _LGT,
        as_signal=np.array([1, 128, 128, 1]),
        bank=bank.reshape(-1, 128, 128, 1).astype(np.float32),
        as_tiles=np.array([-1, DECIMATION, side, DECIMATION, side, 2]),
        as_list=np.array([-1]),
        windows=window_indices()[:, None].astype(np.int32),
        means=subspaces.means[:, None],
        packed_directions=subspaces.directions,
        gains=subspaces.gains[:, None],
        as_windows=np.array([7, 7, 3, -1]),
    )
