"""Sets of time, as arrays with one ``(start, end)`` row for each span."""

from collections.abc import Iterable, Sequence

import numpy as np

from mien.support.arrays import Bools, Floats


def as_spans(spans: Iterable[Sequence[float]] | Floats) -> Floats:
    return np.array(list(spans), dtype=np.float64).reshape(-1, 2)


def union(spans: Floats) -> Floats:
    """The same time as spans that are sorted and do not touch."""
    if not len(spans):
        return spans
    starts, ends = np.sort(spans[:, 0]), np.sort(spans[:, 1])
    breaks = starts[1:] > ends[:-1]
    return np.column_stack([starts[np.r_[True, breaks]], ends[np.r_[breaks, True]]])


def covers(spans: Floats, times: Floats) -> Bools:
    """Whether each time lies in a span, counting a span's start but not its end."""
    return np.asarray(np.searchsorted(union(spans).ravel(), times, side="right") % 2 == 1)


def intersection(first: Floats, second: Floats) -> Floats:
    pieces = _pieces(first, second)
    return union(pieces[covers(first, pieces[:, 0]) & covers(second, pieces[:, 0])])


def difference(first: Floats, second: Floats) -> Floats:
    pieces = _pieces(first, second)
    return union(pieces[covers(first, pieces[:, 0]) & ~covers(second, pieces[:, 0])])


def length(spans: Floats) -> float:
    """Seconds covered, counting overlaps once."""
    return float(np.diff(union(spans), axis=1).sum())


def trim(events: Floats, within: Floats) -> Floats:
    """Each event from its first to its last moment ``within``. Events wholly outside are dropped."""
    within = union(within)
    first = np.searchsorted(within[:, 1], events[:, 0], side="right")
    is_point = events[:, 0] == events[:, 1]
    last = np.where(is_point, first, np.searchsorted(within[:, 0], events[:, 1]) - 1)
    kept = np.where(is_point, covers(within, events[:, 0]), first <= last)
    starts, ends = events[kept].T
    starts, ends = np.maximum(starts, within[first[kept], 0]), np.minimum(ends, within[last[kept], 1])
    return np.column_stack([starts, ends])


def _pieces(first: Floats, second: Floats) -> Floats:
    edges = np.union1d(first, second)
    return np.column_stack([edges[:-1], edges[1:]])
