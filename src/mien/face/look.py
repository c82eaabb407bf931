"""How a face looks in one frame, and which of its parts no bare face would show so."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from mien.face.mesh import Mesh
from mien.face.skin import SIDE, X, Y, oval, stretch
from mien.support.arrays import Bools, Floats

# A bare eye or mouth has at least this share of the detail that the most detailed one has.
LEAST_DETAIL = 0.12
# Some of it is nearly as red as the cheeks, whatever the skin's colour.
MOST_PALLOR = 0.35
# A part that was covered must do better by this factor, so that a near thing does not flicker.
LEEWAY = 1.4

LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 12)
_OPPONENT = np.array([[0.3, 0.55, 0.15], [2, -2, 0], [0, 1.2, -1.2]], np.float32)
# The cells nearest to the middle of each eye and of the lips, (cells, 3).
_FEATURES = np.column_stack(
    [
        np.argsort(np.hypot(X - x, 1.5 * (Y - y)), axis=None)[:28]
        for x, y in ((-0.19, 0.33), (0.19, 0.33), (0, 0.74))
    ]
)
_CHEEKS_AND_NOSE = np.flatnonzero(oval(0.2, 0.48, 0.13, 0.05) | oval(0, 0.33, 0.06, 0.2))


class Look(NamedTuple):
    """A flattened face's colours and cell areas, the head's pitch and yaw, and the mesh's presence.

    The colours are brightness, redness and yellowness as logarithms, so a change of light only adds to them.
    """

    colours: Floats
    stretch: Floats
    pose: Floats
    presence: float

    @classmethod
    def of(cls, mesh: Mesh, pose: Floats) -> Look:
        pixels, cells = mesh.flat
        colours = cast(Floats, cv2.transform(cv2.LUT(pixels, LOGARITHM), _OPPONENT))
        return cls(colours, stretch(cells), pose[:2], max(mesh.presence, 1))

    def plainly_covered(self, were: Bools) -> Bools:
        """For the eyes and for the mouth, whether a feature is blank or has no colour of flesh."""
        leeway = np.where(were[[0, 0, 1]], LEEWAY, 1)
        colours = self.colours.reshape(-1, 3)
        features, below = colours.take(_FEATURES, axis=0), colours[:, 0].take(_FEATURES + SIDE)
        details = median(np.abs(features[..., 0] - below))
        pallors = median(colours[:, 1].take(_CHEEKS_AND_NOSE)) - features[..., 1].max(axis=0)
        right, left, mouth = (details <= LEAST_DETAIL * leeway * details.max()) | (
            leeway * pallors > MOST_PALLOR
        )
        return np.array([right or left, mouth])


def median(values: Floats) -> Floats:
    """Along the first axis. For so few values, several times as quick as NumPy's."""
    ordered = values.copy()
    ordered.sort(axis=0)
    return cast(Floats, ordered[len(values) // 2])
