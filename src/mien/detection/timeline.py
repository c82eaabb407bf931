"""Join a recording's chunks into one course for each face."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from mien.detection.chunks import MeasuredChunk
from mien.face.choice import choose_number
from mien.face.roster import number_faces, numbered
from mien.face.track import FaceChoice
from mien.support.arrays import Bools, Floats


class Course(NamedTuple):
    """One face in each of a recording's frames. Its box and measures are NaN where it is not ``present``."""

    times: Floats
    present: Bools
    boxes: Floats
    measures: Floats


class Timeline:
    """A recording's faces, numbered with hindsight."""

    def __init__(self, chunks: Sequence[MeasuredChunk]) -> None:
        sightings = [chunk.sightings for chunk in chunks]
        numbers = number_faces(sightings)
        self._faces, self._chunks = numbered(sightings, numbers), chunks
        self._times = np.concatenate([chunk.times for chunk in chunks])
        self._numbers = [np.array(own, int)[chunk.owners] for own, chunk in zip(numbers, chunks, strict=True)]

    @property
    def has_a_face(self) -> bool:
        return bool(self._faces)

    def faces(self, choice: FaceChoice, name: str) -> Collection[int]:
        """The numbers of the faces that a choice means: all, for None. With no face there is still face 1."""
        if not self._faces and (choice == 1 or not isinstance(choice, int)):
            return [1]
        return self._faces.keys() if choice is None else [choose_number(self._faces, choice, name)]

    def course(self, face: int) -> Course:
        present, first = np.zeros(len(self._times), bool), 0
        widths = 4, self._chunks[0].measures.shape[1]
        boxes, measures = (np.full((len(present), width), np.nan, np.float32) for width in widths)
        for chunk, numbers in zip(self._chunks, self._numbers, strict=True):
            frames = first + chunk.frames[own := numbers == face]
            present[frames], boxes[frames], measures[frames] = True, chunk.boxes[own], chunk.measures[own]
            first += len(chunk.times)
        return Course(self._times, present, boxes, measures)
