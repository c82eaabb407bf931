"""Give hills the lengths and edges that an action's marks have."""

from dataclasses import dataclass

import numpy as np

from mien.detection.hills import Hills, find_hills
from mien.detection.tuning import Tuning
from mien.signals.clock import STILL_SECONDS, Clock
from mien.support.arrays import Floats

# A held action has surely begun, and not yet ended, while its score is at this share of its height.
SURE_SHARE = 0.8


@dataclass(frozen=True)
class Timing:
    """How marks lie against hills.

    Attributes
    ----------
    lead, lag : float
        How long before its hill a mark starts, and how long after it a mark ends.
    regularity : float
        From 0 to 1: how much the marks' usual length says about any one's.
    """

    lead: float = 0.0
    lag: float = 0.0
    regularity: float = 0.0

    def hills(
        self, clock: Clock, score: Floats, edge: float, usual_seconds: float, is_brief: bool, tuning: Tuning
    ) -> Hills:
        """A score's hills, as they would be marked."""
        hills = find_hills(clock, score, edge, np.inf if is_brief else tuning.ceiling)
        lengths = hills.ends - hills.starts
        fullness = lengths / min(usual_seconds, STILL_SECONDS)
        starts, ends = hills.starts - self.lead, hills.ends + self.lag
        if is_brief:
            worth = np.minimum(4 * fullness, 1)
        else:
            worth = np.minimum(2 * fullness, 1) * fullness.clip(0.5, 2) ** tuning.length
            # A crisp edge stays where it is, and a vague one leans to the usual length.
            rises, falls = _slopes(hills, clock, score, tuning.ceiling)
            shortfall = ((usual_seconds - ends + starts) / (rises + falls + 1e-6)).clip(-1, 1)
            # A hill of quite another length shows that this one is no usual case.
            stretch = self.regularity * shortfall / (1 + np.log(lengths / usual_seconds) ** 4)
            starts, ends = starts - stretch * rises, ends + stretch * falls
        return Hills(*_within_bounds(hills, clock, starts, ends), np.maximum(hills.strengths * worth, 1e-6))


def _slopes(hills: Hills, clock: Clock, score: Floats, ceiling: float) -> tuple[Floats, Floats]:
    """How long each hill takes to rise, and to fall."""
    own, frames = hills.frames(clock.times)
    is_sure = score[frames] >= SURE_SHARE * hills.strengths.clip(max=ceiling)[own]
    own, times, lengths = own[is_sure], clock.times[frames[is_sure]], hills.ends - hills.starts
    return (
        lengths - hills.highest(own, hills.ends[own] - times),
        (lengths - hills.highest(own, times + clock.step - hills.starts[own])).clip(0),
    )


def _within_bounds(hills: Hills, clock: Clock, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """New edges, where no hill gives up its middle half or reaches a neighbour or unseen time."""
    firsts, quarters = np.flatnonzero(clock.is_first), (hills.ends - hills.starts) / 4
    stretches = np.searchsorted(clock.times[firsts], hills.starts + 2 * quarters, "right") - 1
    earliest, latest = (clock.times[own[stretches]] for own in (firsts, np.roll(firsts, -1) - 1))
    between = np.r_[-np.inf, (hills.ends[:-1] + hills.starts[1:]) / 2, np.inf]
    earliest, latest = np.maximum(earliest, between[:-1]), np.minimum(latest + clock.step, between[1:])
    return starts.clip(earliest, hills.starts + quarters), ends.clip(hills.ends - quarters, latest)
