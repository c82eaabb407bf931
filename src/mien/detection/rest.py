"""Find the score of the resting face. Every scan, stream and threshold takes its rest from here.

It is the level from which the frames are best explained as either resting or about 1 higher: first for the
person, starting from what is known of them or of faces in general, and then for each half minute.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from mien.detection.features import Population
from mien.detection.tuning import Tuning
from mien.signals.clock import Clock, running_sums
from mien.support.arrays import Floats

if TYPE_CHECKING:
    from mien.detection.footage import Evidence

DRIFT_SECONDS, KNOT_SECONDS = 30.0, 2.0
CELL = 0.05
GRID = CELL * np.arange(-80, 81)
# The chance that rest is nowhere near where it was expected, and that a frame is neither resting nor acting.
UNEXPECTED, ODD = 1e-6, 0.003


@dataclass(frozen=True)
class TaughtRest:
    """What teaching says of an action's raw score at rest.

    Attributes
    ----------
    level, spread : float
        Where the taught people rest, and how far a stranger may differ.
    people : dict
        Where each named person rests.
    noise : float
        How far the score wanders while a face rests.
    usual, gauge : list of float
        Each column in the usual resting face, and its weight in telling how far any face is acting.
    gauge_spread : float
        How far that errs.
    """

    level: float
    spread: float
    people: dict[str, float]
    noise: float
    usual: list[float]
    gauge: list[float]
    gauge_spread: float

    def of_stranger(self, raw: Floats, measures: Floats) -> tuple[float, float]:
        """Where someone should rest, give or take how much, by the taught people and by the gauge."""
        away = measures[:, : len(self.usual)] - self.usual
        away[np.isnan(away)] = 0
        acting = (away @ self.gauge).mean()
        trust = np.array([self.spread, np.hypot(self.gauge_spread, self.noise)]) ** -2
        return float(trust @ [self.level, raw.mean() - acting] / trust.sum()), float(trust.sum() ** -0.5)


def learn_rest(
    evidence: Evidence,
    rests: Floats,
    variance: float,
    weights: Floats,
    shares: Floats,
    usual: Population,
    tuning: Tuning,
) -> TaughtRest:
    """From each taught person's features at rest, and the score's variance about that."""
    named, levels = len(usual.rest), rests @ weights
    # The taught people say nothing of how edges and texture differ, which were fitted to make them alike.
    doubts = [*(weights[:named] * usual.between), tuning.drift, tuning.detail_spread * shares[named:].sum()]
    return TaughtRest(
        float(levels.mean()),
        float(np.linalg.norm(np.array(doubts))),
        {name: float(own) for name, own in zip(evidence.footage.people, levels, strict=True) if name},
        float(np.hypot(np.sqrt(variance), tuning.noise)),
        *_learn_gauge(evidence, usual),
    )


def _learn_gauge(evidence: Evidence, usual: Population) -> tuple[list[float], list[float], float]:
    """A linear discriminant of the named signals: 0 on the usual resting face, 1 higher in the marks."""
    columns = evidence.footage.columns
    rest, between, _ = (own[: columns.shape[1]] for own in usual)
    is_used = (np.ptp(columns, axis=0) > 0) & (between > 0)
    change, away = evidence.shown @ evidence.changes(columns) * is_used, (columns - rest) * is_used
    gauge = np.linalg.solve((away.T * evidence.lacking) @ away + np.diag(between**2 + ~is_used), change)
    clearness = gauge @ change + 1e-9
    return rest.tolist(), (gauge / clearness).tolist(), float(clearness**-0.5)


def find_rest(
    clock: Clock, raw: Floats, looks: float, expected: tuple[float, float], noise: float, tuning: Tuning
) -> tuple[Floats, float]:
    """Rest in each of a person's frames, which give so many separate ``looks``, and how far it may err."""
    grid = CELL * np.round(np.median(raw) / CELL) + GRID
    knots, places = np.unique(clock.times // KNOT_SECONDS, return_inverse=True)
    cells = places * len(grid) + np.rint((raw - grid[0]) / CELL).astype(int).clip(0, len(grid) - 1)
    counts = np.bincount(cells, looks * clock.lengths / clock.lengths.sum(), len(knots) * len(grid))
    sums, fits = running_sums(counts.reshape(len(knots), -1)), _fits(noise, tuning)
    prior = _bell(grid - expected[0], expected[1]) + UNEXPECTED
    (chances,) = _likeliest(sums[-1:], fits, np.log(prior), tuning)
    overall = chances @ grid
    reach = DRIFT_SECONDS / KNOT_SECONDS / 2
    around = sums[np.searchsorted(knots, knots + reach)] - sums[np.searchsorted(knots, knots - reach)]
    local = _likeliest(around, fits, -0.5 * ((grid - overall) / tuning.drift) ** 2, tuning) @ grid
    return clock.mean(local[places, None], KNOT_SECONDS)[:, 0], float(
        np.sqrt(chances @ (grid - overall) ** 2)
    )


@lru_cache(64)
def _fits(noise: float, tuning: Tuning) -> Floats:
    """The log likelihood of each score, given each rest."""
    above = GRID[:, None] - GRID
    acting = _bell(np.log(above.clip(1e-3)), 0.5) / above.clip(1e-3)
    moved = tuning.busy * (acting + tuning.opposed * acting.T)
    return np.asarray(np.log((1 - tuning.busy) * _bell(above, noise) + moved + ODD))


def _likeliest(histograms: Floats, fits: Floats, log_prior: Floats, tuning: Tuning) -> Floats:
    """For each histogram of scores, the chance of each rest."""
    looks = histograms.sum(axis=1, keepdims=True).clip(1)
    # One look could as well be of the action as of rest, and says nothing.
    belief = (histograms * (1 - 1 / looks) / (1 + looks / tuning.evidence)) @ fits + log_prior
    belief = np.exp(belief - belief.max(axis=1, keepdims=True))
    return np.asarray(belief / belief.sum(axis=1, keepdims=True))


def _bell(away: Floats, spread: float) -> Floats:
    return np.asarray(np.exp(-0.5 * (away / spread) ** 2) / spread)
