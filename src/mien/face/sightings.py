"""What tells one face from another: when it was seen, where, and how it looked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mien.face.track import Track
from mien.support.arrays import Floats, Pixels

# A signature is of the upper rows of a grid over the crop, which speech, a smile or a hand changes least.
GRID_SIDE, GRID_ROWS = 16, 10
# In face sizes.
SAME_PLACE = 0.5
# A face that is out of sight for no longer than this has not left.
STEADY_SECONDS = 1.0
# So many frames, evenly spaced, are enough to show how much a face moves.
MOTION_FRAMES = 150


@dataclass(frozen=True)
class Sighting:
    """A face in the frames that show any part of it.

    Attributes
    ----------
    times : (frames,)
    places : (frames, 3)
        The face's centre and size in pixels.
    signature : (features,)
        The sum of its frames' `signatures`. Empty for a track without crops.
    motion : float
        How far its features move in ways that a flat picture's cannot, in face sizes. NaN if unknown.
    """

    times: Floats
    places: Floats
    signature: Floats
    motion: float

    @property
    def seconds(self) -> float:
        return seconds_in(self.times)


def sighting(track: Track) -> Sighting:
    """All that numbering and choosing need to know of a track."""
    there = track.take_shared(track.present)
    return Sighting(there.times, places(there), signatures(there.crops).sum(axis=0), _motion(there.landmarks))


def pooled(sightings: Sequence[Sighting]) -> Sighting:
    """One sighting for several of the same face."""
    times, first = np.unique(np.concatenate([seen.times for seen in sightings]), return_index=True)
    motions = np.concatenate([np.full(len(seen.times), seen.motion) for seen in sightings])
    return Sighting(
        times,
        np.concatenate([seen.places for seen in sightings])[first],
        np.sum([seen.signature for seen in sightings], axis=0),
        np.nanmean(motions) if np.isfinite(motions).any() else np.nan,
    )


def seconds_in(times: Floats) -> float:
    """How long some frames last, without the absences between them."""
    return float(np.minimum(np.diff(times), STEADY_SECONDS).sum())


def places(track: Track) -> Floats:
    """The face's centre and size in each frame, (frames, 3). Without landmarks, all are in one place."""
    if not track.landmarks.shape[1]:
        return np.ones((len(track), 3))
    x, y = track.landmarks[..., 0], track.landmarks[..., 1]
    size = np.maximum(np.ptp(x, axis=1), np.ptp(y, axis=1))
    return np.column_stack([x.mean(axis=1), y.mean(axis=1), np.maximum(size, 1)])


def apart_while_together(one: Sighting, other: Sighting) -> Floats:
    """How far apart two faces are, in face sizes, in each frame that they share."""
    _, here, there = np.intersect1d(one.times.round(4), other.times.round(4), return_indices=True)
    return _distance(one.places[here], other.places[there])


def apart(earlier: Sighting, later: Sighting) -> float:
    """How far, in face sizes, a face appears from where an earlier one should be by then."""
    last = max(int(np.searchsorted(earlier.times, later.times[0], "right")) - 1, 0)
    first = np.searchsorted(earlier.times, earlier.times[last] - STEADY_SECONDS)
    elapsed, gap = earlier.times[last] - earlier.times[first], later.times[0] - earlier.times[last]
    place = earlier.places[last].copy()
    # A face that was hidden for a moment has kept moving; after longer, its last place is the best guess.
    if elapsed > 0 and gap < 3 * STEADY_SECONDS:
        place[:2] += (place[:2] - earlier.places[first, :2]) * min(gap / elapsed, 10)
    return float(_distance(place, later.places[0]))


def signatures(crops: Pixels) -> Floats:
    """Each crop's edges on a coarse grid, which light changes little, as a unit vector."""
    count, block = len(crops), crops.shape[1] // GRID_SIDE
    if not count or not block:
        return np.zeros((count, 0))
    pooling = np.eye(GRID_SIDE, dtype=np.float32).repeat(block, axis=0) / block**2
    bands = crops[:, : block * GRID_ROWS].reshape(count, GRID_ROWS, block, -1).sum(axis=2, dtype=np.uint16)
    coarse = np.log(bands.astype(np.float32) @ pooling + 8)
    edges = np.hstack([np.diff(coarse, axis=axis).reshape(count, -1) for axis in (1, 2)])
    return unit(np.copysign(np.sqrt(np.sqrt(np.abs(edges))), edges))


def unit(signature: Floats) -> Floats:
    """Signatures of length 1. One less their product is their unlikeness: 0 for the same, 1 for unrelated."""
    return np.asarray(signature / np.maximum(np.linalg.norm(signature, axis=-1, keepdims=True), 1e-9))


def _distance(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.linalg.norm(one - other, axis=-1) / np.maximum(one[..., 2], other[..., 2]))


def _motion(landmarks: Floats) -> float:
    """The spread of the liveliest points about the mean face, fitted to each frame by an affine map."""
    if len(landmarks) < 2 or not landmarks.shape[1]:
        return np.nan
    flat = landmarks[:: math.ceil(len(landmarks) / MOTION_FRAMES), :, :2]
    mean = np.column_stack([flat.mean(axis=0), np.ones(flat.shape[1], flat.dtype)])
    misfit = flat - mean @ (np.linalg.pinv(mean) @ flat)
    spread = np.sqrt(np.square(misfit).sum(axis=2).mean(axis=0))
    return float(np.percentile(spread, 95) / max(np.ptp(mean, axis=0).max(), 1))
