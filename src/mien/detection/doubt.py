"""Keep a cover that comes or goes from making an event."""

import numpy as np

from mien.detection.action import Action
from mien.detection.features import Column
from mien.detection.hills import Hills
from mien.signals.clock import APART_SECONDS, GAP_SECONDS, Clock
from mien.support.arrays import Bools, Floats

# What an odd frame's score counts for, towards a hill's strength.
ODD_SHARE = 0.25


def doubted(
    action: Action, columns: list[Column], hills: Hills, times: Floats, measures: Floats, scores: Floats
) -> Hills:
    """Frames in which the face may look odd can carry an event on, but hardly make one."""
    tuning = action.tuning
    is_odd = _from_loss(times, np.isfinite(scores)) < (action.seconds / 2 if action.is_brief else tuning.odd)
    unmeshed = action.shares[: len(columns)] @ [not column.signal.is_meshed for column in columns]
    if not action.is_brief and unmeshed < 0.5:
        # A cover on any part drags the whole mesh along, though too slowly to mimic a brief action.
        counts = np.isfinite(measures).sum(axis=1)
        is_whole = counts == counts.max()
        is_odd |= _from_loss(times, is_whole) < np.where(is_whole, tuning.odd, tuning.dragged)
    own, frames = hills.frames(times)
    peaks, trusted = (
        hills.highest(own, one[frames]) + 1e-9 for one in (scores, np.where(is_odd, ODD_SHARE, 1) * scores)
    )
    return hills._replace(strengths=hills.strengths * trusted / peaks)


def _from_loss(times: Floats, seen: Bools) -> Floats:
    """How far each frame is from where something was lost or found. A recording's own ends are no loss."""
    clock, is_opening = Clock(times[seen]), np.diff(times, prepend=-np.inf) > APART_SECONDS / 2
    borders = clock.times[clock.is_first | clock.is_last]
    ends = times[is_opening | np.roll(is_opening, -1)]
    return _distances(times, borders[_distances(borders, ends) > GAP_SECONDS])


def _distances(times: Floats, others: Floats) -> Floats:
    """From each time to the nearest of the others."""
    following, others = np.searchsorted(others, times), np.r_[-np.inf, others, np.inf]
    since, until = times - others[following], others[following + 1] - times
    return np.asarray(np.minimum(since, until))
