"""A coarse average face, enough to tell front from back and up from down."""

import numpy as np

CELL_MM = 5.0

# Half of the ICT-FaceKit mean face, as millimetres behind the nose tip, in cells from the midline.
NOSE_ROW = 14
# fmt: off
HALF_FACE = np.array([
    [26, 27, 27, 27, 28, 30, 32, 35, 38, 42, 47],
    [25, 25, 25, 25, 26, 28, 30, 33, 36, 40, 45],
    [24, 24, 24, 24, 25, 26, 28, 31, 34, 38, 43],
    [23, 23, 23, 24, 24, 26, 27, 29, 32, 35, 40],
    [23, 23, 24, 24, 25, 26, 28, 30, 32, 34, 38],
    [24, 24, 25, 26, 27, 29, 31, 32, 33, 35, 38],
    [24, 25, 27, 30, 32, 33, 34, 34, 35, 37, 40],
    [24, 25, 30, 35, 36, 35, 35, 35, 36, 39, 43],
    [21, 23, 31, 36, 38, 37, 34, 35, 38, 43, 46],
    [17, 19, 27, 34, 36, 36, 35, 36, 38, 41, 47],
    [13, 15, 22, 31, 35, 36, 36, 37, 39, 41, 45],
    [ 9, 11, 18, 27, 32, 34, 36, 37, 38, 40, 43],
    [ 5,  7, 14, 24, 30, 33, 34, 36, 37, 39, 41],
    [ 2,  3,  8, 21, 28, 31, 33, 34, 36, 38, 40],
    [ 0,  1,  5, 14, 27, 30, 31, 33, 35, 37, 40],
    [ 0,  1,  5, 11, 28, 29, 30, 32, 34, 37, 40],
    [ 3,  5, 19, 16, 28, 29, 30, 31, 34, 36, 40],
    [13, 15, 19, 23, 26, 28, 30, 31, 34, 37, 41],
    [15, 15, 17, 20, 24, 27, 29, 31, 34, 38, 42],
    [14, 14, 15, 18, 22, 25, 28, 31, 34, 38, 44],
    [12, 13, 14, 17, 20, 24, 27, 31, 35, 39, 45],
    [13, 14, 16, 18, 21, 25, 28, 31, 36, 41, 47],
    [15, 16, 17, 20, 25, 29, 29, 32, 36, 42, 48],
    [14, 14, 16, 19, 23, 27, 31, 34, 38, 43, 50],
    [17, 17, 18, 21, 24, 28, 32, 35, 39, 45, 53],
], np.float32)
# fmt: on

DEPTH_MM = np.hstack([HALF_FACE[:, :0:-1], HALF_FACE])
_rows, _columns = np.indices(DEPTH_MM.shape)
# Both (n, 3), with x right, y down, z away and the nose tip at 0.
POINTS_MM = np.stack(
    [(_columns - HALF_FACE.shape[1] + 1) * CELL_MM, (_rows - NOSE_ROW) * CELL_MM, DEPTH_MM], axis=-1
).reshape(-1, 3)
_slopes = np.stack([*np.gradient(DEPTH_MM, CELL_MM)[::-1], -np.ones_like(DEPTH_MM)], axis=-1).reshape(-1, 3)
NORMALS = _slopes / np.linalg.norm(_slopes, axis=1, keepdims=True)
