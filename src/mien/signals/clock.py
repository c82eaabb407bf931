"""Windows of time over frames that come at any rate, with gaps."""

from collections.abc import Sequence

import numpy as np

from mien.support.arrays import Floats, Ints

# Recordings are laid on one clock this far apart, so that no window spans two.
APART_SECONDS = 100.0
# A face that is lost for no longer than this, or than a few frames, carries on with what it was doing.
GAP_SECONDS, GAP_FRAMES = 0.3, 3.5
STILL_SECONDS = 2.0


class Clock:
    """Some frames' ``times``, their usual ``step``, their ``lengths``, and which border on a gap."""

    def __init__(self, times: Floats) -> None:
        # A stream makes several in each frame, where the overhead of np.median, np.diff and np.roll tells.
        self.times, steps = times, times[1:] - times[:-1]
        near = np.sort(steps[steps < APART_SECONDS / 2])
        self.step = float(near[len(near) // 2] + near[~(len(near) // 2)]) / 2 if len(near) else STILL_SECONDS
        self.is_first, self.is_last = np.ones((2, len(times)), bool)
        self.is_first[1:] = self.is_last[:-1] = steps > max(GAP_FRAMES * self.step, GAP_SECONDS)
        self.lengths = np.full(len(times), self.step)
        np.copyto(self.lengths[:-1], steps, where=~self.is_last[:-1])
        self._borders = _in_turns(times, times + self.lengths * (1 - 1e-6)) - self.step / 2

    def mean(self, values: Floats, seconds: float) -> Floats:
        """The mean of frames × columns over a window around each frame."""
        sums = running_sums(values)
        places = (np.arange(len(self._borders)) + 1) // 2
        first, last = (np.interp(self.times + side * seconds / 2, self._borders, places) for side in (-1, 1))
        means = rows_at(sums, last)
        means -= rows_at(sums, first)
        means /= (last - first + 1e-12)[:, None]
        return means

    def lasting(self, values: Floats, seconds: float) -> Floats:
        """The part of a curve that stays up for this long: its morphological opening."""
        windows = self._windows(-seconds / 2, seconds / 2)
        return _extremes(np.maximum, _extremes(np.minimum, values, windows), windows)

    def sudden(self, values: Floats, seconds: float) -> Floats:
        """How far a curve has risen within this long."""
        began: Floats = np.maximum.accumulate(np.where(self.is_first, self.times, -np.inf))
        before = np.interp(np.maximum(self.times - seconds, began), self.times, values)
        lowest = _extremes(np.minimum, values, self._windows(-seconds, 0))
        return np.asarray(values - np.minimum(lowest, before))

    def _windows(self, start: float, end: float) -> Ints:
        """Where a window starts and stops, in turns, when it is placed by each frame's time."""
        first = np.searchsorted(self.times, self.times + start)
        return _in_turns(first, np.searchsorted(self.times, self.times + end, side="right"))


def _extremes(extreme: np.ufunc, values: Floats, windows: Ints) -> Floats:
    """The least or the greatest value in each window."""
    return np.asarray(extreme.reduceat(np.concatenate([values, values[:1]]), windows)[::2])


def _in_turns(even: np.ndarray, odd: np.ndarray) -> np.ndarray:
    return np.array([even, odd]).ravel("F")


def end_to_end(recordings: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Several recordings' times on one clock, and where each recording's zero lies on it."""
    zeros = np.cumsum([0.0, *(np.ceil(times.max(initial=0)) + APART_SECONDS for times in recordings[:-1])])
    return np.concatenate([times + zero for times, zero in zip(recordings, zeros, strict=True)]), zeros


def running_sums(values: np.ndarray) -> Floats:
    """Row i is the sum of the rows before i."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def rows_at(values: Floats, places: Floats) -> Floats:
    """Rows at places that may lie between them."""
    below = np.minimum(places.astype(int), len(values) - 2)
    lower, rows = (np.asarray(values.take(own, axis=0)) for own in (below, below + 1))
    rows -= lower
    rows *= (places - below)[:, None]
    rows += lower
    return rows
