"""Orthogonal matching pursuit over [D | I], for many frames at once.

scikit-learn's pursuit would need [D | I] or its Gram matrix written out, and copies it for every frame.
"""

import numpy as np
from scipy.sparse import csr_array

from mien.support.arrays import Floats, Ints

FRAMES_AT_ONCE = 128
# Relative sizes at which a residual counts as zero, and a new term as lying among those already chosen.
EXPLAINED = 1e-6
DEPENDENT = 1e-10


class Pursuit:
    """Greedy sparse coding with unit-norm ``atoms`` (d × n) and one spike for each feature."""

    def __init__(self, atoms: Floats) -> None:
        self.rows = np.ascontiguousarray(atoms.T)
        self.columns = np.ascontiguousarray(atoms)
        self.gram = self.rows @ self.rows.T

    def code(self, frames: Floats, terms: int) -> tuple[Floats, Floats]:
        """Return x and e, with ``terms`` nonzeros between them, for each row y ≈ Dx + e of ``frames``."""
        size = max(1, min(FRAMES_AT_ONCE, 2**22 // terms**2))
        blocks = [self._code(frames[first : first + size], terms) for first in range(0, len(frames), size)]
        return np.concatenate([x for x, _ in blocks]), np.concatenate([e for _, e in blocks])

    def _code(self, frames: Floats, terms: int) -> tuple[Floats, Floats]:
        count, n = len(frames), len(self.rows)
        each = np.arange(count)
        correlations = np.hstack([frames @ self.rows.T, frames])
        floor = EXPLAINED * np.linalg.norm(frames, axis=1)
        chosen = np.zeros((count, terms), dtype=np.intp)
        weights = np.zeros((count, terms))
        # Row k holds the k-th Gram-Schmidt vector as a combination of the terms chosen so far.
        basis = np.zeros((count, terms, terms))
        left = correlations.copy()
        for k in range(terms):
            new = np.abs(left).argmax(axis=1)
            overlaps = basis[:, :k, :k] @ self._cosines(chosen[:, :k], new[:, None])[..., None]
            novelty = 1 - (overlaps**2).sum(axis=(1, 2))
            useful = (np.abs(left[each, new]) > floor) & (novelty > DEPENDENT)
            if not useful.any():
                break
            scale = useful / np.sqrt(np.maximum(novelty, DEPENDENT))
            chosen[:, k], basis[:, k, k] = new, scale
            basis[:, k, :k] = -scale[:, None] * (overlaps.mT @ basis[:, :k, :k])[:, 0]
            weights += (scale * left[each, new])[:, None] * basis[:, k]
            x, e = self._split(chosen[:, : k + 1], weights[:, : k + 1])
            np.subtract(correlations[:, :n], x @ self.gram + e @ self.columns, out=left[:, :n])
            np.subtract(frames, x @ self.rows, out=left[:, n:])
            left[each[:, None], chosen[:, : k + 1]] = 0
        x, e = self._split(chosen, weights)
        return x.toarray(), e.toarray()

    def _cosines(self, a: Ints, b: Ints) -> Floats:
        """Return the inner products of terms, where those from n up are the spikes."""
        n = len(self.rows)
        low, high = np.minimum(a, b), np.maximum(a, b)
        atom = np.minimum(low, n - 1)
        with_atom = np.where(
            high < n, self.gram[atom, np.minimum(high, n - 1)], self.rows[atom, np.maximum(high - n, 0)]
        )
        return np.asarray(np.where(low < n, with_atom, low == high))

    def _split(self, chosen: Ints, weights: Floats) -> tuple[csr_array, csr_array]:
        n, d = self.rows.shape
        starts = np.arange(len(chosen) + 1) * chosen.shape[1]
        both = csr_array((weights.ravel(), chosen.ravel(), starts), shape=(len(chosen), n + d))
        return both[:, :n], both[:, n:]
