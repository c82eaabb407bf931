"""Carry what was measured for one model over to the next, which holds mostly the same frames."""

from collections.abc import Mapping

import numpy as np

from mien.detection.footage import Measured
from mien.examples.excerpts import Excerpt
from mien.examples.store import ExampleStore, TrackKey
from mien.face.track import Track
from mien.support.arrays import Floats

Held = Mapping[TrackKey, tuple[Track, Measured]]
"""A store's tracks, each with its measures."""


def measure_store(store: ExampleStore, earlier: Held) -> Held:
    """`Measured.of` each excerpt, in order. Only the frames that ``earlier`` lacks are measured."""
    return {
        key: (one.track, _measured_again(one, *earlier[key]) if key in earlier else Measured.of(one))
        for one in store.excerpts
        for key in [store.key_of(one.marks[0])]
    }


def _measured_again(excerpt: Excerpt, old: Track, known: Measured) -> Measured:
    track, known = excerpt.track, known._replace(marks=excerpt.marks, person=excerpt.person)
    if track is old:
        return known
    frames = np.flatnonzero(track.present)
    _, here, there = np.intersect1d(track.times[frames], known.times, return_indices=True)
    # A frame that was read again, as with other options, may have changed.
    is_same = (_telling(track)[frames[here]] == _telling(old)[old.present][there]).all(axis=1)
    here, there = here[is_same], there[is_same]
    others = np.delete(np.arange(len(frames)), here)
    fresh = Measured.of(Excerpt(track.take(frames[others]), excerpt.marks))

    def merged(new: Floats, held: Floats) -> Floats:
        values = np.empty((len(frames), *new.shape[1:]), new.dtype)
        values[here], values[others] = held[there], new
        return values

    details = list(map(merged, fresh.details, known.details))
    return fresh._replace(
        times=track.times[frames], columns=merged(fresh.columns, known.columns), details=details
    )


def _telling(track: Track) -> Floats:
    """Enough of each frame to tell it by."""
    return np.hstack(
        [track.seen, track.pose, track.units, track.landmarks[:, :68, 0], track.landmarks[:, :68, 1]]
    )
