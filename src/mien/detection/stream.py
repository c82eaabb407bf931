"""Scan live video, a frame at a time."""

import math
from typing import NamedTuple

import numpy as np

from mien.detection.detector import Detector, Frames
from mien.detection.movement import WOBBLE_SECONDS
from mien.face.track import Track
from mien.face.tracker import FaceTracker
from mien.face.weights import ensure_weights
from mien.labels import MISSING
from mien.support.arrays import Pixels
from mien.support.threads import one_thread

MEMORY_SECONDS = 90.0
# Each action's past is traced again about this often, and an event is over once this long has shown it.
TRACE_SECONDS, SETTLE_SECONDS = 0.25, 0.35


class Event(NamedTuple):
    """An action of one face, in seconds. ``(missing)`` has no confidence."""

    face: int
    label: str
    start: float
    end: float
    confidence: float


class Update(NamedTuple):
    """What is known after a frame.

    Attributes
    ----------
    scores : dict
        For each face in view, each action's score from 0 to 1. One half is the threshold. NaN if covered.
    events : list of Event
        The events that have just ended.
    """

    scores: dict[int, dict[str, float]]
    events: list[Event]


class Stream:
    """Takes frames as they come, and gives current scores and finished events. `Model.stream` makes one.

    It runs `scan`'s detector on the last minute and a half. An event is given within a second of its end.
    """

    def __init__(self, detector: Detector, mirror: bool = False) -> None:
        ensure_weights()
        self._detector, self._tracker = detector, FaceTracker(mirror)
        self._faces: dict[int, _LiveFace] = {}

    # One frame's products are small, and waiting for another thread stalls them on a busy machine.
    @one_thread()
    def push(self, frame: Pixels, time: float) -> Update:
        """Take an RGB picture (height × width × 3, uint8) and its time in seconds, later than the last."""
        rows = {number: row for number, row in self._tracker.step(frame, time).items() if row.present[0]}
        self._faces |= {new: _LiveFace(self._detector, new) for new in rows.keys() - self._faces.keys()}
        events = [
            event for number, face in self._faces.items() for event in face.push(time, rows.get(number))
        ]
        return Update({number: self._faces[number].scores() for number in rows}, events)

    def finish(self) -> list[Event]:
        """End the stream, and return the events that were still under way."""
        faces, self._faces = self._faces, {}
        return [event for face in faces.values() for event in face.finish()]


class _LiveFace:
    def __init__(self, detector: Detector, number: int) -> None:
        self._detector, self._number, count = detector, number, len(detector.actions)
        self._frames = Frames(np.zeros(0), np.zeros((0, detector.width), np.float32), np.zeros(0, bool))
        self._traces = [detector.trace_alone(action, self._frames, None) for action in detector.actions]
        self._traced_at, self._given_until = np.full((2, count), -math.inf)
        self._lost_at: float | None = None
        self._now = -math.inf

    def push(self, time: float, row: Track | None) -> list[Event]:
        before, self._now, events = self._now, time, []
        if row is not None:
            kept = self._since(time - MEMORY_SECONDS)
            measures = np.vstack([kept.measures, self._detector.measure(row)])
            self._frames = Frames(np.append(kept.times, time), measures, np.zeros(len(measures), bool))
            events = self._end_absence()
        elif self._lost_at is None:
            self._lost_at = time
        if self._traced_at.min() > self._frames.times[-1] + SETTLE_SECONDS:
            return events
        # The actions take turns, so that no one frame waits for them all.
        turns = max(round(len(self._traces) * min((time - before) / TRACE_SECONDS, 1)), 1)
        return events + [
            event for index in self._traced_at.argsort()[:turns] for event in self._ended(index, time)
        ]

    def finish(self) -> list[Event]:
        ended = [event for index in range(len(self._traces)) for event in self._ended(index, math.inf)]
        return ended + self._end_absence()

    def scores(self) -> dict[str, float]:
        scores = dict.fromkeys(self._detector.labels, math.nan)
        for action, (_, _, standard) in zip(self._detector.actions, self._traces, strict=True):
            seen, clock, terms = self._detector.terms(action, self._since(self._now - 1 - WOBBLE_SECONDS))
            if seen[-1]:
                raw = terms.sum(axis=1)
                rest = np.append(raw[0], standard.rest[np.isfinite(standard.rest)])[-1]
                latest = action.score(clock, raw, standard._replace(rest=rest))[-1:]
                scores[action.label] = action.confidence(latest).item()
        return scores

    def _since(self, time: float) -> Frames:
        first = np.searchsorted(self._frames.times, time)
        return Frames._make(values[first:] for values in self._frames)

    def _ended(self, index: int, now: float) -> list[Event]:
        action = self._detector.actions[index]
        self._traces[index], self._traced_at[index] = (
            self._detector.trace_alone(action, self._frames, None),
            now,
        )
        hills = self._traces[index].hills
        hills = hills.take(action.is_event(hills) & (hills.starts >= self._given_until[index]))
        hills = self._detector.contested(action, hills, self._frames, self._traces)
        hills = hills.take(hills.ends <= now - SETTLE_SECONDS)
        # What has passed unreported stays so, even if rest is later seen differently.
        hills = hills.take(hills.ends > min(now, self._frames.times[-1]) - 4 * SETTLE_SECONDS - TRACE_SECONDS)
        self._given_until[index] = hills.ends.max(initial=self._given_until[index])
        rows = np.round([hills.starts, hills.ends.clip(max=self._now), action.confidence(hills.strengths)], 3)
        return [Event(self._number, action.label, *row) for row in rows.T.tolist()]

    def _end_absence(self) -> list[Event]:
        lost_at, self._lost_at = self._lost_at, None
        if lost_at is None or lost_at == self._now:
            return []
        return [Event(self._number, MISSING, round(lost_at, 3), round(self._now, 3), math.nan)]
