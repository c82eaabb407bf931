"""One action's scores and hills in the last few seconds of a stream."""

import math
from dataclasses import replace

import numpy as np

from mien.detection.action import Action, Standard
from mien.detection.detector import Detector, Frames
from mien.detection.doubt import doubted
from mien.detection.features import columns_of
from mien.detection.hills import Hills
from mien.detection.timing import SURE_SHARE, Timing
from mien.signals.clock import APART_SECONDS, Clock
from mien.support.arrays import Floats

# A face that has kept a pose for this long is taken to go on keeping it.
HOLD_SECONDS = 0.13
STROKE_SECONDS = 0.5
# Learning takes longer with more frames, and a quick action shows often enough in this many.
MOST_FRAMES = 2700
# A face is new until it has been seen for this many of an action's lengths. It may then rest at any level
# that it has kept for this long, within this many spreads of other faces.
NEW_LENGTHS, KEPT_SECONDS, STRANGEST = 5, 1.0, 3
# No score under this share of the threshold makes an event, however long it lasts.
STIRRING = 0.8
NO_HILLS = Hills(*np.zeros((3, 0)))


class Watch:
    """`learn` is slow and needed now and then. `look` is quick and needed in each frame.

    Attributes
    ----------
    scores : (recent frames,)
        NaN where the action cannot be seen. The newest are averaged over the past alone.
    delay : float
        How long a frame's score takes to settle.
    """

    def __init__(self, detector: Detector, action: Action) -> None:
        self._detector, self.action = detector, action
        self._untimed = replace(action, timing=Timing())
        # A face that has not moved yet is no still, whose faintest change must be its action.
        self._lively = replace(action, tuning=replace(action.tuning, lively=1e-9))
        self.standard = Standard(np.full(1, np.nan), 1)
        # A movement shows only once its stroke is made.
        _, *of_movements = action.by_kind(np.abs(action.shares) / np.abs(action.shares).sum())[0].sum(axis=1)
        self.learned_at, self.delay = -math.inf, action.window / 2 + STROKE_SECONDS * sum(of_movements)

    def learn(self, past: Frames) -> None:
        """Find the person's rest and usual strength, as they are at the end of these frames."""
        self.learned_at = past.times[-1]
        # As few frames as a scan would read.
        kept = np.unique(np.floor(past.times * self.action.rate + 1e-3), return_index=True)[1][-MOST_FRAMES:]
        past = Frames._make(values[kept] for values in past)
        seen, clock, terms = self._detector.terms(self.action, past)
        if seen.any():
            raw, measures = terms.sum(axis=1), past.measures[seen]
            is_new = clock.lengths.sum() < NEW_LENGTHS * self.action.seconds
            known = self._first_rest(clock, raw, measures) if is_new else None
            rest, height = self._lively.standard(clock, raw, known, measures)
            self.standard = Standard(rest[-1:], height)

    def _first_rest(self, clock: Clock, raw: Floats, measures: Floats) -> float:
        """A new face rests as it mostly is, unless it has kept a likelier level or no one rests so."""
        usual, spread = self.action.rest.of_stranger(raw, measures)
        lowest = -float(clock.lasting(-raw, KEPT_SECONDS).max())
        return min(float(np.median(raw)), max(usual, lowest), usual + STRANGEST * spread)

    def look(self, recent: Frames, with_stills: Frames) -> None:
        """Score the recent frames, given them also `with_stills`."""
        count = len(recent.times)
        raw, scores = np.full((2, len(with_stills.times)), np.nan)
        seen, clock, terms = self._detector.terms(self.action, with_stills)
        if seen.any():
            raw[seen] = terms.sum(axis=1)
            scores[seen] = self.action.score(clock, raw[seen], self.standard)
        self._recent, self.scores, self._held = recent, scores[:count], math.nan
        self._hills: Hills | None = None
        if not self.action.is_brief and recent.times[0] <= recent.times[-1] - HOLD_SECONDS:
            # A score that has just been below rest may be swinging, as the brows seem to in a nod.
            dip = min(self._lowest_since(recent.times[-1] - self.action.window), 0)
            # Only the averaging is undone: what a scan takes off for a level that lasts stays off.
            unaveraged = (raw[count:].min() - raw[count - 1]) / self.standard.height
            self._held = self.scores[-1] + unaveraged + dip
            newest = self.scores[count - len(raw) :]
            np.fmax(newest, self._held, out=newest)

    @property
    def is_stirring(self) -> bool:
        """Whether the newest scores are worth cutting into hills. A brief action must be seen to pass."""
        seconds = self.action.seconds if self.action.is_brief else self.delay
        peak = np.fmax.reduce(self.scores[_showing_at(self._recent, self._recent.times[-1] - seconds) :])
        is_passing = not self.action.is_brief or self.scores[-1] <= SURE_SHARE * peak
        return bool(peak >= STIRRING * self.action.threshold and is_passing)

    def rise_since(self, time: float) -> float:
        """How far the newest score is above the lowest since then."""
        return float(self.scores[-1] - self._lowest_since(time))

    def hills(self) -> Hills:
        """One that is under way is at least as strong as the pose that the face keeps."""
        if self._hills is None:
            self._hills = hills = self._cut(self._untimed)
            if len(hills.starts):
                times, measures, columns = *self._recent[:2], columns_of(self._detector.front_end)
                strengths = np.fmax(hills.strengths, self._held * (hills.ends > times[-1]))
                hills = hills._replace(strengths=strengths)
                self._hills = doubted(self.action, columns, hills, times, measures, self.scores)
        return self._hills

    def hills_as_marked(self) -> Hills:
        """The same hills, with the edges that a scan would give them."""
        return self._cut(self.action)

    def _lowest_since(self, time: float) -> float:
        return float(np.fmin.reduce(self.scores[_showing_at(self._recent, time) :]))

    def _cut(self, action: Action) -> Hills:
        seen = np.isfinite(self.scores)
        return (
            action.hills(Clock(self._recent.times[seen]), self.scores[seen]) if seen.sum() > 1 else NO_HILLS
        )


def with_stills(recent: Frames) -> Frames:
    """The frames, then the newest again, each far from any other: as poses with no movement or averaging."""
    held = since(recent, recent.times[-1] - HOLD_SECONDS).measures
    times = recent.times[-1] + APART_SECONDS * np.arange(1, len(held) + 1)
    return followed_by(recent, times, held)


def followed_by(frames: Frames, times: Floats, measures: Floats) -> Frames:
    times = np.append(frames.times, times)
    return Frames(times, np.vstack([frames.measures, measures]), np.zeros(len(times), bool))


def since(frames: Frames, time: float) -> Frames:
    first = _showing_at(frames, time)
    return Frames._make(values[first:] for values in frames)


def _showing_at(frames: Frames, time: float) -> int:
    return max(int(np.searchsorted(frames.times, time, "right")) - 1, 0)
