"""Cut the aligned grey face out of a picture."""

from typing import cast

import cv2
import numpy as np

from mien.face import points
from mien.support.arrays import Floats, Pixels

CROP_SIDE = 64

# Where stable points of the midline and the person's right half lie in the crop, as fractions of its side.
_HALF_TEMPLATE = {
    168: (0.5, 0.25),
    6: (0.5, 0.305),
    197: (0.5, 0.355),
    2: (0.5, 0.575),
    33: (0.17, 0.272),
    133: (0.372, 0.285),
    98: (0.366, 0.548),
}
_ANCHORS = np.concatenate([list(_HALF_TEMPLATE), points.MIRROR[list(_HALF_TEMPLATE)]])
_TEMPLATE = np.array([*_HALF_TEMPLATE.values(), *((1 - x, y) for x, y in _HALF_TEMPLATE.values())])
_FIT = np.linalg.pinv(np.column_stack([_TEMPLATE, np.ones(len(_TEMPLATE))]))


def crop_to_picture(landmarks: Floats) -> Floats:
    """The map from the unit square to the face, from brows to chin."""
    to_picture = np.eye(3)
    to_picture[:2] = (_FIT @ landmarks[_ANCHORS, :2]).T
    return to_picture


def aligned_crop(grey: Pixels, landmarks: Floats) -> Pixels:
    """The face from brows to chin, 64×64, given a grey picture and the mesh in its pixels.

    The map is affine, so a squeezed picture gives the same crop. Sampling twice as finely and then
    averaging antialiases a face of up to about 200 pixels, which the mesh network's input is.
    """
    fine = 2 * CROP_SIDE
    to_picture = crop_to_picture(landmarks)[:2] / (fine, fine, 1)
    to_picture[:, 2] += to_picture @ (0.5, 0.5, 0) - 0.5  # OpenCV puts pixel centres at whole numbers.
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(grey, to_picture, (fine, fine), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cast(Pixels, cv2.resize(large, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA))


def crop_bounds(landmarks: Floats) -> Floats:
    """The least and the greatest x and y of a mesh's `aligned_crop`, as rows."""
    *sides, corner = _FIT @ landmarks[_ANCHORS, :2]
    return np.array([corner + np.minimum(sides, 0).sum(axis=0), corner + np.maximum(sides, 0).sum(axis=0)])


def in_crop(landmarks: Floats) -> Floats:
    """Where a mesh's points lie in its `aligned_crop`, in pixels."""
    *linear, shift = _FIT @ landmarks[_ANCHORS, :2]
    return np.asarray(CROP_SIDE * (landmarks[:, :2] - shift) @ np.linalg.inv(linear) - 0.5)


def face_mask(landmarks: Floats) -> Floats:
    """1 on the face in a mesh's crop, falling to 0 just inside its outline."""
    outline = cv2.convexHull(in_crop(landmarks).round().astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros((CROP_SIDE, CROP_SIDE), np.uint8), outline, (1,))
    return np.asarray(np.clip(cv2.distanceTransform(inside, cv2.DIST_L2, 3) / 3 - 1, 0, 1))
