"""A track with the marks that bear on it, and the example clips that they cut from it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mien.annotations import Mark
from mien.errors import MienError
from mien.examples.pieces import PiecedTrack
from mien.face.track import Track, all_parts
from mien.labels import CODED, MISSING, NONE, RESERVED
from mien.support.arrays import Bools, Floats

MAX_BACKGROUND_EXAMPLES = 48
POINT_SECONDS = 0.5


def is_timed(mark: Mark) -> bool:
    """Whether a mark is about part of a longer recording, and not a whole trimmed clip."""
    return mark.start is not None or mark.end is not None or not is_example(mark)


def is_example(mark: Mark) -> bool:
    """Whether a mark shows something, and does not only say which time counts."""
    return mark.label not in (CODED, MISSING)


def times_of(mark: Mark) -> tuple[float, float]:
    return mark.start or 0.0, math.inf if mark.end is None else mark.end


def frames_in(mark: Mark, times: Floats) -> slice:
    """The frames in a mark. One that falls between two frames gets the next, if that is near."""
    start, end = times_of(mark)
    first, stop = np.searchsorted(times, [start, end]).tolist()
    return slice(first, stop + bool(first == stop < len(times) and times[first] < end + 0.1))


def frames_of(marks: Iterable[Mark], times: Floats, *labels: str | None) -> Bools:
    """Which frames are marked with any of these labels."""
    marked = np.zeros(len(times), bool)
    for mark in marks:
        if mark.label in labels:
            marked[frames_in(mark, times)] = True
    return marked


def name_of(mark: Mark) -> str:
    """Enough of its path and time to find it by."""
    name = "/".join(Path(mark.given).parts[-2:])
    return name if mark.start is None else f"{name} at {mark.start:.1f} s"


def actions_in(marks: Iterable[Mark]) -> list[str]:
    """The labels that name an action, sorted."""
    return sorted({str(mark.label) for mark in marks} - RESERVED)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """One face in a trimmed clip, or in the parts of a longer recording that lie around its marks."""

    track: PiecedTrack
    marks: tuple[Mark, ...]

    @cached_property
    def person(self) -> str | None:
        people = {mark.person for mark in self.marks} - {None}
        return people.pop() if len(people) == 1 else None

    @property
    def is_trimmed(self) -> bool:
        return not is_timed(self.marks[0])

    @property
    def is_coded(self) -> bool:
        """Whether someone vouched that no action in its background is unmarked."""
        return any(mark.label == CODED for mark in self.marks)

    def frames_of(self, *labels: str | None) -> Bools:
        return frames_of(self.marks, self.track.times, *labels)

    def background(self) -> Bools:
        """Which visible frames are unmarked, and lie in coded time if the recording has any."""
        unmarked = self.track.visible & ~self.frames_of(*{mark.label for mark in self.marks} - {CODED})
        return unmarked & self.frames_of(CODED) if self.is_coded else unmarked


@dataclass(frozen=True, eq=False)
class Example:
    """One labelled clip. ``is_marked`` is false for a piece of background."""

    excerpt: Excerpt
    mark: Mark
    is_marked: bool = True

    @property
    def label(self) -> str:
        return str(self.mark.label)

    @property
    def track(self) -> Track:
        """Its frames. If part of the face is covered throughout, they count as visible."""
        track = self.excerpt.track.take(frames_in(self.mark, self.excerpt.track.times))
        return track if track.visible.any() else replace(track, seen=all_parts(track.present))


def check_teachable(labels: set[str]) -> None:
    """Refuse labels that leave nothing to tell apart."""
    if not (actions := labels - RESERVED):
        raise MienError("The examples name no action, only reserved labels. Add clips of an action.")
    if len(labels) < 2:
        raise MienError(
            f"The examples show one action only, {min(actions)!r}. Add another action, or clips labelled "
            "(none) or (rest), or mark its start and end in a longer recording."
        )


def examples_in(excerpts: Sequence[Excerpt]) -> list[Example]:
    """Every marked span. A lone action with nothing to tell it from gets pieces of background as well."""
    examples = []
    for excerpt in excerpts:
        in_action, times = excerpt.frames_of(*actions_in(excerpt.marks)), excerpt.track.times
        # A false alarm during another action says what is absent there, and is no example of nothing.
        examples += [
            Example(excerpt, mark)
            for mark in filter(is_example, excerpt.marks)
            if mark.label != NONE or in_action[frames_in(mark, times)].mean() <= (0 if mark.action else 0.25)
        ]
    if len({example.label for example in examples}) > 1:
        return examples
    pieces = [piece for excerpt in excerpts for piece in _background_pieces(excerpt)]
    return examples + pieces[:: len(pieces) // MAX_BACKGROUND_EXAMPLES + 1]


def _background_pieces(excerpt: Excerpt) -> list[Example]:
    times = excerpt.track.times.tolist()
    edges = np.flatnonzero(np.diff(excerpt.background(), prepend=False, append=False)).reshape(-1, 2)
    like = replace(excerpt.marks[0], label=NONE, person=excerpt.person)
    return [
        Example(excerpt, replace(like, start=times[first], end=min(times[stop - 1], times[first] + 2)), False)
        for first, stop in edges
        if stop - first > 2
    ]
