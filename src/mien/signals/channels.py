"""The channels that describe a clip. To add one, add an entry to `CHANNELS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mien.face.openface import UNITS
from mien.face.track import FrontEnd, Track
from mien.signals.geometry import EDGES, IS_UPPER_EDGE, MIRRORED_EDGES, edge_lengths, head_travel, steady_pose
from mien.signals.texture import IS_UPPER_FEATURE, MIRRORED_FEATURES, gradient_histograms
from mien.support.arrays import Bools, Floats, Ints

Statistic = Literal["level", "spread", "speed", "acceleration"]
Weights = Mapping[Statistic, tuple[float, float]]
"""For each statistic that is used: how much it counts, and how much it varies in ordinary video."""


@dataclass(frozen=True, eq=False)
class Channel:
    """Some numbers for each frame.

    Attributes
    ----------
    words : (str, str)
        What an explanation calls its level, and its movement.
    needs : str
        The array of a track that it is measured from.
    partners : (width,), optional
        Each number's partner on the other side of the face.
    is_upper : (width,), optional
        Which numbers are of the eyes and brows, not the mouth. With it, detection uses the channel too.
    is_fraction : bool
        Whether its numbers run from 0 to 1, so that a byte can hold each in the cache.
    """

    name: str
    words: tuple[str, str]
    width: int
    needs: Literal["landmarks", "pose", "crops", "units"]
    compute: Callable[[Floats], Floats]
    in_clips: Weights
    partners: Ints | None = None
    is_upper: Bools | None = None
    is_fraction: bool = False

    def measure(self, track: Track) -> Floats:
        """Frames × width. NaN if a table lacks its columns."""
        source = getattr(track, self.needs)
        if not source.shape[1]:
            return np.full((len(track), self.width), np.nan, np.float32)
        return self.compute(source)


CHANNELS = (
    Channel(
        "shape",
        ("face shape", "face movement"),
        len(EDGES),
        "landmarks",
        edge_lengths,
        {"level": (1.0, 0.03), "spread": (0.5, 0.025), "speed": (1.0, 0.018), "acceleration": (0.6, 0.022)},
        MIRRORED_EDGES,
        IS_UPPER_EDGE,
    ),
    Channel(
        "pose",
        ("head pose", "head movement"),
        3,
        "pose",
        steady_pose,
        {"level": (0.4, 0.05), "spread": (0.7, 0.04), "speed": (0.7, 0.02), "acceleration": (0.7, 0.018)},
    ),
    Channel(
        "travel",
        ("head pose", "head movement"),
        3,
        "landmarks",
        head_travel,
        {"spread": (0.7, 0.04), "speed": (0.7, 0.02), "acceleration": (0.7, 0.018)},
    ),
    Channel(
        "texture",
        ("skin and mouth texture", "changing texture"),
        len(MIRRORED_FEATURES),
        "crops",
        gradient_histograms,
        {"level": (1.3, 0.025), "spread": (1.0, 0.03)},
        MIRRORED_FEATURES,
        IS_UPPER_FEATURE,
        is_fraction=True,
    ),
    Channel(
        "units",
        ("action units", "changing action units"),
        len(UNITS),
        "units",
        np.asarray,
        {"level": (0.7, 0.25), "spread": (0.7, 0.18)},
    ),
)


def channels_of(front_end: FrontEnd) -> list[Channel]:
    """The channels that a front end can have."""
    lacking = "crops" if front_end == "openface" else "units"
    return [channel for channel in CHANNELS if channel.needs != lacking]
