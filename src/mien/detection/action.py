"""One action's detector: a weighted sum of a few features, about 0 at rest and 1 at a usual mark's height."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mien.detection.hills import Hills
from mien.detection.movement import KINDS, features
from mien.detection.rest import TaughtRest, find_rest
from mien.detection.timing import Timing
from mien.detection.tuning import Tuning
from mien.signals.clock import Clock
from mien.support.arrays import Bools, Floats

# A brief action is well within the first of these. A held one counts for less after the second.
BRIEF_SECONDS, LASTING_SECONDS = 0.6, 4.0
# What stays for this long is no brief action however suddenly it began, but such as closed eyes.
HELD_SECONDS = 2.5
# An action can do without what gives less than this share of its score.
MINOR_SHARE = 0.3
# The quickest blinks show in a frame or two, and averaging would flatten them.
UNSMOOTHED_SECONDS, LONGEST_WINDOW = 0.1, 0.6


class Standard(NamedTuple):
    """What a raw score is measured against: rest in each frame, and this person's usual strength."""

    rest: Floats
    height: float


@dataclass(frozen=True, eq=False)
class Action:
    """Its features are each of `KINDS` of each column, and one projection of each detail.

    Attributes
    ----------
    seconds : float
        The marks' usual length.
    weights, shares : (features,)
        Each feature's weight, and how much of a usual mark's score it gives.
    directions : list of (width,)
        What each detail is projected on. Empty where its weight is 0.
    rivals : list of str
        The actions that it is mistaken for, and that are known to come without it.
    refused : (false alarms, width)
        The `likeness.outlines` of what was answered ``(none)``.
    """

    label: str
    seconds: float
    is_brief: bool
    weights: Floats
    shares: Floats
    directions: list[Floats]
    rest: TaughtRest
    tuning: Tuning
    edge: float
    threshold: float
    rivals: list[str]
    timing: Timing = field(default_factory=Timing)
    refused: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def window(self) -> float:
        return window_for(self.seconds, self.tuning)

    @property
    def rate(self) -> float:
        """The frames a second that it needs."""
        _, speeds, swings = np.abs(self.by_kind(self.shares)[0]).sum(axis=1)
        # Each stroke of a swing is as quick as a brief action.
        if self.is_brief or swings > MINOR_SHARE:
            return 30.0
        return 15.0 if self.seconds < 1 or speeds + swings else 7.5

    def terms(self, clock: Clock, measures: Floats) -> Floats:
        """Frames × the features in use, each times its weight. ``measures`` is columns, then projections."""
        named = measures.shape[1] - len(self.directions)
        columns, details = measures[:, :named], measures[:, named:]
        of_columns, of_details = self.by_kind(self.weights != 0)
        found = [features(clock, columns, self.window, of_columns)]
        found += [clock.mean(details[:, of_details], self.window)] if of_details.any() else []
        return np.asarray(np.hstack(found) * self.weights[self.weights != 0])

    def by_kind(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A value for each feature, as kinds × columns and then the details."""
        named = len(values) - len(self.directions)
        return values[:named].reshape(len(KINDS), -1), values[named:]

    def standard(self, clock: Clock, raw: Floats, known_rest: float | None, measures: Floats) -> Standard:
        """From all the raw scores of one person, and the measures that they came from."""
        tuning = self.tuning
        firsts = np.flatnonzero(clock.is_first)
        widest = float(np.max(np.maximum.reduceat(raw, firsts) - np.minimum.reduceat(raw, firsts)))
        liveliness = min(widest / tuning.lively, 1) ** 2
        # A lively face gives a new look in each action's length, and a frozen one only in each recording.
        most = clock.lengths.sum() / self.seconds
        looks = min(len(firsts) + liveliness**0.5 * most, most)
        expected = self.rest.of_stranger(raw, measures) if known_rest is None else (known_rest, tuning.drift)
        rest, doubt = find_rest(clock, raw, looks, expected, self.rest.noise, tuning)
        strengths = self.hills(clock, self.score(clock, raw, Standard(rest, 1))).strengths
        # Where rest is in doubt, a face must stand clear of that doubt. A brief action needs no rest.
        least = tuning.caution * doubt * (not self.is_brief)
        return Standard(rest, max(_usual_height(strengths, widest, liveliness, tuning), least))

    def score(self, clock: Clock, raw: Floats, standard: Standard) -> Floats:
        rise = raw - standard.rest
        if self.is_brief:
            passing = rise - clock.lasting(rise, self.seconds + self.tuning.leeway)
            held = clock.lasting(rise, HELD_SECONDS)
            # One that ends on another level, as a blink does when the gaze drops, still begins suddenly.
            sudden = clock.sudden(rise - held, self.tuning.onset)
            return np.asarray((passing + self.tuning.sudden * (sudden - passing)) / standard.height)
        lasting = clock.lasting(rise, LASTING_SECONDS).clip(0)
        return np.asarray((rise - self.tuning.lasting * lasting) / standard.height)

    def hills(self, clock: Clock, score: Floats) -> Hills:
        return self.timing.hills(clock, score, self.edge, self.seconds, self.is_brief, self.tuning)

    def is_event(self, hills: Hills) -> Bools:
        return hills.strengths >= self.threshold

    def events(self, hills: Hills) -> Hills:
        return hills.take(self.is_event(hills))

    def confidence(self, scores: Floats) -> Floats:
        """From 0 to 1, and one half at the threshold."""
        squares = (scores.clip(0) / self.threshold) ** 2
        return np.asarray(squares / (1 + squares))


def _usual_height(strengths: Floats, widest: float, liveliness: float, tuning: Tuning) -> float:
    """How strongly someone acts, by their own events. A frozen face has no noise to be taken for one."""
    # Only a level that it keeps is magnified so far. A slight movement may be another action's leak.
    least = float(np.clip(widest / tuning.faintest_frozen, tuning.faintest_frozen, tuning.faintest))
    height = max(liveliness, least)
    for _ in range(10):
        events, with_near = (passing(strengths, share * tuning.threshold * height) for share in (1, 0.5))
        # The top of the noise has many lesser hills just beneath it. Real events stand apart.
        is_apart = passing(tuning.near_misses * events.sum() + 1e-9, (with_near - events).sum())
        weights = is_apart * events / (events.sum() + tuning.usual_events * liveliness + 0.01)
        height = float(np.clip(np.exp(weights @ np.log(strengths)), least, 1 / tuning.faintest))
    return height


def window_for(seconds: float, tuning: Tuning) -> float:
    """The time over which features are averaged, for an action of this length."""
    return min(tuning.smoothing * max(seconds - UNSMOOTHED_SECONDS, 0.01), LONGEST_WINDOW)


def passing(strengths: np.floating | Floats, threshold: float | np.floating | Floats) -> Floats:
    """A smooth step from 0 to 1 at the threshold."""
    return np.asarray(1 / (1 + (threshold / strengths) ** 8))
