"""Lay a face flat on a small grid, so that each cell shows the same spot whatever the pose and expression."""

from typing import cast

import cv2
import numpy as np

from mien.face import points
from mien.support.arrays import Bools, Floats, Pixels

SIDE = 36
SAMPLED_SIDE = 48

# Positions are in face heights, from the top of the forehead. These are the midline and the right half.
_HALF_SHAPE = {
    10: (0.0, 0.0), 168: (0.0, 0.29), 4: (0.0, 0.51), 2: (0.0, 0.6), 0: (0.0, 0.68), 17: (0.0, 0.8),
    152: (0.0, 1.0), 33: (-0.27, 0.33), 133: (-0.11, 0.34), 105: (-0.25, 0.18), 107: (-0.09, 0.19),
    98: (-0.1, 0.59), 61: (-0.16, 0.73), 54: (-0.36, 0.12), 162: (-0.41, 0.28), 234: (-0.41, 0.46),
    132: (-0.39, 0.65), 172: (-0.33, 0.82), 149: (-0.18, 0.95),
}  # fmt: skip
_SHAPE = _HALF_SHAPE | {int(points.MIRROR[point]): (-x, y) for point, (x, y) in _HALF_SHAPE.items()}
_ANCHORS = np.array(list(_SHAPE))

X, Y = np.meshgrid(np.linspace(-0.54, 0.54, SIDE), np.linspace(0.04, 1.12, SIDE))
"""Each cell's position."""


def _spline_weights() -> Floats:
    """Each cell as a weighted sum of the anchors, by a thin-plate spline."""
    anchors = np.array(list(_SHAPE.values()))

    def basis(places: Floats) -> Floats:
        squares = ((places[:, None] - anchors) ** 2).sum(axis=2)
        return np.column_stack([squares * np.log(squares + 1e-12), np.ones(len(places)), places])

    count, at_anchors = len(anchors), basis(anchors)
    system = np.vstack([at_anchors, np.column_stack([at_anchors[:, count:].T, np.zeros((3, 3))])])
    at_pixels = basis(np.column_stack([X.ravel(), Y.ravel()]))
    return np.asarray(at_pixels @ np.linalg.inv(system)[:, :count], np.float32)


_WEIGHTS = _spline_weights().T.copy()


def flatten(patch: Pixels, landmarks: Floats) -> tuple[Pixels, Floats]:
    """The face and a rim around it, given the mesh network's patch and the mesh in its pixels.

    Also gives where each cell was taken from, (2, SIDE, SIDE), in a patch of ``SAMPLED_SIDE`` pixels.
    """
    scale = SAMPLED_SIDE / len(patch)
    while len(patch) > SAMPLED_SIDE:
        patch = cast(Pixels, cv2.resize(patch, None, fx=0.5, fy=0.5))
    cells = ((landmarks[_ANCHORS, :2].T * scale - 0.5) @ _WEIGHTS).reshape(2, SIDE, SIDE)
    colours = cv2.remap(patch, cells[0], cells[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cast(Pixels, colours), cells


def stretch(cells: Floats) -> Floats:
    """Each cell's area in the patch: about 1 when it faces the camera, 0 or less when turned out of sight."""
    (x_across, y_across), (x_down, y_down) = (
        [cv2.Sobel(axis, -1, *order, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE) for axis in cells]
        for order in ((1, 0), (0, 1))
    )
    return np.asarray(x_across * y_down - x_down * y_across)


def oval(x: float, y: float, half_width: float, half_height: float) -> Bools:
    """The cells inside an ellipse, or inside its mirror image."""
    return np.asarray(((np.abs(X) - x) / half_width) ** 2 + ((Y - y) / half_height) ** 2 < 1)
