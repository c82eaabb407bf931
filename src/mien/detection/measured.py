"""What is measured in a model's frames. Most of it carries over to the next, which holds mostly the same."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mien.annotations import Mark
from mien.detection.features import details_of, measure_columns, measure_details
from mien.detection.stack import Stack
from mien.examples.excerpts import frames_of
from mien.examples.store import ExampleStore, TrackKey
from mien.face.track import Track
from mien.support.arrays import Bools, Floats


class Measured(NamedTuple):
    """An excerpt's marks, and its columns and details in each frame that shows some of the face."""

    marks: Sequence[Mark]
    person: str | None
    times: Floats
    columns: Floats
    details: list[Stack]

    @classmethod
    def of(cls, track: Track, marks: Sequence[Mark] = (), person: str | None = None) -> Measured:
        track = track.take_shared(track.present)
        details = [Stack([values]) for values in measure_details(track, details_of(track.front_end))]
        return cls(marks, person, track.times, measure_columns(track), details)

    def frames_of(self, label: str) -> Bools:
        return frames_of(self.marks, self.times, label)

    def take(self, frames: Bools) -> Measured:
        details = [values.take(frames) for values in self.details]
        return self._replace(times=self.times[frames], columns=self.columns[frames], details=details)


Held = Mapping[tuple[TrackKey, int], tuple[Track, Measured]]
"""Each piece of a store's tracks, with its measures."""


def measure_store(store: ExampleStore, earlier: Held) -> tuple[list[Measured], Held]:
    """Each excerpt's measures, and the next ``earlier``. Only the frames that this lacks are measured."""
    excerpts, held = [], {}
    for excerpt in store.excerpts:
        key, pieces = store.key_of(excerpt.marks[0]), []
        for number, track in excerpt.track.pieces.items():
            known = earlier.get((key, number))
            pieces.append(_measured_again(track, *known) if known else Measured.of(track))
            held[key, number] = track, pieces[-1]
        _, _, times, columns, details = zip(*pieces, strict=True)
        stacks = list(map(Stack.joined, zip(*details, strict=True)))
        excerpts.append(
            Measured(excerpt.marks, excerpt.person, np.concatenate(times), np.concatenate(columns), stacks)
        )
    return excerpts, held


def _measured_again(track: Track, old: Track, known: Measured) -> Measured:
    if track is old:
        return known
    frames = np.flatnonzero(track.present)
    _, here, there = np.intersect1d(track.times[frames], known.times, return_indices=True)
    # A frame that was read again, as with other options, may have changed.
    is_same = (_telling(track)[frames[here]] == _telling(old)[old.present][there]).all(axis=1)
    here, there = here[is_same], there[is_same]
    others = np.delete(np.arange(len(frames)), here)
    fresh = Measured.of(track.take(frames[others]))

    def merged(new: Floats, held: Floats) -> Floats:
        values = np.empty((len(frames), *new.shape[1:]), new.dtype)
        values[here], values[others] = held, new
        return values

    details = [
        Stack([merged(new.whole(), held.rows(there))])
        for new, held in zip(fresh.details, known.details, strict=True)
    ]
    columns = merged(fresh.columns, known.columns[there])
    return fresh._replace(times=track.times[frames], columns=columns, details=details)


def _telling(track: Track) -> Floats:
    """Enough of each frame to tell it by."""
    return np.hstack(
        [track.seen, track.pose, track.units, track.landmarks[:, :68, 0], track.landmarks[:, :68, 1]]
    )
