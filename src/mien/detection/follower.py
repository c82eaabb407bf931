"""Tell when one face's actions start and end, from the past alone.

Each frame scores the last few seconds as a scan would. Rest and the person's usual strength change slowly,
so the actions take turns to learn them again from a longer past.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mien.detection.action import LASTING_SECONDS
from mien.detection.detector import Detector, Frames, Trace
from mien.detection.watch import NO_HILLS, Watch, followed_by, since, with_stills
from mien.signals.clock import GAP_SECONDS, STILL_SECONDS
from mien.support.arrays import Floats

MEMORY_SECONDS, RECENT_SECONDS = 180.0, LASTING_SECONDS + 2
# An action learns again after this long, or sooner while a face is new.
LEARN_SECONDS = 3.0
# An event outlives dropped frames for this long.
STALL_SECONDS = 2.0


class Event(NamedTuple):
    """An action of one face, in seconds. ``(missing)`` has no confidence."""

    face: int
    label: str
    start: float
    end: float
    confidence: float


class _UnderWay(NamedTuple):
    """An event's announced start, the span of its hill so far, and its greatest strength."""

    start: float
    first: float
    last: float
    strength: float


class Follower:
    """One face of a stream. It reports the actions with these ``labels``. Any others are their rivals."""

    def __init__(self, detector: Detector, labels: Collection[str], number: int) -> None:
        self._detector, self._number = detector, number
        self._watches = [Watch(detector, action) for action in detector.actions]
        self._shown = [watch for watch in self._watches if watch.action.label in labels]
        self._past = Frames(np.zeros(0), np.zeros((0, detector.width), np.float32), np.zeros(0, bool))
        self._recent = self._past
        self._under_way: dict[Watch, _UnderWay] = {}
        self._ended_at = dict.fromkeys(self._shown, -math.inf)
        self._now = self.seen_at = -math.inf

    @property
    def scores(self) -> dict[str, float]:
        """In the last frame that showed the face."""
        return {one.action.label: one.action.confidence(one.scores[-1:]).item() for one in self._shown}

    def push(self, time: float, measures: Floats | None) -> tuple[list[Event], list[Event]]:
        """The events that end and those that start, given `Detector.measure` of the face if it is there."""
        is_lost = time - self.seen_at > (GAP_SECONDS if measures is None else STALL_SECONDS)
        ended, self._now = self.finish() if is_lost else [], time
        if measures is None:
            return ended, []
        self._past = followed_by(since(self._past, time - MEMORY_SECONDS), np.array([time]), measures)
        self._recent, self.seen_at = since(self._past, time - RECENT_SECONDS), time
        self._learn()
        frames = with_stills(self._recent)
        for watch in self._watches:
            watch.look(self._recent, frames)
        ended += [self._end(watch) for watch in list(self._under_way) if not self._carry_on(watch)]
        stirred = [watch for watch in self._shown if watch not in self._under_way and watch.is_stirring]
        return ended, list(filter(None, map(self._start, stirred)))

    def finish(self) -> list[Event]:
        """End the events that are under way."""
        return [self._end(watch) for watch in list(self._under_way)]

    def _learn(self) -> None:
        """One action in a frame at most, but for the face's first."""
        age, stalest = self._now - self._past.times[0], min(self._watches, key=lambda one: one.learned_at)
        if self._now - stalest.learned_at >= min(age / 4, LEARN_SECONDS):
            for watch in [stalest] if age else self._watches:
                watch.learn(self._past)

    def _start(self, watch: Watch) -> Event | None:
        action, newest = watch.action, slice(-1, None)
        hill = action.events(watch.hills().take(newest))
        if not len(hill.starts):
            return None
        first, last, strength = (values.item() for values in hill)
        # Rest is learned anew now and then, which can lift an old hill, or join two. So one that reaches back
        # into the last event, or beyond the recent frames, must have risen since, and be up now.
        earliest = max(self._ended_at[watch], self._now - RECENT_SECONDS)
        has_risen = last > self._now and watch.rise_since(earliest) > action.edge * action.threshold
        has_moved = first > earliest or has_risen
        first = max(first, earliest)
        if not has_moved or last < self._now - watch.delay - GAP_SECONDS:
            return None
        traces = [
            Trace(one.scores, one.hills() if one.action.label in action.rivals else NO_HILLS, one.standard)
            for one in self._watches
        ]
        # A pose that is more like a (none) than like a mark must wait, until its length tells them apart.
        is_young = not action.is_brief and last - first < min(action.seconds, STILL_SECONDS) / 2
        wary = replace(action, tuning=replace(action.tuning, veto=1)) if is_young else action
        if not len(self._detector.contested(wary, hill, self._recent, traces).starts):
            return None
        start = np.clip(watch.hills_as_marked().starts[-1], self._ended_at[watch], self._now)
        self._under_way[watch] = _UnderWay(start, first, min(last, self._now), strength)
        return self._event(watch, start, self._now, strength)

    def _carry_on(self, watch: Watch) -> bool:
        """Extend an event by its hill. False once that has ended, in scores that have settled."""
        event, hills, times = self._under_way[watch], watch.hills(), self._recent.times
        # Dropped frames cut a hill in two, and the second part begins with the very next frame.
        following = times[min(int(np.searchsorted(times, event.last, "right")), len(times) - 1)]
        own = hills.take((hills.starts <= following) & (hills.ends > event.first))
        # A faint hill can pass for the foot of the one before, until it grows.
        last = own.ends[-1] if len(own.ends) else self._now if watch.is_stirring else event.last
        strength = float(own.strengths.max(initial=event.strength))
        event = event._replace(last=min(last, self._now), strength=strength)
        self._under_way[watch] = event
        return bool(event.last >= self._now - max(watch.delay, GAP_SECONDS * np.isnan(watch.scores[-1])))

    def _end(self, watch: Watch) -> Event:
        (start, first, last, strength), hills = self._under_way.pop(watch), watch.hills()
        ends = watch.hills_as_marked().ends[(hills.starts <= last) & (hills.ends > first)]
        self._ended_at[watch] = last
        return self._event(watch, start, np.clip(np.append(last, ends)[-1], start, self._now), strength)

    def _event(self, watch: Watch, start: float, end: float, strength: float) -> Event:
        values = np.round([start, end, watch.action.confidence(np.array(strength))], 3)
        return Event(self._number, watch.action.label, *values.tolist())
