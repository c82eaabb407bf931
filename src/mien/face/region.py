"""A tilted square of the picture: what a network is shown."""

import math
from typing import NamedTuple

import numpy as np

from mien.support.arrays import Floats

OTHER_WAYS_UP = (2, 1, -1)
"""In quarter turns."""


class Region(NamedTuple):
    """Its centre and side in pixels, and its clockwise tilt in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def to_picture(self, pixels: int) -> Floats:
        """The map from a patch of this many pixels a side to the picture."""
        cos, sin = math.cos(self.angle) * self.side, math.sin(self.angle) * self.side
        return np.array(
            [
                [cos / pixels, -sin / pixels, self.x - (cos - sin) / 2],
                [sin / pixels, cos / pixels, self.y - (sin + cos) / 2],
                [0, 0, 1],
            ]
        )

    def turned(self, quarters: int) -> Region:
        """This region after some clockwise quarter turns."""
        return self._replace(angle=self.angle + quarters * math.pi / 2)

    def distance(self, other: Region) -> float:
        """How far apart the centres are, in sides of the larger region."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def mismatch(self, other: Region) -> float:
        """About how far the face's features move between the two regions, in sides."""
        turn = math.remainder(self.angle - other.angle, math.tau)
        return self.distance(other) + 0.4 * abs(math.log(self.side / other.side)) + 0.25 * abs(turn)
