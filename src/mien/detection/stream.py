"""Scan live video, a frame at a time."""

import math
from collections.abc import Collection, Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from mien.detection.detector import Detector
from mien.detection.features import as_columns
from mien.detection.follower import MEMORY_SECONDS, Event, Follower
from mien.detection.measuring import COLUMNS
from mien.errors import Cancelled, MienError
from mien.face.track import Track
from mien.face.tracker import FaceTracker
from mien.face.weights import ensure_weights
from mien.labels import MISSING
from mien.media.camera import live_frames
from mien.media.frame import Frame
from mien.signals.named import measure_signals
from mien.support.arrays import Floats, Pixels
from mien.support.files import PathLike
from mien.support.threads import one_thread

__all__ = ["Event", "Stream", "Update"]


class Update(NamedTuple):
    """What is known after a frame. Each dictionary has an entry for each face in view.

    Attributes
    ----------
    scores : dict
        Each action's score from 0 to 1. One half is the threshold. NaN if covered.
    events : list of Event
        The events that have just ended, and the ``(missing)`` time of a face that has just come back.
    started : list of Event
        The events that have just begun, as far as they have come. Each is later in ``events``, once.
    boxes : dict
        Left, top, right and bottom, in pixels.
    signals : dict
        The named signals, as `mien.measure` gives them.
    time : float
        The frame's.
    """

    scores: dict[int, dict[str, float]]
    events: list[Event]
    started: list[Event]
    boxes: dict[int, tuple[float, ...]]
    signals: dict[int, dict[str, float]]
    time: float


class Stream:
    """Takes frames as they come, and tells when actions start and end. `Model.stream` makes one.

    It reports the actions with these ``labels``, by default all. The detector's others are their rivals.
    """

    def __init__(
        self, detector: Detector, mirror: bool = False, labels: Collection[str] | None = None
    ) -> None:
        ensure_weights()
        self._detector, self._mirror, self._tracker = detector, mirror, FaceTracker(mirror)
        self._labels = detector.labels if labels is None else labels
        self._followers: dict[int, Follower] = {}
        self._lost_at: dict[int, float] = {}
        self._now = 0.0

    # One frame's products are small, and waiting for another thread stalls them on a busy machine.
    @one_thread()
    def push(self, frame: Pixels | Frame, time: float) -> Update:
        """Take an RGB picture (height × width × 3, uint8) and its time in seconds, later than the last."""
        rows = {number: row for number, row in self._tracker.step(frame, time).items() if row.present[0]}
        self._now = time = float(time)
        for number in sorted(rows.keys() - self._followers.keys()):
            self._followers[number] = Follower(self._detector, self._labels, number)
        update = Update({}, self._end_absences(rows), [], {}, {}, time)
        for number, follower in list(self._followers.items()):
            signals, measures = self._measure(rows[number]) if number in rows else ({}, None)
            ended, started = follower.push(time, measures)
            update.events.extend(ended)
            update.started.extend(started)
            if number in rows:
                update.scores[number], update.signals[number] = follower.scores, signals
                update.boxes[number] = tuple(rows[number].boxes()[0].tolist())
            else:
                self._lost_at.setdefault(number, time)
                if time - follower.seen_at > MEMORY_SECONDS:
                    del self._followers[number]
        return update

    def finish(self) -> list[Event]:
        """End the stream, and return the events that were still under way."""
        followers, self._followers = self._followers, {}
        ended = [event for follower in followers.values() for event in follower.finish()]
        return ended + self._end_absences(list(self._lost_at))

    def read(self, source: int | PathLike = 0) -> Generator[Update]:
        """Push the frames of a camera, given by its number, or of a file at its real pace.

        Frames that come while the caller is busy are dropped. The last update holds what `finish` gives, even
        when the camera fails or the work is cancelled. That is raised after it.
        """
        with closing(live_frames(source, self._mirror)) as frames:
            try:
                for frame in frames:
                    yield self.push(frame, frame.time)
            except MienError, OSError, Cancelled, KeyboardInterrupt:
                yield self._last_update()
                raise
        yield self._last_update()

    def _measure(self, row: Track) -> tuple[dict[str, float], Floats]:
        """The named signals, and `Detector.measure` from them."""
        signals = measure_signals(row)
        named = dict(zip(COLUMNS, np.hstack([*signals.values()])[0].tolist(), strict=True))
        return named, self._detector.measure(row, as_columns(signals))

    def _last_update(self) -> Update:
        return Update({}, self.finish(), [], {}, {}, self._now)

    def _end_absences(self, numbers: Collection[int]) -> list[Event]:
        losses = {number: self._lost_at.pop(number, self._now) for number in numbers}
        return [
            Event(number, MISSING, round(lost_at, 3), round(self._now, 3), math.nan)
            for number, lost_at in losses.items()
            if lost_at < self._now
        ]
