"""Solve each clip in a small subspace: the leading part of the basis, and a few directions of its own tail.

A dual point there is feasible for the whole problem too. Only the cost of what the atoms add outside the
subspace is missed, and that is of second order, so the answer often passes the certificate as it is.
"""

from dataclasses import replace

import numpy as np

from mien.solver.admm import Iterate, Limits, run_admm
from mien.solver.basis import Atoms, Basis
from mien.solver.certificate import Problem
from mien.solver.spectrum import Spectrum, gram
from mien.support.arrays import Floats, Ints

# A smaller gap within the sketch brings the whole problem no nearer.
SKETCH_GAP = 1e-4


class _Extended(Atoms):
    """Shared columns of V, followed by each clip's ``own``, which are held as rows."""

    def __init__(self, shared: Atoms, own: Floats) -> None:
        super().__init__(shared.V, shared.transposed)
        self.own = own

    def combine(self, X: Floats) -> Floats:
        return np.concatenate([super().combine(X), X @ self.own.mT], axis=2)

    def correlate(self, rows: Floats) -> Floats:
        k = self.V.shape[1]
        correlations = super().correlate(rows[..., :k])
        correlations += rows[..., k:] @ self.own
        return correlations

    def select(self, clips: Ints) -> Atoms:
        return _Extended(self, self.own[clips])


def run_in_sketch(whole: Problem, basis: Basis, point: Iterate, limits: Limits) -> Ints:
    """Do as `run_admm` does, in float32 and in a subspace that holds each clip and its residual so far."""
    k, r, is_warm = basis.sketch.V.shape[1], whole.rank, point.dual.any()
    added = [basis.tail.combine(point.X.astype(np.float32)) * whole.sigma[k:]] if is_warm else []
    directions, own_sigma = _own_directions(np.hstack([whole.Y[..., k:r], *added]), whole.sigma[k:])
    own = directions * whole.sigma[k:] / (own_sigma + 1e-30)
    shared_sigma = np.broadcast_to(whole.sigma[:k], (len(own), 1, k))
    Y, dual = (
        np.concatenate([rows[..., :k], rows[..., k:r] @ directions.mT, rows[..., r:]], 2, dtype=np.float32)
        for rows in (whole.Y, point.dual)
    )
    atoms = _Extended(basis.sketch, basis.tail.correlate(own.astype(np.float32)))
    sigma = np.concatenate([shared_sigma, own_sigma.mT], axis=2, dtype=np.float32)
    sketch = replace(whole, Y=Y, atoms=atoms, sigma=sigma)
    limits = limits._replace(gap=max(limits.gap, SKETCH_GAP))
    taken = run_admm(sketch, point._replace(dual=dual), limits, tune=not is_warm)
    leading, tail, outside = np.split(dual, [k, sketch.rank], axis=2)
    point.dual[:] = np.concatenate([leading, tail @ directions, outside], axis=2)
    return taken


def _own_directions(tail: Floats, sigma: Floats) -> tuple[Floats, Floats]:
    """Return orthonormal rows that span the tail, and the atoms' singular values along them."""
    spectrum = Spectrum(gram(tail))
    directions = spectrum.rotate(tail) / (spectrum.values + 1e-7)
    # This turn makes the atoms' coordinates orthogonal, as those in the basis are.
    spectrum = Spectrum(gram(directions * sigma))
    return spectrum.rotate(directions), spectrum.values
