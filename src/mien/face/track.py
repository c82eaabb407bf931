"""One face over time: what every front end gives and every recipe takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mien.support.arrays import Bools, Floats, Ints, Pixels

FrontEnd = Literal["mesh", "openface", "viola-jones"]
FaceChoice = int | Literal["left", "right"] | None
# The parts of a face that can be covered apart: the eyes with the brows, and the mouth.
Part = Literal["eyes", "mouth"]
PARTS: tuple[Part, ...] = ("eyes", "mouth")


@dataclass(frozen=True)
class Track:
    """One row per analysed frame. Where no part is ``seen``, only ``times`` has a meaning.

    An array that a front end does not measure has size zero on its second axis.

    Attributes
    ----------
    times : (frames,)
        Seconds as a player shows them, increasing.
    seen : (frames, parts)
        For each of `PARTS`, false while it is covered or the face is absent or turned away.
    landmarks : (frames, points, 3)
        Pixels of the upright picture: x to the right, y down, z away (0 for OpenFace).
    pose : (frames, 3)
        Pitch, yaw and roll in radians, with OpenFace's signs.
    crops : (frames, side, side)
        The aligned face in grey.
    units : (frames, units)
        OpenFace's action-unit intensities, 0 to 5.
    """

    front_end: FrontEnd
    times: Floats
    seen: Bools
    landmarks: Floats
    pose: Floats
    crops: Pixels
    units: Floats

    def __len__(self) -> int:
        return len(self.times)

    @property
    def visible(self) -> Bools:
        """The frames in which the whole face is seen."""
        return np.asarray(self.seen.all(axis=1))

    @property
    def present(self) -> Bools:
        """The frames in which some part of it is."""
        return np.asarray(self.seen.any(axis=1))

    def where_seen(self, part: Part | None, values: Floats) -> Floats:
        """Frames × columns, with NaN where a part is unseen. None is any part."""
        is_seen = self.present if part is None else self.seen[:, PARTS.index(part)]
        return values if is_seen.all() else np.where(is_seen[:, None], values, np.nan)

    def arrays(self) -> dict[str, np.ndarray]:
        """Every per-frame array, by name."""
        return {name: array for name, array in vars(self).items() if name != "front_end"}

    def boxes(self) -> Floats:
        """The landmarks' left, top, right and bottom in each frame."""
        x, y = self.landmarks[..., 0], self.landmarks[..., 1]
        return np.column_stack([x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)])

    def take(self, frames: slice | Ints | Bools) -> Track:
        """The track at some of its frames."""
        return Track(self.front_end, *(array[frames] for array in self.arrays().values()))

    def take_shared(self, is_wanted: Bools) -> Track:
        """As `take`, but an unbroken stretch shares this track's arrays, so it must only be read."""
        frames = np.flatnonzero(is_wanted)
        if len(frames) and frames[-1] - frames[0] == len(frames) - 1:
            return self.take(slice(frames[0], frames[-1] + 1))
        return self.take(frames)


def all_parts(visible: Bools) -> Bools:
    """``seen`` for a face that is visible either whole or not at all."""
    return np.repeat(visible[:, None], len(PARTS), axis=1)


def joined(tracks: Sequence[Track]) -> Track:
    """One track with the frames of several, in order of time. Where two have a frame, the later stands."""
    times, own = np.unique(np.concatenate([track.times for track in tracks])), [t.arrays() for t in tracks]
    whole = {
        name: np.empty((len(times), *array.shape[1:]), np.result_type(*{one[name].dtype for one in own}))
        for name, array in own[0].items()
    }
    for arrays in own:
        places = np.searchsorted(times, arrays["times"])
        for name, array in arrays.items():
            whole[name][places] = array
    return Track(tracks[0].front_end, *whole.values())
