"""The marks that a model was given and the tracks that were read for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mien.annotations import Mark, spans
from mien.examples.excerpts import Excerpt, is_example, is_timed, times_of
from mien.examples.pieces import PiecedTrack
from mien.examples.surroundings import wanted_time
from mien.face.track import FaceChoice, FrontEnd


class TrackKey(NamedTuple):
    """A face in a recording. ``clip`` is the span read as one clip, or None for time around marks."""

    path: Path
    face: FaceChoice
    clip: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class ExampleStore:
    """All that a model needs to be learned again. What it holds depends on the marks, not on their order.

    Without ``keeps_surroundings``, each timed mark is read as a clip, and the time around it is not.
    """

    keeps_surroundings: bool
    marks: Sequence[Mark] = ()
    tracks: Mapping[TrackKey, PiecedTrack] = field(default_factory=dict)

    @property
    def front_end(self) -> FrontEnd:
        return next((track.front_end for track in self.tracks.values()), "mesh")

    def key_of(self, mark: Mark) -> TrackKey:
        is_surrounded = self.keeps_surroundings and is_timed(mark)
        return TrackKey(mark.path, mark.face, None if is_surrounded else times_of(mark))

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        """Each track with its marks, in an order that does not depend on how they were given."""
        marks = self._marks_by_track()
        return [
            Excerpt(self.tracks[key], tuple(sorted(marks[key], key=lambda one: (times_of(one), one.label))))
            for key in sorted(self.tracks.keys() & marks.keys(), key=repr)
        ]

    def with_marks(self, marks: Sequence[Mark]) -> ExampleStore:
        """A store of other marks, which keeps only the frames that they call for."""
        store, tracks = replace(self, marks=marks), {}
        wanted = wanted_time(marks)
        for key in store._marks_by_track():
            if (track := self.tracks.get(key)) and key.clip is None:
                kept = spans.covers(wanted.get(key[:2], spans.as_spans([])), track.times)
                track = track if kept.all() else track.kept(kept)
            if track:
                tracks[key] = track
        return replace(store, tracks=tracks)

    def _marks_by_track(self) -> dict[TrackKey, list[Mark]]:
        """Coded or missing time that names no face is about every face in its recording."""
        marks = defaultdict(list)
        keys: dict[Path, list[TrackKey]] = defaultdict(list)
        for key in self.tracks:
            keys[key.path] += [key] * (key.clip is None)
        for mark in self.marks:
            is_shared = mark.face is None and not is_example(mark)
            for key in keys[mark.path] if is_shared else [self.key_of(mark)]:
                marks[key].append(replace(mark, face=key.face) if is_shared else mark)
        return marks

    def set_aside(self, paths: Iterable[Path]) -> ExampleStore:
        """This store with new names for recordings that have been recorded over, so that both are kept."""
        taken, names = {mark.path for mark in self.marks}, {}
        for path in paths:
            names[path] = path
            while names[path] in taken:
                names[path] = Path(f"{names[path]} (earlier)")
        return self.renamed(names)

    def renamed(self, names: Mapping[Path, Path]) -> ExampleStore:
        marks = [
            replace(mark, path=names[mark.path], given=str(names[mark.path])) if mark.path in names else mark
            for mark in self.marks
        ]
        tracks = {key._replace(path=names.get(key.path, key.path)): own for key, own in self.tracks.items()}
        return replace(self, marks=marks, tracks=tracks)
