"""Cut a score into hills: the events that it would give at any threshold."""

from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from mien.signals.clock import Clock
from mien.support.arrays import Bools, Floats, Ints, ranges

HEIGHTS = np.geomspace(0.15, 4, 30)


class Hills(NamedTuple):
    """In order of time. A strength is a hill's height, or less if it is short for its action."""

    starts: Floats
    ends: Floats
    strengths: Floats

    def take(self, which: Bools | Ints | slice) -> Hills:
        return Hills(*(values[which] for values in self))

    def meeting(self, starts: Floats, ends: Floats) -> tuple[Ints, Ints, Floats]:
        """Each pair of a hill and a span that overlap, and their intersection over union."""
        first = np.searchsorted(np.maximum.accumulate(self.ends), starts, "right")
        spans, own = ranges(first, np.searchsorted(self.starts, ends))
        return own, spans, overlap(self.starts[own], self.ends[own], starts[spans], ends[spans])

    def frames(self, times: Floats) -> tuple[Ints, Ints]:
        """Each pair of a hill and a frame in it."""
        return ranges(np.searchsorted(times, self.starts), np.searchsorted(times, self.ends))

    def highest(self, own: Ints, values: Floats) -> Floats:
        """For each hill, the highest of the values that are its ``own``, and at least 0."""
        highest = np.zeros(len(self.starts))
        np.fmax.at(highest, own, values)
        return highest


def find_hills(clock: Clock, score: Floats, edge: float, ceiling: float) -> Hills:
    """Each hill runs while the score is above the share ``edge`` of its height, or of ``ceiling`` if less."""
    found: list[tuple[Floats, ...]] = [(np.zeros(0),) * 3]
    heights = HEIGHTS[: np.searchsorted(HEIGHTS, min(float(score.max()), ceiling), "right")]
    # Only the heights at which the score has a summit can give a hill.
    rises = np.diff(score, prepend=0, append=0)
    summits = score[(clock.is_first | (rises[:-1] >= 0)) & (clock.is_last | (rises[1:] <= 0))]
    has_summit = np.bincount(np.searchsorted(heights, summits, "right"), minlength=len(heights) + 1)[1:]
    for height, next_height in compress(pairwise([*heights, np.inf]), has_summit):
        level = edge * height
        first, last = runs(score > level, clock.is_first)
        peaks = np.maximum.reduceat(np.where(score > level, score, 0), first)
        if (own := (peaks >= height) & (peaks < next_height)).any():
            edges = (
                _crossing(clock, score, level, first[own], -1),
                _crossing(clock, score, level, last[own], 1),
            )
            found.append((*edges, peaks[own]))
    hills = Hills(*map(np.concatenate, zip(*found, strict=True)))
    return hills.take(np.argsort(hills.starts))


def runs(is_on: Bools, is_first: Bools) -> tuple[Ints, Ints]:
    """The first and the last frame of each run."""
    carries_on = is_on[1:] & is_on[:-1] & ~is_first[1:]
    return np.flatnonzero(is_on & ~np.append(False, carries_on)), np.flatnonzero(
        is_on & ~np.append(carries_on, False)
    )


def intersection(starts: Floats, ends: Floats, other_starts: Floats, other_ends: Floats) -> Floats:
    latest_start, earliest_end = np.maximum(starts, other_starts), np.minimum(ends, other_ends)
    return np.asarray(earliest_end - latest_start).clip(0)


def overlap(starts: Floats, ends: Floats, other_starts: Floats, other_ends: Floats) -> Floats:
    """Intersection over union."""
    both = intersection(starts, ends, other_starts, other_ends)
    return np.asarray(both / (ends - starts + other_ends - other_starts - both + 1e-12))


def _crossing(clock: Clock, score: Floats, level: float, inside: Ints, side: int) -> Floats:
    """When the score passes a level, between each of these frames and its neighbour on one side."""
    outside = (inside + side) % len(score)
    is_cut = clock.is_first[inside if side < 0 else outside]
    share = (score[inside] - level) / np.maximum(score[inside] - score[outside], 1e-9)
    between = clock.times[inside] + share * (clock.times[outside] - clock.times[inside])
    return np.where(
        is_cut, clock.times[inside] + (side > 0) * clock.step, between + min(clock.step, 1 / 30) / 2
    )
