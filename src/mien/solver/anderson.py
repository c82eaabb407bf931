"""Anderson acceleration of a fixed-point iteration, for each clip separately."""

import numpy as np

from mien.support.arrays import Floats, Ints

MEMORY = 6
# Lower values converge little faster, and let rounding steer the path.
RIDGE = 1e-3


class Anderson:
    """Remembers the last few steps, and mixes them so that their changes cancel as far as possible."""

    def __init__(self, state: Floats, residual_gram: Floats) -> None:
        self.changes, self.states = np.empty((2, MEMORY, *state.shape), state.dtype)
        self.grams = np.empty((MEMORY, *residual_gram.shape))
        self.forget()

    def forget(self) -> None:
        """Start afresh, because the iteration has changed."""
        self.count = 0

    def advance(self, state: Floats, image: Floats, residual_gram: Floats) -> Floats:
        """Record and return the reflection of ``state`` in ``image``: a step relaxed by a factor of two."""
        slot = self.count % MEMORY
        self.count += 1
        self.grams[slot] = residual_gram
        change, following = self.changes[slot], self.states[slot]
        np.subtract(image, state, out=change)
        np.add(image, change, out=following)
        return np.asarray(following)

    def extrapolate(self) -> tuple[Floats, Floats]:
        """Return the best mix of the remembered states, and the same mix of their Gram matrices."""
        changes, states, grams = map(self._by_clip, (self.changes, self.states, self.grams))
        known = changes.shape[1]
        overlaps = np.vecdot(changes[:, None], changes[:, :, None]).astype(np.float64)
        ridge = (RIDGE * overlaps + 1e-30) * np.eye(known)
        weights = np.linalg.solve(overlaps + ridge, np.ones(known))[:, None]
        weights /= weights.sum(axis=2, keepdims=True)
        state = weights.astype(states.dtype) @ states
        return state.reshape(self.states.shape[1:]), (weights @ grams).reshape(self.grams.shape[1:])

    def keep(self, clips: Ints) -> None:
        """Drop all other clips."""
        self.changes, self.states = self.changes.take(clips, axis=1), self.states.take(clips, axis=1)
        self.grams = self.grams.take(clips, axis=1)

    def _by_clip(self, kept: Floats) -> Floats:
        return kept.reshape(MEMORY, kept.shape[1], -1)[: self.count].swapaxes(0, 1)
