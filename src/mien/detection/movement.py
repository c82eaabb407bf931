"""The kinds of feature that a signal gives over a window of time. Each holds at any frame rate."""

from collections.abc import Callable

import numpy as np

from mien.signals.clock import Clock
from mien.support.arrays import Bools, Floats

WOBBLE_SECONDS = 0.3
# Turns that are closer together than the first are jitter. A stroke gains nothing by being under the second.
JITTER_SECONDS, QUICKEST_STROKE = 0.08, 0.25


def speeds(clock: Clock, columns: Floats, window: float) -> Floats:
    """By each column's distance from its own recent mean."""
    return _pooled(clock, np.abs(columns - clock.mean(columns, WOBBLE_SECONDS)), window)


def swings(clock: Clock, columns: Floats, window: float) -> Floats:
    """By the slowest of three strokes in a row: there, back and there. A glance aside has only two."""
    paces = np.zeros_like(columns)
    for index, values in enumerate(clock.mean(columns, JITTER_SECONDS).T):
        steps = values[1:] - values[:-1]
        moving = np.flatnonzero(np.abs(steps) > 1e-6)
        turns = moving[1:][np.diff(steps[moving] > 0)]
        # Strokes run from turn to turn, and a gap is a stroke with no pace.
        is_end = clock.is_first | clock.is_last
        is_end[turns] = True
        ends = np.flatnonzero(is_end)
        own = np.abs(np.diff(values[ends])) / np.diff(clock.times[ends]).clip(QUICKEST_STROKE)
        own = np.concatenate([[0], own * ~clock.is_first[ends[1:]], [0]])
        paces[:-1, index] = np.repeat(np.min([own[:-2], own[1:-1], own[2:]], axis=0), np.diff(ends))
    return _pooled(clock, paces, window)


def _pooled(clock: Clock, values: Floats, window: float) -> Floats:
    return np.asarray(np.sqrt(clock.mean(values, window).clip(0)))


KINDS: dict[str, Callable[[Clock, Floats, float], Floats]] = {
    "level": Clock.mean,
    "speed": speeds,
    "swing": swings,
}


def features(clock: Clock, columns: Floats, window: float, used: Bools | None = None) -> Floats:
    """Frames × each kind of each column, or of those that are ``used``: kinds × columns."""
    wanted = np.ones((len(KINDS), columns.shape[1]), bool) if used is None else used
    found = [
        kind(clock, columns[:, own], window)
        for kind, own in zip(KINDS.values(), wanted, strict=True)
        if own.any()
    ]
    return np.hstack([columns[:, :0], *found])
