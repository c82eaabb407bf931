"""From evidence to confidence, fitted on examples that were held out."""

from dataclasses import dataclass

import numpy as np

from mien.support.arrays import Floats, Ints, softmax

PRIOR_SHARPNESS = 6.0
# The prior's standard deviation, in natural logarithms.
PRIOR_WIDTH = 0.5
# A clip halfway between the actions has a strangeness of 1.
PRIOR_LIMIT = 0.8
LEAST_LIMIT = 0.4
PRIOR_CLIPS = 4
KNOWN_SHARE = 0.95
# The chance that a label is wrong, so that one such example cannot blunt every confidence.
SLIP = 0.005


@dataclass(frozen=True)
class Calibration:
    """The softmax's sharpness, and the strangeness past which a clip is of no taught action."""

    sharpness: float = PRIOR_SHARPNESS
    limit: float = PRIOR_LIMIT

    def __post_init__(self) -> None:
        if not (0 < self.sharpness < 1e4 and 0 < self.limit < np.inf):
            raise ValueError(f"{self} is out of range")

    @classmethod
    def learn(cls, evidence: Floats, strangeness: Floats, truth: Ints) -> Calibration:
        """The likeliest calibration, given held-out clips and the prior. With no clips, the prior."""
        if not len(truth):
            return cls()
        steps = np.linspace(-4, 4, 161)
        right = np.arange(len(truth)), truth
        chances = np.array([softmax(PRIOR_SHARPNESS * np.exp(step) * evidence)[right] for step in steps])
        likelihoods = np.log(chances + SLIP).sum(axis=1)
        best = steps[np.argmax(likelihoods - 0.5 * (steps / PRIOR_WIDTH) ** 2)]
        seen = max(LEAST_LIMIT, float(np.quantile(strangeness, KNOWN_SHARE)))
        limit = (len(truth) * seen + PRIOR_CLIPS * PRIOR_LIMIT) / (len(truth) + PRIOR_CLIPS)
        return cls(PRIOR_SHARPNESS * float(np.exp(best)), limit)

    def probabilities(self, evidence: Floats) -> Floats:
        """Clips × groups."""
        return softmax(self.sharpness * evidence)

    def familiarity(self, strangeness: Floats) -> Floats:
        """From 0 to 1, and one half at the limit."""
        return np.asarray(self.limit / (self.limit + np.maximum(strangeness, 0)))
