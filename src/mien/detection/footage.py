"""All the taught frames on one clock, and what they say about each action."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from mien.annotations import Mark
from mien.annotations.spans import covers
from mien.detection.action import BRIEF_SECONDS, Action
from mien.detection.measured import Measured
from mien.detection.movement import features
from mien.detection.stack import Stack
from mien.examples.excerpts import frames_in, is_timed, times_of
from mien.examples.surroundings import MARGIN_SECONDS, attended_time
from mien.face.track import FrontEnd
from mien.labels import CODED, MISSING, NONE, RESERVED, REST
from mien.signals.clock import STILL_SECONDS, Clock, end_to_end
from mien.support.arrays import Bools, Floats, Ints

# A (none) that is this many times nearer in length to another action's marks is about that action.
OTHER_LENGTH = 4
# A built-in action counts as this many marks.
START_MARKS = 10
# Less than the time that is kept on one side of a mark, so such an excerpt is the whole of its recording.
SHORT_SECONDS = max(MARGIN_SECONDS)


def is_about(refusal: Mark, label: str, usual_seconds: Mapping[str, float]) -> bool:
    """Whether a ``(none)`` is about an action. Unless it names one, its length may say no."""
    if refusal.action or not is_timed(refusal):
        return refusal.action in (None, label)
    start, end = times_of(refusal)
    away = {own: abs(math.log(max(end - start, 1e-3) / seconds)) for own, seconds in usual_seconds.items()}
    return away[label] < min(away.values()) + math.log(OTHER_LENGTH)


class Footage:
    """``owners`` numbers each frame's person. An excerpt that names no one is a person of its own.

    ``spared`` holds each pair of a ``(none)`` and an action that it is known not to be about.
    """

    def __init__(
        self,
        excerpts: Sequence[Measured],
        front_end: FrontEnd,
        built_in: Sequence[Action] = (),
        spared: Collection[tuple[Mark, str]] = (),
    ) -> None:
        self.front_end, sizes = front_end, [len(one.times) for one in excerpts]
        self.clock = Clock(end_to_end([one.times for one in excerpts])[0])
        self.columns = _joined([Stack([one.columns]) for one in excerpts]).whole()
        # An action is fitted twice, mostly with one window.
        self.features = lru_cache(1)(partial(features, self.clock, self.columns))
        self._details = [one.details for one in excerpts]
        names = [one.person or number for number, one in enumerate(excerpts)]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self.people = [name if isinstance(name, str) else None for name in numbers]
        self.owners = np.repeat([numbers[name] for name in names], sizes)
        self.is_trimmed = np.repeat([not is_timed(one.marks[0]) for one in excerpts], sizes)
        self.is_attended = np.concatenate([covers(attended_time(one.marks), one.times) for one in excerpts])
        self.recordings = np.repeat(np.arange(len(excerpts)), sizes)
        self.is_short = np.repeat([one.times[-1] - one.times[0] < SHORT_SECONDS for one in excerpts], sizes)
        self.is_whole = np.concatenate([_is_whole(one.columns) for one in excerpts])
        self.marks: list[tuple[Mark, slice]] = []
        self.spans: dict[str, list[slice]] = defaultdict(list)
        for one, first in zip(excerpts, np.cumsum([0, *sizes]).tolist(), strict=False):
            for mark, own in ((mark, frames_in(mark, one.times)) for mark in one.marks):
                if own.stop > own.start:
                    self.marks.append((mark, span := slice(first + own.start, first + own.stop)))
                    self.spans[str(mark.label)].append(span)
        self.actions = sorted(self.spans.keys() - RESERVED)
        self.spared = spared
        self._refusals: dict[str, list[slice]] = {}
        self._usual_seconds = {action.label: action.seconds for action in built_in} | {
            label: float(np.median(np.diff(self.times_of(self.spans[label]), axis=0)))
            for label in self.actions
        }

    @cached_property
    def details(self) -> list[Stack]:
        return list(map(_joined, zip(*self._details, strict=True)))

    @cached_property
    def by_person(self) -> list[Ints]:
        """Each person's frames."""
        sizes = np.bincount(self.owners, minlength=len(self.people))
        return np.split(np.argsort(self.owners, kind="stable"), np.cumsum(sizes)[:-1])

    def refusals(self, label: str) -> list[slice]:
        """The ``(none)`` spans that are about an action."""
        if label not in self._refusals:
            self._refusals[label] = [
                span for mark, span in self.nones(label) if is_about(mark, label, self._usual_seconds)
            ]
        return self._refusals[label]

    def nones(self, label: str) -> list[tuple[Mark, slice]]:
        """Those that may be, whatever their length."""
        return [
            (mark, span)
            for mark, span in self.marks
            if mark.label == NONE and mark.action in (None, label) and (mark, label) not in self.spared
        ]

    def frames_of(self, *labels: str) -> Bools:
        return self.inside([span for label in labels for span in self.spans[label]])

    def inside(self, spans: Sequence[slice]) -> Bools:
        inside = np.zeros(len(self.owners), bool)
        for span in spans:
            inside[span] = True
        return inside

    def times_of(self, spans: Sequence[slice]) -> tuple[Floats, Floats]:
        """Their starts and ends."""
        first, last = [span.start for span in spans], [span.stop - 1 for span in spans]
        return self.clock.times[first], self.clock.times[last] + self.clock.lengths[last]


@dataclass(frozen=True, eq=False)
class Evidence:
    """One action's marks, the frames in which it is taken to be absent, and those someone vouched for.

    ``start`` is the built-in action that the marks refine, if there is one.
    """

    footage: Footage
    label: str
    marks: list[slice]
    absent: Bools
    trusted: Bools
    start: Action | None = None

    @classmethod
    def of(cls, footage: Footage, label: str, start: Action | None = None) -> Evidence:
        trusted = (
            footage.frames_of(CODED, REST) | footage.inside(footage.refusals(label)) | footage.is_trimmed
        )
        absent = ~footage.frames_of(label, MISSING) & (trusted | footage.is_attended) & footage.is_whole
        return cls(footage, label, footage.spans[label], absent, trusted, start)

    @property
    def phantoms(self) -> int:
        """The marks that its start counts as."""
        return START_MARKS if self.start else 0

    @cached_property
    def others(self) -> list[str]:
        return [label for label in self.footage.actions if label != self.label]

    @cached_property
    def alternatives(self) -> list[str]:
        """The others whose marks speak against it. A built-in action is defined whatever else goes on."""
        return [] if self.start else self.others

    @cached_property
    def ruled_out(self) -> Bools:
        """The frames in which it would have been marked. A short recording's marks name all that it shows."""
        return np.asarray(self.trusted | self.footage.is_short)

    @cached_property
    def sought(self) -> Bools:
        """The frames in which someone looked for it."""
        recordings = self.footage.recordings
        is_marked_there = np.isin(recordings, recordings[[mark.start for mark in self.marks]])
        return np.asarray(self.ruled_out | is_marked_there)

    @cached_property
    def lengths(self) -> Floats:
        """Each mark's seconds. A still shows a held action."""
        starts, ends = self.footage.times_of(self.marks)
        is_still = [
            mark.stop - mark.start == 1 and self.footage.is_trimmed[mark.start] for mark in self.marks
        ]
        return np.where(is_still, STILL_SECONDS, ends - starts)

    @cached_property
    def seconds(self) -> float:
        if self.start is None:
            return float(np.median(self.lengths))
        return float(np.median([*self.lengths, *[self.start.seconds] * self.phantoms]))

    @cached_property
    def is_brief(self) -> bool:
        if self.start is not None:
            return self.start.is_brief
        return self.seconds < 0.75 * BRIEF_SECONDS and bool(np.quantile(self.lengths, 0.9) < BRIEF_SECONDS)

    @cached_property
    def shown(self) -> Floats:
        """Each frame's weight as an example: the same in all for each mark, and most in its middle."""
        weights = np.zeros(len(self.absent))
        for mark in self.marks:
            arch = np.hanning(mark.stop - mark.start + 2)[1:-1] ** (1 if self.is_brief else 0.5)
            weights[mark] += arch / arch.sum() / len(self.marks)
        return weights

    @cached_property
    def lacking(self) -> Floats:
        """Each frame's weight as a counter-example. An answered false alarm counts as much as a mark."""
        weights, refused = self.absent / max(int(self.absent.sum()), 1), self.footage.refusals(self.label)
        for span in refused:
            weights[span] += self.absent[span] / (span.stop - span.start) / (len(self.marks) + len(refused))
        return np.asarray(weights / max(weights.sum(), 1e-9))

    @cached_property
    def _idle(self) -> Bools:
        return self.absent & ~self.footage.frames_of(NONE, *self.others)

    @cached_property
    def _resting(self) -> Bools:
        """Each person's frames with no action, or else without this one."""
        footage, idle, absent = self.footage, self._idle, self.absent.copy()
        # If another action's clip is all that is known of a face, its middle would hide that action.
        for span in (span for label in self.others for span in footage.spans[label]):
            if footage.is_trimmed[span.start] and footage.people[footage.owners[span.start]] is None:
                margin = (span.stop - span.start) // 10 + 1
                absent[span.start + margin : span.stop - margin] = False
        resting = np.where((np.bincount(footage.owners, idle) > 0)[footage.owners], idle, absent)
        return np.asarray(resting | ~resting.any())

    def rests(self, values: Floats | Stack) -> Floats:
        """Each person's mean where the action is absent, or everyone's if it never is."""
        stack = values if isinstance(values, Stack) else Stack([values])
        people = [own[self._resting[own]] for own in self.footage.by_person]
        anyone = np.flatnonzero(self._idle if self._idle.any() else self._resting)
        everyone = None if all(map(len, people)) else stack.mean(anyone)
        return np.array([stack.mean(own) if len(own) else everyone for own in people])

    def sure_rests(self, raw: Floats) -> list[float | None]:
        """`rests`, only from vouched-for time. The time beside a mark may be more of the same action."""
        people = (own[(self._resting & self.trusted)[own]] for own in self.footage.by_person)
        return [float(raw[own].mean()) if len(own) else None for own in people]

    def confusable(self, changes: Floats) -> Floats:
        """The mean change in each other action, where this one is absent."""
        others = (self.footage.frames_of(label) & self.absent for label in self.alternatives)
        return np.reshape([changes[own].mean(axis=0) for own in others if own.any()], (-1, changes.shape[1]))

    def changes(self, values: Floats) -> Floats:
        return np.asarray(values - self.rests(values)[self.footage.owners])


def _joined(excerpts: Sequence[Stack]) -> Stack:
    """What a frame does not show is taken from its excerpt, and what an excerpt lacks from the others."""
    return Stack.joined(own.filled(np.nan) for own in excerpts).filled(0)


def _is_whole(columns: Floats) -> Bools:
    """The frames that show as much of the face as any does."""
    counts = np.isfinite(columns).sum(axis=1)
    return np.asarray(counts == counts.max(initial=0))
