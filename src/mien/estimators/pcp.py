"""The two-step method that the paper improves on: principal component pursuit, then SRC (section 1)."""

import numpy as np

from mien.estimators.base import Solution
from mien.estimators.src import SRCClassifier
from mien.solver.penalty import shrink_singular_values, soft_threshold
from mien.support.arrays import Floats

TOLERANCE = 1e-5
# The penalty starts small and grows by this much a step. Faster growth freezes L short of the optimum.
GROWTH = 1.2
MOST_STEPS = 200


class PCPSRCClassifier(SRCClassifier):
    """Splits a clip into a low-rank and a sparse part, then gives the sparse part to `SRCClassifier`.

    The first step minimises ‖L‖_* + ‖S‖₁ / √max(features, frames) subject to Y = L + S, and does not look at
    the atoms. Teach it action parts, as for the other methods: teaching clips are not split.

    Parameters
    ----------
    sparsity, rule
        As in `SRCClassifier`.
    """

    has_low_rank = True

    def _solve(self, Y: Floats) -> Solution:
        sparse = np.array([sparse_part(clip) for clip in Y])
        return super()._solve(sparse)._replace(low_rank=Y - sparse)


def sparse_part(Y: Floats) -> Floats:
    """Return S of principal component pursuit, by the inexact augmented Lagrangian method."""
    size = np.linalg.norm(Y)
    # One frame is all sparse part, since ‖y‖₁ / √d ≤ ‖y‖₂.
    if not size or Y.shape[1] == 1:
        return Y
    weight, beta = 1 / np.sqrt(max(Y.shape)), float(1 / size)
    S, scaled = np.zeros_like(Y), np.zeros_like(Y)
    for _ in range(MOST_STEPS):
        target = Y + scaled
        target -= shrink_singular_values(target - S, 1 / beta)
        S = soft_threshold(target, weight / beta)
        target -= S
        if np.linalg.norm(target - scaled) <= TOLERANCE * size:
            break
        scaled, beta = target / GROWTH, beta * GROWTH
    return S
