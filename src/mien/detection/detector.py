"""Find every taught action in one person's recordings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mien.detection.action import MINOR_SHARE, Action, Standard
from mien.detection.doubt import doubted
from mien.detection.features import Column, columns_of, details_of, measure_columns, measure_details
from mien.detection.hills import Hills
from mien.detection.likeness import MarkedSpans, outlines
from mien.detection.rest import TaughtRest
from mien.detection.stack import Stack
from mien.detection.timing import Timing
from mien.detection.tuning import Tuning
from mien.face.track import FrontEnd, Track
from mien.signals.clock import APART_SECONDS, Clock, end_to_end
from mien.support.arrays import Bools, Floats


class Frames(NamedTuple):
    """One face in one recording: `Detector.measure` of each frame, and which are marked as resting."""

    times: Floats
    measures: Floats
    resting: Bools


class Trace(NamedTuple):
    """One action in one recording: each frame's score, NaN where it cannot be seen, and the score's hills."""

    scores: Floats
    hills: Hills
    standard: Standard


@dataclass(frozen=True, eq=False)
class Detector:
    """`measure` looks at each frame alone, and `trace` at all of a person's frames together."""

    front_end: FrontEnd
    actions: list[Action]
    marked: MarkedSpans

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Detector:
        """The reverse of `dataclasses.asdict`, after a trip through JSON."""
        actions = [
            Action(
                **own
                | {name: np.array(own[name], float) for name in ("weights", "shares", "refused")}
                | {"directions": [np.array(direction, np.float32) for direction in own["directions"]]}
                | {"rest": TaughtRest(**own["rest"]), "tuning": Tuning(**own["tuning"])}
                | {"timing": Timing(**own["timing"])}
            )
            for own in stored["actions"]
        ]
        marked = MarkedSpans(**stored["marked"] | {"outlines": np.array(stored["marked"]["outlines"], float)})
        return cls(stored["front_end"], actions, marked)

    @property
    def labels(self) -> list[str]:
        return [action.label for action in self.actions]

    def only(self, labels: Collection[str]) -> Detector:
        return replace(self, actions=[action for action in self.actions if action.label in labels])

    @property
    def rate(self) -> float:
        """The frames a second that the quickest action needs."""
        return max(action.rate for action in self.actions)

    @property
    def identity(self) -> list[Floats]:
        """All that `measure` depends on."""
        return [projections for _, projections in self._projections]

    @property
    def details_used(self) -> list[int]:
        """The places in `details_of` that `project` reads."""
        return [index for index, _ in self._projections]

    @property
    def width(self) -> int:
        return len(self._columns) + len(self._used)

    def measure(self, track: Track, columns: Floats | None = None) -> Floats:
        """Each frame's columns, unless they are given, then its projections of the details. NaN if unseen."""
        every, used = details_of(self.front_end), self.details_used
        details = dict(zip(used, measure_details(track, [every[index] for index in used]), strict=True))
        return self.project(measure_columns(track) if columns is None else columns, details)

    def project(self, columns: Floats, details: Sequence[Stack] | Mapping[int, Floats]) -> Floats:
        """`measure`, given the columns and the details."""
        return np.hstack([columns, *(details[index] @ own for index, own in self._projections)])

    def trace(self, recordings: Sequence[Frames], person: str | None) -> list[list[Trace]]:
        """For each of one person's recordings, each action's trace."""
        times, zeros = end_to_end([own.times for own in recordings])
        frames = Frames._make(map(np.concatenate, zip(*recordings, strict=True)))._replace(times=times)
        alone = [self.trace_alone(action, frames, person) for action in self.actions]
        kept = self._settled(
            [(one, own.hills) for one, own in zip(self.actions, alone, strict=True)], frames, alone
        )
        traces = [trace._replace(hills=hills) for trace, hills in zip(alone, kept, strict=True)]
        ends = np.cumsum([len(own.times) for own in recordings]).tolist()
        found: list[list[Trace]] = []
        for first, stop, zero, following in zip([0, *ends], ends, zeros, [*zeros[1:], np.inf], strict=False):
            found.append([])
            for scores, hills, (rest, height) in traces:
                own = hills.take(slice(*np.searchsorted(hills.starts + APART_SECONDS / 2, [zero, following])))
                own = own._replace(starts=own.starts - zero, ends=own.ends - zero)
                found[-1].append(Trace(scores[first:stop], own, Standard(rest[first:stop], height)))
        return found

    def trace_alone(self, action: Action, frames: Frames, person: str | None) -> Trace:
        """An action's trace, before it is `contested`."""
        scores, rest = np.full((2, len(frames.times)), np.nan)
        seen, clock, terms = self.terms(action, frames)
        if not seen.any():
            return Trace(scores, Hills(*np.zeros((3, 0))), Standard(rest, 1))
        raw, resting = terms.sum(axis=1), frames.resting[seen]
        known = float(np.median(raw[resting])) if resting.any() else action.rest.people.get(person or "")
        standard = action.standard(clock, raw, known, frames.measures[seen])
        scores[seen], rest[seen] = action.score(clock, raw, standard), standard.rest
        hills = action.hills(clock, scores[seen])
        hills = doubted(action, self._columns, hills, frames.times, frames.measures, scores)
        return Trace(scores, hills, Standard(rest, standard.height))

    def terms(self, action: Action, frames: Frames) -> tuple[Bools, Clock, Floats]:
        """The frames in which an action can be seen, their clock, and `Action.terms` in them."""
        seen, inputs = self._inputs(action, frames.measures)
        clock = Clock(frames.times[seen])
        return seen, clock, action.terms(clock, filled(inputs[seen])) if seen.any() else np.zeros((0, 0))

    def contested(self, action: Action, hills: Hills, frames: Frames, traces: Sequence[Trace]) -> Hills:
        """An action's hills, without those that a rival action or a ``(none)`` explains better."""
        return self._settled([(action, hills)], frames, traces)[0]

    def outlines(self, frames: Frames, starts: Floats, ends: Floats) -> Floats:
        """`likeness.outlines` of some spans."""
        columns = frames.measures[:, : len(self._columns)]
        there = np.isfinite(columns).any(axis=1)
        return outlines(self.front_end, frames.times[there], filled(columns[there]), starts, ends)

    def _settled(
        self, claims: Sequence[tuple[Action, Hills]], frames: Frames, traces: Sequence[Trace]
    ) -> list[Hills]:
        """`contested` for several actions, with one pass over the frames for all their outlines."""
        kept = [hills.take(~self._is_outbid(action, hills, frames.times, traces)) for action, hills in claims]
        starts, ends, _ = map(np.concatenate, zip(*kept, strict=True))
        if not len(starts) or not any(len(action.refused) for action, _ in claims):
            return kept
        shapes = np.split(self.outlines(frames, starts, ends), np.cumsum([len(own.starts) for own in kept]))
        return [
            hills.take(~self.marked.is_refused(own, action.label, action.refused, action.tuning.veto))
            for (action, _), hills, own in zip(claims, kept, shapes, strict=False)
        ]

    def _is_outbid(self, action: Action, hills: Hills, times: Floats, traces: Sequence[Trace]) -> Bools:
        bids = _bids(action, hills, times, traces[self.labels.index(action.label)].scores)
        is_outbid = np.zeros(len(bids), bool)
        for rival, (scores, theirs, _) in zip(self.actions, traces, strict=True):
            if rival.label in action.rivals:
                events = rival.events(theirs)
                own, other, _ = hills.meeting(events.starts, events.ends)
                is_outbid[own[_bids(rival, events, times, scores)[other] > bids[own]]] = True
        return is_outbid

    def _inputs(self, action: Action, measures: Floats) -> tuple[Bools, Floats]:
        """In which frames an action can be seen, and its own measures."""
        count, number = len(self._columns), self.labels.index(action.label)
        inputs = np.zeros((len(measures), count + len(action.directions)), np.float32)
        inputs[:, :count] = measures[:, :count]
        for place, (detail, owner) in enumerate(self._used, count):
            if owner == number:
                inputs[:, count + detail] = measures[:, place]
        of_columns, of_details = action.by_kind(action.shares)
        shares = np.abs(np.concatenate([of_columns.sum(axis=0), of_details]))
        is_there = np.isfinite(measures).any(axis=1)
        return is_there & (np.isnan(inputs) @ shares <= MINOR_SHARE * shares.sum()), inputs

    @cached_property
    def _columns(self) -> list[Column]:
        return columns_of(self.front_end)

    @cached_property
    def _used(self) -> list[tuple[int, int]]:
        """The detail and the action of each projection."""
        return sorted(
            (detail, number)
            for number, action in enumerate(self.actions)
            for detail, direction in enumerate(action.directions)
            if len(direction)
        )

    @cached_property
    def _projections(self) -> list[tuple[int, Floats]]:
        """Each detail that is in use, with its directions as columns."""
        return [
            (
                detail,
                np.column_stack(
                    [self.actions[owner].directions[own] for own, owner in self._used if own == detail]
                ),
            )
            for detail in sorted({detail for detail, _ in self._used})
        ]


def filled(values: Floats) -> Floats:
    """Frames × columns with no NaN. What is not seen in a frame is taken to be as it usually is."""
    unseen = np.isnan(values)
    if not unseen.any():
        return values
    known = np.where(unseen, 0, values)
    return np.where(unseen, known.sum(axis=0) / (~unseen).sum(axis=0).clip(1), values).astype(values.dtype)


def _bids(action: Action, hills: Hills, times: Floats, scores: Floats) -> Floats:
    """How clearly each hill shows its action. Noise averages out with the root of its length."""
    own, frames = hills.frames(times)
    sums, counts = (np.bincount(own, one, len(hills.starts)) for one in (np.nan_to_num(scores[frames]), None))
    return np.asarray(sums / counts.clip(1) * np.sqrt(hills.ends - hills.starts) / action.threshold)
